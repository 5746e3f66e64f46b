//! Runs checks so that the subject cannot take the kit down.
//!
//! A [`Check`] makes one or more *attempts*. In each, a *script* drives the subject through a
//! [`Harness`], on a thread and a runtime of its own. A [`Recorder`] keeps what happens, with a
//! [`StreamLog`] for each stream. The check's own thread only watches the recorder, and gives the
//! verdict if the script stops making progress.

mod activity;
mod attempt;
mod check;
mod doubt;
mod hook;
mod idle;
mod interruption;
mod machine;
mod prefetch;
mod race;
mod race_thread;
mod recorder;
mod script;
mod search;
mod stream_log;
mod threads;
mod watchdog;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use activity::{Activity, DeliberatePanic};
pub use attempt::Runner;
pub use check::{Check, Phase, run_suite};
use doubt::Doubt;
pub use hook::{Hooked, hook_point};
pub use machine::starts_a_thread_within;
pub use prefetch::{Extent, over_the_limit};
pub use race::{RacingCall, StartSignal};
pub use race_thread::spin_until;
pub use recorder::Recorder;
pub use script::{Harness, ScriptResult};
pub use search::search;
pub use stream_log::StreamLog;

/// How many elements may follow a cancel at full speed: more than any usual buffer holds.
pub const ANY_BUFFER: u64 = 70_000;

/// A search runs at least so many rounds, however slow the subject or the machine.
const LEAST_ROUNDS: usize = 10;

/// No code of the subject runs under the kit's locks, so poison means nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
