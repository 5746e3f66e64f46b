//! The conformance kit of Reactive Streams for Rust. It checks an implementation of the traits of
//! [`rs_api`] against [their rules](rs_api::spec), and says which one is broken and why.
//!
//! ```
//! # mod count { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../rs-api/samples/count.rs")); }
//! # use count::Count;
//! // `Count(n)` is a publisher of `n` elements.
//! let report = rs_tck::PublisherTck::new(|n| Count(n)).run();
//! assert!(report.is_conformant(), "{report}");
//! ```
//!
//! | to | use |
//! |---|---|
//! | check an implementation | [`PublisherTck`], [`SubscriberTck`], [`ProcessorTck`] |
//! | check a `Stream`, a `Sink` or a `Future` | [`StreamTck`], [`SinkTck`], [`FutureTck`] |
//! | check a channel, or a stream that its user changes | [`ChannelTck`], [`CollectionTck`] |
//! | check what moves bytes | [`AsyncReadTck`], [`AsyncBufReadTck`], [`AsyncWriteTck`], [`BodyTck`] |
//! | make named tests | [`publisher_tests!`], [`stream_tests!`], and one such macro for each suite |
//! | read or render the result | [`Report`] |
//! | run a scenario of your own | [`TestSubscriber`], [`TestPublisher`] |
//! | watch live traffic | [`Checker`] |
//!
//! | variable | effect |
//! |---|---|
//! | `RS_TCK_DEPTH` | multiplies the number of generated schedules and races |
//! | `RS_TCK_SEED` | seeds the generated schedules |
//! | `RS_TCK_TIME_SCALE` | multiplies every time limit |
//!
//! A deadlock, a spin, a panic or a flood in the subject ends as the verdict of one check. A thread
//! cannot be killed, so one that is stuck is abandoned until the process exits. An abort in the
//! subject ends the run.

#![forbid(unsafe_code)]

mod checker;
mod element;
mod fixture;
mod harness;
mod macros;
mod mapped;
mod oracle;
mod owner;
mod polling;
mod probe;
mod processor;
mod publisher;
mod report;
mod rule;
mod settings;
mod subscriber;
mod upstream;

pub use async_trait::async_trait;
pub use checker::{Checked, Checker};
pub use element::{Element, Elements};
pub use fixture::Fixture;
pub use oracle::{Action, Breach};
pub use owner::{Hook, Outcome, Owner};
pub use polling::{
    AsyncBufReadTck, AsyncReadTck, AsyncWriteTck, BodyFeed, BodyTck, ByNext, ByteFeed, BytePipe,
    ChannelTck, ChunkFeed, CollectionTck, Feed, FutureTck, Later, Pipe, PollStep, Pollable,
    SinkTck, StreamTck, TryFeed, TryLater,
};
pub use probe::{TestPublisher, TestSubscriber};
pub use processor::ProcessorTck;
pub use publisher::{Moment, PublisherTck, Step};
pub use report::{CheckResult, Failure, Report, Status, Verdict};
pub use rule::{Method, Rule};
pub use settings::Runtime;
pub use subscriber::SubscriberTck;

#[cfg(doctest)]
#[doc = include_str!("../../docs/polling.md")]
struct PollingGuide;
