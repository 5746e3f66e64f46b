//! What every operator stands on. There are two kinds of operator:
//!
//! - An *inline* one wraps the downstream subscriber, so a chain of them compiles into one loop.
//!   It is a [`Transform`] of each element, or a [`Witness`] of the stream's end.
//! - A [`Stage`] holds elements or waits for something. It is a sequential state machine that
//!   reads from [`Inlet`]s and writes to a [`Context`]; the driver does the rest. One with an
//!   input is written as a [`Logic`], and as an [`Adaptor`] if that input is all that it waits for.
//!   One with several outputs is a [`Junction`].
//!
//! Every atomic and lock of the crate is in this module.

mod adaptor;
mod batch;
mod channel;
mod context;
mod control;
mod decoy;
mod door;
mod driver;
mod future_set;
mod inlet;
mod inlet_set;
mod inline;
mod junction;
mod logic;
mod mailbox;
#[cfg(test)]
mod models;
mod news;
mod operator;
mod outlet;
mod pace;
mod port;
mod pump;
mod queue;
mod reader;
mod reentry;
mod scope;
mod stage;
mod switch;
mod sync;
mod task;
#[cfg(test)]
mod timing;
mod turn;
mod upstream;
mod witness;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rs_api::Error;

pub use adaptor::{Adapted, Adaptor};
pub use channel::{Channel, Overflow};
pub use context::Context;
pub use door::{Door, Entrance, Guest};
pub use future_set::FutureSet;
pub use inlet::Inlet;
pub use inlet_set::{InletSet, Streams};
pub use inline::{Inline, Transform, Verdict};
pub use junction::{Junction, Sockets, Through};
pub use logic::{Logic, Staged};
pub use mailbox::Feeder;
pub use news::News;
pub use operator::{
    BoxOperator, Chain, Deferred, Identity, Operated, Operator, Scoped, Start, Starter, Starting,
};
pub use outlet::{Emitter, Emitting, Outlet};
pub use port::Port;
pub use queue::Queue;
pub use reader::Reader;
pub use scope::{Directive, Host, Scope, Settings, SinkScope, is_recoverable};
pub use stage::{Fed, Home, Intake, Stage, Step};
pub use switch::{Member, Membership, Shutdown, Switch};
pub use task::{no_runtime, shut_down};
pub use upstream::Upstream;
pub use witness::{Ending, Tap, Witness, Witnessed, Witnessing};

/// Runs a user's code, and turns its panic into an error.
///
/// What the code left half done is never seen: its stream fails, and nothing calls it again.
#[inline]
pub fn guarded<R>(code: impl FnOnce() -> R) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(code)).map_err(Error::from_panic)
}
