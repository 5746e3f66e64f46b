//! Runs checks so that the subject cannot take the kit down.
//!
//! A [`Check`] makes one or more *attempts*. Each has a thread and a runtime of its own, the
//! [`Stage`], where a script plays against the subject. What happens is recorded in a [`Scene`],
//! through a [`Link`] for each stream. The check's own thread only watches the scene, and gives
//! the verdict if the script stops making progress.

mod activity;
mod attempt;
mod check;
mod elsewhere;
mod guarded;
mod link;
mod machine;
mod partner;
mod scene;
mod search;
mod stage;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use activity::{Activity, DeliberatePanic};
pub use attempt::Runner;
pub use check::{Check, Wave, run_suite};
pub use elsewhere::{Cue, Errand};
pub use guarded::Guarded;
pub use link::Link;
pub use partner::spin_until;
pub use scene::Scene;
pub use search::search;
pub use stage::{Played, Stage};

/// How many elements may follow a cancel at full speed: more than any usual buffer holds.
pub const ANY_BUFFER: u64 = 70_000;

/// No code of the subject runs under the kit's locks, so poison means nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
