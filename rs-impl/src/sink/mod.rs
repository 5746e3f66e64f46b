//! Where streams end.

mod collect;
mod consumer;
mod find;
mod fold;
mod for_each;
mod lazy;
mod queue;
mod reduce;
mod run;

pub use queue::QueueReceiver;
pub use reduce::{Last, last, required};
