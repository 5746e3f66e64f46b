//! What every operator stands on. There are two kinds of operator:
//!
//! - An *inline* one wraps the downstream subscriber, so a chain of them compiles into one loop.
//!   It is a [`Transform`] of each element, or a [`Witness`] of the stream's end.
//! - A [`Stage`] holds elements or waits for something. It is a sequential state machine that
//!   reads from [`Inlet`]s and writes to a [`Context`]; the driver does the rest. One with an
//!   input is written as a [`Logic`], and as an [`Adaptor`] if that input is all that it waits for.
//!
//! Every atomic and lock of the crate is in this module.

mod adaptor;
mod channel;
mod context;
mod control;
mod decoy;
mod driver;
mod future_set;
mod inlet;
mod inlet_set;
mod inline;
mod logic;
mod mailbox;
#[cfg(test)]
mod models;
mod news;
mod operator;
mod outlet;
mod pace;
mod pump;
mod queue;
mod reader;
mod reentry;
mod scope;
mod stage;
mod switch;
mod sync;
mod task;
mod turn;
mod upstream;
mod witness;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rs_api::Error;

pub use adaptor::{Adapted, Adaptor};
pub use channel::{Channel, Overflow};
pub use context::Context;
pub use future_set::FutureSet;
pub use inlet::Inlet;
pub use inlet_set::InletSet;
pub use inline::{Inline, Transform, Verdict};
pub use logic::{Logic, Relayed, Staged};
pub use mailbox::Feeder;
pub use operator::{BoxOperator, Chain, Deferred, Identity, Operated, Operator, Scoped};
pub use outlet::Outlet;
pub use queue::Queue;
pub use reader::Reader;
pub use scope::{Directive, Host, Scope, Settings, is_recoverable};
pub use stage::{Home, Stage, Step};
pub use switch::{Member, Membership, Shutdown, Switch};
pub use upstream::Upstream;
pub use witness::{Ending, Tap, Witness, Witnessed};

/// Runs a user's code, and turns its panic into an error.
///
/// What the code left half done is never seen: its stream fails, and nothing calls it again.
#[inline]
pub fn guarded<R>(code: impl FnOnce() -> R) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(code)).map_err(Error::from_panic)
}
