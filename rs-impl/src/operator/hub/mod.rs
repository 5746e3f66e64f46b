//! Junctions that streams join and leave while they run.

mod broadcast;
mod merge;
mod partition;
mod registration;
mod serving;

pub use merge::HubSink;
pub use serving::HubSource;

use crate::blueprint::at_least_one;

/// The settings of [`Sink::broadcast_hub`](crate::Sink::broadcast_hub) and
/// [`Sink::partition_hub`](crate::Sink::partition_hub). A number stands for [`Hub::new`] of it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Hub {
    buffer: usize,
    start_after: usize,
}

impl Hub {
    /// A hub that holds up to `buffer` elements. That is how far a consumer may fall behind before
    /// it holds up the others.
    ///
    /// # Panics
    ///
    /// If `buffer` is 0.
    #[track_caller]
    pub fn new(buffer: usize) -> Self {
        Self { buffer: at_least_one("Hub", "buffer", buffer), start_after: 1 }
    }

    /// Hands out nothing until this many consumers have joined, or no more can.
    #[doc(alias = "startAfterNrOfConsumers")]
    pub fn start_after(self, consumers: usize) -> Self {
        Self { start_after: consumers, ..self }
    }
}

impl From<usize> for Hub {
    #[track_caller]
    fn from(buffer: usize) -> Self {
        Self::new(buffer)
    }
}
