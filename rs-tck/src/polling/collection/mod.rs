//! The checks of a stream that its user changes between polls.

mod checks;
mod driver;

pub use checks::all;

use super::items::Items;
use crate::Element;

/// A collection, without its types. Its entries go by the indices of their elements.
pub trait Collection: Items {
    fn insert(&mut self, element: Element);

    /// False if the user has given no such call.
    fn change(&mut self, change: Change) -> bool;
}

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Remove(u64),
    Update(u64),
    Clear,
}

pub struct Subject {
    pub make: Box<dyn Fn() -> Box<dyn Collection> + Send + Sync>,
    /// The most entries that it has at once.
    pub max_len: u64,
    /// Whether a change wakes the task that waits, if the user has said.
    pub changes_wake: Option<bool>,
}
