//! What every operator stands on. There are two kinds of operator:
//!
//! - An *inline* one wraps the downstream subscriber, so a chain of them compiles into one loop.
//!   It is a [`Transform`] of each element, or a [`TerminationHook`] of the stream's end.
//! - A [`Stage`] holds elements or waits for something. It is a sequential state machine that
//!   reads from [`Inlet`]s and writes to a [`Context`]; the driver does the rest. One with an
//!   input is written as a [`Logic`], and as an [`Adaptor`] if that input is all that it waits for.
//!   One with several outputs is a [`Junction`].
//!
//! Every atomic and lock of the crate is in this module.

mod driver;
mod inline;
mod input;
#[cfg(test)]
mod models;
mod operator;
mod output;
mod scope;
pub mod sync;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rs_api::Error;

pub use driver::{
    adaptor::{Adapted, Adaptor},
    alarm::{Alarm, after},
    batch::{Bounded, Each, Lent},
    context::{AnyDriver, Context, StepReport},
    control::{Control, Halt},
    decoy::{self, Decoys},
    logic::{Logic, Staged},
    ready_set::ReadySet,
    reentry,
    run::Driver,
    run_state::RunState,
    stage::{Fed, Home, InletHandle, Stage, Step},
    task::{self, Pause, Schedulable, no_runtime, shut_down},
    time_budget::{LONG, MAX_BATCH, TimeBudget},
};
pub use inline::{
    termination::{Ending, HookSubscriber, Hooked, Stopper, TerminationHook},
    transform::{Inline, Transform, Verdict},
};
pub use input::{
    inlet::Inlet,
    inlet_set::{InletSet, Streams},
    mailbox::{AnyMailbox, Feeder, Mailbox},
    pump,
    queue::{Front, Queue, transfer},
    upstream::{Link, Upstream},
};
pub use operator::{
    BoxOperator, Chain, Deferred, Identity, Operated, Operator, Scoped, Start, Starter, Starting,
};
pub use output::{
    junction::{Junction, Ports, Through},
    outlet::{Emitter, Emitting, Outlet},
    port::Port,
};
pub use scope::{
    settings::{Directive, Executor, Scope, Settings, SinkScope, is_recoverable},
    switch::{Member, Membership, Shutdown, Switch},
};

/// Runs a user's code, and turns its panic into an error.
///
/// What the code left half done is never seen: its stream fails, and nothing calls it again.
#[inline]
pub fn guarded<R>(code: impl FnOnce() -> R) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(code)).map_err(Error::from_panic)
}
