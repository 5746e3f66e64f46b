//! Operators that let work overlap.

mod async_boundary;
mod map_async;

pub use {async_boundary::AsyncBoundary, map_async::MapAsync};
