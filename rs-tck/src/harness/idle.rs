//! Waits for a signal that must not come.
//!
//! Silence shows nothing if the subject had no chance to run. So the wait ends only once the
//! subject is seen to be *idle*: its due timers have fired, and no task or thread of its can run.

use std::{thread, time::Duration};

use tokio::{
    task::JoinHandle,
    time::{sleep, timeout},
};

use super::{Doubt, Harness, ScriptResult, script::WORKERS, starts_a_thread_within};
use crate::Runtime;

/// How many times the kit looks for an idle moment, a millisecond apart.
const LOOKS: u64 = 500;

impl Harness {
    /// Waits briefly, so that a signal which the rules forbid has time to arrive.
    pub fn quiet(&self) -> ScriptResult {
        self.idle_after(self.settings.quiet()).map(drop)
    }

    /// Waits for `period`, and then until the subject is idle. False if it stays busy.
    pub(super) fn idle_after(&self, period: Duration) -> ScriptResult<bool> {
        // Timers fire in order, so the subject's earlier ones have fired once this one has.
        let timer = self.runtime.spawn(sleep(period));
        self.pause(period);
        let has_given_up = matches!(self.doubt.get(), Some(Doubt::Spins | Doubt::TooBusy));
        let looks = if has_given_up { 1 } else { LOOKS };
        let before = self.recorder.progress();
        for _ in 0..looks {
            self.recorder.advance();
            self.proceed()?;
            if self.is_idle(&timer) {
                return self.proceed().map(|()| true);
            }
            thread::sleep(self.settings.millis(1));
        }
        // A subject that has signalled meanwhile has had its chance to run.
        if self.recorder.progress() == before + looks && !has_given_up {
            let is_responsive = starts_a_thread_within(self.settings.timeout() / 20);
            self.doubt.set(Some(if is_responsive { Doubt::Spins } else { Doubt::TooBusy }));
        }
        self.proceed().map(|()| false)
    }

    /// Lets `period` pass on the runtime's clock, and lets its tasks run.
    pub(super) fn pause(&self, period: Duration) {
        match self.settings.runtime {
            Runtime::MultiThread => thread::sleep(period),
            _ => _ = self.runtime.block_on(timeout(period, self.recorder.until(|| false))),
        }
    }

    fn is_idle(&self, timer: &JoinHandle<()>) -> bool {
        let (threads, has_fired) = (&self.recorder.threads, timer.is_finished());
        let threads_are_idle = threads.usage().is_none_or(|usage| !usage.is_runnable);
        if self.settings.runtime == Runtime::MultiThread {
            let queued = self.runtime.metrics().global_queue_depth();
            return has_fired && threads_are_idle && queued == 0 && threads.parked() == WORKERS;
        }
        // The only worker is this thread, which parks during a pause if it runs out of tasks.
        let before = threads.parks();
        self.pause(Duration::from_millis(1));
        threads_are_idle && threads.parks() > before
    }
}
