//! Reference operators for Reactive Streams, in the manner of Akka Streams.
//!
//! A [`Source`], any number of [`Flow`]s and a [`Sink`] make a blueprint. Running it gives a
//! *materialized value*, such as the [`Completion`] of a sink's result.
//!
//! ```
//! use rs_impl::prelude::*;
//!
//! # #[tokio::main] async fn main() -> Result<(), Error> {
//! let total: u64 = Source::from_iter(0..1_000u64)
//!     .map(|x| x + 1)
//!     .filter(|x| x % 2 == 0)
//!     .async_boundary(256) // its own task from here on, with a buffer of 256
//!     .map_async(16, |x| async move { x * 3 })
//!     .flat_map_merge(8, |x| Source::from_iter(0..x % 4))
//!     .run_with(Sink::fold(0, |sum, x| sum + x))
//!     .await?;
//! assert_eq!(total, 250);
//! # Ok(()) }
//! ```
//!
//! [`Operators`] lists what can be done to a source or a flow. A [`Graph`] branches and joins
//! streams, and [`stage`] is for operators of your own. The parts talk to each other only
//! through the traits of [`rs_api`], so any other implementation can take the place of one:
//!
//! | blueprint | from the trait | to the trait |
//! |---|---|---|
//! | [`Source`] | [`Source::from_publisher`] | it is a `Publisher`; [`Source::into_publisher`] |
//! | [`Flow`] | [`Flow::from_processor`] | it is a `Processor`; [`Flow::into_processor`] |
//! | [`Sink`] | [`Sink::from_subscriber`] | [`Sink::into_subscriber`] |
//!
//! # What every operator does
//!
//! 1. Demand is exact: an operator asks upstream only for what downstream's demand, or its own
//!    arguments, give it room for. `recover` holds nothing, and `map_async(4)` holds four. Only those
//!    that join or hand over streams [prefetch](Attributes::prefetch), and say how much. A cancel
//!    drops what they hold. Every buffer is bounded, and no other element is dropped unless that is
//!    the operator's job or the chosen [`Overflow`].
//! 2. Completion and failure queue behind the elements already accepted; with none waiting they
//!    need no demand. So a boundary never changes the output of operators that do not depend on
//!    timing. Only time-outs, a materializer's abort, invalid demand and a runtime that shuts down
//!    overtake elements. A merge or a zip fails as soon as one input has, and cancels the others.
//! 3. A panic in a closure, a producer that is dropped and a runtime that shuts down are failures,
//!    never completion and never a hang. So are stages that wait for each other in a ring. A closure that makes a materialized value is the
//!    exception: its panic goes to whoever starts the stream.
//! 4. [`run`](Runnable::run) and [`run_with`](Source::run_with) start a stream, which goes on if its
//!    handle is dropped. [`run_fold`](Source::run_fold) and the like are ordinary futures: dropping
//!    one cancels its stream.
//! 5. A batch has at most 1,024 elements, and shrinks to take about 20 µs. So a cancel is prompt,
//!    and inside Tokio even an endless stream lets other tasks run.
//! 6. Closures and iterators must not block, except [on the blocking
//!    pool](Attributes::on_blocking_pool).
//! 7. Streams may start streams, up to 256 deep, or 128 through merges and zips. Then the stream
//!    fails with [`LimitExceeded`](ErrorKind::LimitExceeded). A recursion adds no depth if it is
//!    known that nothing follows the recursive call: in `concat`, `or_else`, `lazy`, the last attempt
//!    of `recover_with`, and a `flat_map_concat` whose upstream has already completed.

#![forbid(unsafe_code)]
#![expect(missing_debug_implementations, reason = "the types of the stages cannot be named")]
#![expect(clippy::type_complexity, reason = "a blueprint's type spells out its stages")]

mod blueprint;
mod engine;
mod graph;
mod operator;
mod running;
mod sink;
mod source;
pub mod stage;

pub use blueprint::{
    BidiFlow, BoxCloneFlow, BoxCloneRunnable, BoxCloneSink, BoxCloneSource, BoxFlow, BoxRunnable,
    BoxSink, BoxSource, Flow, FlowDef, Keep, Operators, Runnable, RunnableDef, Sink, SinkDef,
    Source, SourceDef,
};
pub use bytes::Bytes;
pub use engine::Directive;
pub use graph::{Graph, Input, Mat, Mats, Output, PortNames, Shape};
pub use operator::{
    bytes::{ByteOps, Framing, Gzip},
    concurrent::AsyncOps,
    failure::{Backoff, FailureOps},
    fan_in::CombineOps,
    fan_out::BranchOps,
    group::GatherOps,
    hub::{Hub, HubSink, HubSource},
    rate::{Rate, RateOps},
    select::SelectOps,
    substream::{Substream, SubstreamOps},
    time::TimeOps,
    transform::TransformOps,
};
#[doc(no_inline)]
pub use rs_api::{Error, ErrorKind};
pub use running::{Attributes, Completion, KillSwitch, Materializer};
pub use sink::QueueReceiver;
pub use source::{MaybeSender, OfferError, Overflow, Permit, QueueSender};

/// Everything that a pipeline needs, for `use rs_impl::prelude::*`.
pub mod prelude {
    #[doc(no_inline)]
    pub use rs_api::{Error, ErrorKind, Processor, Publisher, Subscriber, Subscription};

    #[doc(no_inline)]
    pub use crate::{
        AsyncOps, Attributes, Backoff, BidiFlow, BoxCloneFlow, BoxCloneRunnable, BoxCloneSink,
        BoxCloneSource, BoxFlow, BoxRunnable, BoxSink, BoxSource, BranchOps, ByteOps, Bytes,
        CombineOps, Completion, Directive, FailureOps, Flow, FlowDef, Framing, GatherOps, Graph,
        Gzip, Hub, HubSink, HubSource, Input, Keep, KillSwitch, Mat, Materializer, MaybeSender,
        OfferError, Operators, Output, Overflow, QueueReceiver, QueueSender, Rate, RateOps,
        Runnable, RunnableDef, SelectOps, Sink, SinkDef, Source, SourceDef, Substream,
        SubstreamOps, TimeOps, TransformOps,
    };
}

/// The code in the README and the guides, as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    mod readme {}
    #[doc = include_str!("../../docs/testing.md")]
    mod testing {}
    #[doc = include_str!("../../docs/streams.md")]
    mod streams {}
    #[doc = include_str!("../../docs/graphs.md")]
    mod graphs {}
    #[doc = include_str!("../../docs/stages.md")]
    mod stages {}
}
