//! What every operator stands on. There are three ways to write one:
//!
//! - A [`Transform`] wraps the downstream subscriber, so a chain of them compiles into one loop. One
//!   that has outputs of its own, or swaps its upstream, gets an arbiter.
//! - A [`Stage`] waits or buffers. It is a sequential state machine that reads from [`Inlet`]s and
//!   writes to a [`Context`]; its driver does the rest.
//! - A [`Junction`] is a stage with several outputs.
//!
//! A stream that is at hand from its source to its sink needs none of their machinery: see `fusion`.

mod driver;
mod ending;
mod fusion;
mod inline;
mod input;
#[cfg(test)]
mod models;
mod operator;
mod output;
mod scope;
pub mod sync;
mod topology;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rs_api::Error;

pub use driver::{
    batch::{Allowed, Bounded, Each, Lent, fold_by_find_map},
    context::{AnyDriver, Context, SharedWaker, StepReport, Waiting},
    control::{Control, Drain},
    lifo_slot,
    links::{Links, Rest, Scheduled, Suspect},
    ready_set::ReadySet,
    reentry,
    run::Driver,
    run_state::RunState,
    stage::{Driven, Home, Length, Stage, Staged, Step, WindDown},
    task::{self, AbortOnDrop, Dedicated, Pause, Runner, Schedulable, no_runtime, shut_down},
    time_budget::{LONG, MAX_BATCH, TimeBudget},
};
pub use ending::Ending;
pub use fusion::{FusedArbiter, FusedInline, Iterate, Lap, NoSteps, Stepped, Steps, discard};
pub use inline::{
    arbiter::{Arbiter, Arbitrated, Enclosing, Next, Progress},
    direct::Inline,
    termination::{Hooked, Stopper, TerminationHook},
    transform::{Transform, Verdict},
};
pub use input::{
    feeder::Feeder,
    inlet::Inlet,
    inlet_set::{InletSet, Streams},
    mailbox::{AnyMailbox, Awaiting, InletHandle, Mailbox},
    queue::{Front, Queue, transfer},
    upstream::{Link, Upstream},
};
pub(crate) use operator::subscribe_in_its_scope;
pub use operator::{Operator, ScopedPublisher};
pub use output::{
    junction::{Junction, Ports, Through},
    outlet::{Emitter, Outlet},
    port::{Closed, Port},
};
pub use scope::{
    handler::{Attempt, Handler},
    nesting::{Parent, Stopping},
    settings::{Directive, Executor, Guards, Partner, Scope, Settings, is_fatal, is_recoverable},
    switch::{Member, Membership, Shutdown, Switch},
};
pub use topology::{
    feedback::{Loop, Seal},
    peer::{Peer, Stopped, Vertex},
    stall::{self, For, Idle, Remedies, Waits},
    stop::{Leniency, Reach, Stop, stopped_in_mid_data},
};

/// Runs a user's code, and turns its panic into an error.
///
/// What the code left half done is never seen: its stream fails, and nothing calls it again.
#[inline]
pub fn guarded<R>(code: impl FnOnce() -> R) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(code)).map_err(Error::from_panic)
}
