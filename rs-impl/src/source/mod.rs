//! Where streams begin.

mod ended;
mod from_iter;
mod from_publisher;
mod future;
mod generate;
mod lazy;
mod polled;
mod queue;
mod resource;
mod tick;

pub use from_iter::{FromIter, iterating};
pub use future::MaybeSender;
pub use queue::{OfferError, Overflow, Permit, QueueSender};
