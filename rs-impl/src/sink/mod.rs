//! Where streams end.

mod collect;
mod completion;
mod consumer;
mod find;
mod fold;
mod for_each;
mod lazy;
mod queue;
mod reduce;

pub use completion::{Completion, Promise, cancelled};
pub use queue::QueueReceiver;
pub use reduce::{Last, last, required};
