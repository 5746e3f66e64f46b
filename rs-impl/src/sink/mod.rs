//! Where streams end.

mod collect;
mod completion;
mod consumer;
mod fold;
mod for_each;

pub use completion::Completion;
