//! Reactive Streams for Rust: asynchronous streams in which the receiver sets the pace.
//!
//! A [`Publisher`] hands its [`Subscriber`] a [`Subscription`]. The subscriber requests elements
//! through it, and the publisher delivers at most that many, then perhaps one terminal signal:
//!
//! ```text
//! on_subscribe  (on_next | on_next_batch)*  (on_complete | on_error)?
//! ```
//!
//! A [`Processor`] is a subscriber and a publisher that work as one step of a stream.
//!
//! - [`spec`] states the rules, each with its reason. The `rs-tck` crate checks an implementation
//!   against them.
//! - [`samples`] shows a complete publisher and subscriber, and the mistake that most first
//!   attempts make.
//! - [`BoxPublisher`], [`BoxSubscriber`] and [`BoxProcessor`] erase the types.
//!
//! The crate has no dependencies and assumes no runtime.

#![forbid(unsafe_code)]

mod boxed;
mod error;
#[cfg(test)]
mod tests;
mod traits;

pub mod samples;
#[doc = include_str!("spec.md")]
pub mod spec {}

pub use boxed::{BoxProcessor, BoxPublisher, BoxSubscriber};
pub use error::{Error, ErrorKind};
pub use traits::{Processor, Publisher, Subscriber, Subscription};
