//! Bridges between Reactive Streams and other Rust libraries.
//!
//! Each bridge is one module, behind the feature of the same name; `full` turns on all but
//! `jvm`, which needs a JDK. A `from_` function makes a [`Source`](rs_impl::Source),
//! [`Sink`](rs_impl::Sink) or [`Flow`](rs_impl::Flow) of something foreign, and in `jvm` a plain
//! `Publisher` or `Subscriber`. A `to_` function makes something foreign of any of those.
//!
//! A source is a `Publisher`, and [`into_subscriber`](rs_impl::Sink::into_subscriber) gives the
//! `Subscriber` of a sink. An [`Error`](rs_impl::Error) keeps its kind and the type inside
//! it through any round trip.

#![deny(unsafe_code)]

#[cfg(feature = "blocking")]
pub mod blocking;
#[cfg(feature = "broadcast")]
pub mod broadcast;
#[cfg(any(feature = "broadcast", feature = "mpsc", feature = "watch"))]
mod channel;
#[cfg(any(feature = "broadcast", feature = "watch"))]
mod draining;
#[cfg(feature = "sink")]
mod forward;
#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "io")]
pub mod io;
#[cfg(feature = "jvm")]
pub mod jvm;
#[cfg(feature = "mpsc")]
pub mod mpsc;
#[cfg(feature = "rx")]
pub mod rx;
#[cfg(feature = "sink")]
pub mod sink;
#[cfg(feature = "stream")]
pub mod stream;
#[cfg(feature = "tcp")]
pub mod tcp;
#[cfg(feature = "watch")]
pub mod watch;

/// The code in the guide, as tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/bridges.md")]
mod guide {}

#[cfg(all(doctest, feature = "jvm"))]
#[doc = include_str!("../../docs/jvm.md")]
mod jvm_guide {}
