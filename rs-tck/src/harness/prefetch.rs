//! Decides when a subject has stopped prefetching, for the checks of rules 4.1 and P4.
//!
//! A pause is not a stop. An idle subject can be woken only by a thread of its own or by a timer.
//! So a check passes only if the subject has no such thread, and stays still while a paused clock
//! fires its timers. Otherwise it fails, or is undecidable.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use super::{Doubt, Harness, Runner, ScriptResult, script::WORKERS, threads::Extra};
use crate::{Rule, Runtime, Verdict, oracle::Breach, settings::Settings};

/// For how many quiet periods the kit watches a subject: in all, and one that has a thread.
const PERIODS: u32 = 200;
const STILL_PERIODS: u32 = 50;

/// How far a paused clock is advanced, unless so many timers fire first.
const HORIZON: Duration = Duration::from_secs(60 * 60);
const MOST_TIMERS: usize = 4_000;

const HELP: &str = "if it is meant to hold so many, see `max_read_ahead`";

/// How much of a check's script to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// The part that a timer could affect.
    Timers,
}

/// The breach of a subject that holds more than its limit.
pub fn over_the_limit(rule: Rule, message: String) -> Breach {
    Breach::new(rule, message).or_help(HELP)
}

impl Runner {
    /// Runs `script` on the fixture's runtime, and then on a paused clock.
    pub fn measure_prefetch<R: Send + 'static>(
        &self,
        script: impl Fn(&Harness, Extent) -> ScriptResult<R> + Clone + Send + 'static,
    ) -> Result<R, Verdict> {
        let (whole, has_a_thread) = (script.clone(), Arc::new(AtomicBool::new(false)));
        let seen = has_a_thread.clone();
        let result = self.attempt(move |harness| {
            let result = whole(harness, Extent::Whole);
            seen.store(harness.doubt.get() == Some(Doubt::HasAThread), Relaxed);
            result
        });
        // A paused clock does not hurry a thread.
        let is_final =
            result.as_ref().is_err_and(Verdict::is_failure) || has_a_thread.load(Relaxed);
        if is_final || self.settings.runtime == Runtime::PausedClock {
            return result;
        }
        let mut paused = self.clone();
        paused.settings =
            Arc::new(Settings { runtime: Runtime::PausedClock, ..Settings::clone(&self.settings) });
        match paused.attempt(move |harness| script(harness, Extent::Timers)) {
            Ok(_) => result,
            Err(Verdict::Failed(it)) if it.breach.help == Some(HELP) => Err(Verdict::Failed(it)),
            // The fixture did not promise to work on this runtime, so no other failure counts.
            Err(_) => result.and(Err(Doubt::NeedsARealClock.into())),
        }
    }
}

impl Harness {
    /// Waits until `count` can change no more, or is `None` because there is no need to wait. If
    /// the kit cannot tell, the script goes on, and the attempt can fail but no longer pass.
    pub fn until_at_rest(
        &self,
        mut count: impl FnMut() -> ScriptResult<Option<u64>>,
    ) -> ScriptResult {
        let is_paused = self.settings.runtime == Runtime::PausedClock;
        let (mut before, mut still) = (count()?, 0);
        for _ in 0..PERIODS {
            if before.is_none() || self.doubt.get() == Some(Doubt::StillGoing) {
                return Ok(());
            }
            if is_paused {
                self.fire_timers()?;
            }
            let is_idle = self.idle_after(self.settings.quiet())?;
            let threads = self.extra_threads();
            let now = count()?;
            still = if now == before { still + 1 } else { 0 };
            let needed = match threads {
                Extra::Possible if !is_paused => STILL_PERIODS,
                Extra::Possible | Extra::None => 1,
                Extra::Own => u32::MAX,
            };
            if is_idle && still >= needed {
                return Ok(());
            }
            if still == STILL_PERIODS {
                self.doubt.set(self.doubt.get().or(Some(Doubt::HasAThread)));
                return Ok(());
            }
            if threads == Extra::Own && is_paused {
                thread::sleep(self.settings.millis(10));
            }
            before = now;
        }
        self.doubt.set(Some(Doubt::StillGoing));
        Ok(())
    }

    /// Advances the paused clock in growing steps.
    fn fire_timers(&self) -> ScriptResult {
        let (threads, mut step) = (&self.recorder.threads, Duration::from_millis(16));
        let last = threads.parks() + MOST_TIMERS;
        while step < HORIZON && threads.parks() < last {
            self.pause(step);
            self.proceed()?;
            step *= 2;
        }
        Ok(())
    }

    /// The threads besides the script's and the runtime's workers.
    fn extra_threads(&self) -> Extra {
        let workers = if self.settings.runtime == Runtime::MultiThread { WORKERS } else { 0 };
        let look = || self.recorder.threads.beyond(1 + workers);
        // A listing can skip a thread if another exits meanwhile.
        look().max(look())
    }
}
