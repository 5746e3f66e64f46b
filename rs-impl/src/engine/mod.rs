//! What every operator stands on. There are two kinds of operator:
//!
//! - A [`Transform`] answers each element at once. [`Inline`] wraps it around the downstream
//!   subscriber, so a chain of them compiles into one loop.
//! - A [`Stage`] holds elements or waits for something. It is a sequential state machine that
//!   reads from [`Inlet`]s and writes to a [`Context`]; the driver does the rest.
//!
//! Every atomic and lock of the crate is in this module.

mod context;
mod control;
mod decoy;
mod driver;
mod inlet;
mod inlet_set;
mod inline;
mod mailbox;
#[cfg(test)]
mod models;
mod operator;
mod pace;
mod pump;
mod queue;
mod reentry;
mod stage;
mod sync;
mod task;
mod turn;
mod upstream;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rs_api::Error;

pub use context::Context;
pub use inlet::{Inlet, READ_AHEAD};
pub use inlet_set::InletSet;
pub use inline::{Inline, Transform, Verdict};
pub use mailbox::Feeder;
pub use operator::{BoxOperator, Chain, Deferred, Identity, Operated, Operator};
pub use queue::Queue;
pub use stage::{Home, Relay, Stage, Staged, Step, start_flow};
pub use upstream::Upstream;

/// Runs a user's code, and turns its panic into an error.
///
/// What the code left half done is never seen: its stream fails, and nothing calls it again.
#[inline]
pub fn guarded<R>(code: impl FnOnce() -> R) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(code)).map_err(Error::from_panic)
}
