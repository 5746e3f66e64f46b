//! What the kit gives a subject to poll.

mod feed;
mod gate;
mod later;

pub use feed::{Feed, TryFeed};
pub use gate::{Gate, Gates};
pub use later::{Later, TryLater};
