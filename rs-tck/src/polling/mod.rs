//! The suites for what is polled. The kit is its executor: it waits to be woken, and polls early or
//! changes its waker only when a check says so.
//!
//! Each builder in `suite` turns its subject into one or more of three shapes, and each shape has
//! one driver and one list of checks: what is `read`, what is written to (`write`), and a `channel`.
//! A [`Case`](case::Case) says what happens in one run, and the kit's `input`s answer as it says.

mod bytes;
mod case;
mod channel;
mod collection;
mod held;
mod idle;
mod input;
mod items;
mod pollable;
mod race;
mod read;
mod suite;
mod task;
mod write;

pub use bytes::{BodyFeed, ByteFeed, BytePipe, ChunkFeed};
pub use case::PollStep;
pub(crate) use input::Gates;
pub use input::{Feed, Later, TryFeed, TryLater};
pub use pollable::{ByNext, Pollable};
pub use suite::{
    AsyncBufReadTck, AsyncReadTck, AsyncWriteTck, BodyTck, ChannelTck, CollectionTck, FutureTck,
    SinkTck, StreamTck,
};
pub use write::Pipe;

/// The lengths that every check tries: the edges, and past the usual buffers.
const LENGTHS: [u64; 7] = [0, 1, 2, 3, 17, 130, 1_100];
