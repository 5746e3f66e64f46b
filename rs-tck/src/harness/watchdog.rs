//! Watches an attempt from the check's own thread, and ends it if it stops making progress.
//!
//! A busy machine must not use up the subject's time. So time is counted in ticks of this thread,
//! and a tick in which the subject wanted a core counts only for the CPU time that it got.

use std::{
    mem,
    sync::{
        atomic::Ordering::Relaxed,
        mpsc::{Receiver, RecvTimeoutError},
    },
    time::Duration,
};

use super::{
    Doubt, Recorder, Runner,
    machine::{Permit, starts_a_thread_within},
};

/// The ticks in one time-out.
const TICKS: u32 = 80;

/// After so many time-outs, an attempt that is still making progress is cut short.
const LONGEST: u32 = 3;

/// After so many time-outs, it is enough that the subject's known threads have had their time.
const STRETCH: u32 = 6;

/// After so many time-outs, the kit gives up on a machine that is too busy.
const GIVE_UP: u32 = 30;

/// A length of time, by two measures.
#[derive(Clone, Copy, Default)]
struct Span {
    ticks: u32,
    /// Without the time for which the subject waited for a core.
    granted: Duration,
}

impl Span {
    fn add(&mut self, granted: Duration) {
        *self = Self { ticks: self.ticks + 1, granted: self.granted + granted };
    }

    fn reaches(self, ticks: u32, tick: Duration) -> bool {
        self.ticks >= ticks && self.granted >= tick * ticks || self.ticks >= GIVE_UP * ticks
    }
}

pub struct Watchdog<'a> {
    runner: &'a Runner,
    recorder: &'a Recorder,
    permit: Option<Permit>,
    tick: Duration,
    /// As they were at the last tick.
    progress: u64,
    suite_progress: usize,
    cpu_time: Option<Duration>,
    /// The time that was not spent waiting for other attempts.
    used: Span,
    /// The ticks since this attempt last made progress.
    idle: u32,
    /// Since any attempt of the suite did.
    silent: Span,
    /// Of those, the ticks since the machine was last slow to start a thread.
    responsive: u32,
}

impl<'a> Watchdog<'a> {
    pub fn new(runner: &'a Runner, recorder: &'a Recorder, permit: Permit) -> Self {
        Self {
            runner,
            recorder,
            permit: Some(permit),
            tick: runner.timeout / TICKS,
            progress: 0,
            suite_progress: 0,
            cpu_time: None,
            used: Span::default(),
            idle: 0,
            silent: Span::default(),
            responsive: 0,
        }
    }

    /// The script's result, and whether its thread has let go of everything.
    pub fn watch<R>(mut self, results: &Receiver<R>) -> (Option<R>, bool) {
        let (mut result, mut since_the_verdict) = (None, Span::default());
        loop {
            match results.recv_timeout(self.tick) {
                Ok(value) => result = Some(value),
                Err(RecvTimeoutError::Disconnected) => return (result, true),
                Err(RecvTimeoutError::Timeout) if self.recorder.is_over() => {
                    since_the_verdict.add(self.granted());
                    let limit = if result.is_some() { TICKS } else { TICKS / 10 };
                    if since_the_verdict.reaches(limit, self.tick) {
                        return (result, false);
                    }
                }
                // The harness is not built yet, which is not the subject's fault.
                Err(RecvTimeoutError::Timeout) if self.recorder.progress() == 0 => {}
                Err(RecvTimeoutError::Timeout) => {
                    let granted = self.granted();
                    self.count_tick(granted);
                    self.enforce_limits();
                }
            }
        }
    }

    /// How much of the last tick the subject could use.
    fn granted(&mut self) -> Duration {
        let Some(usage) = self.recorder.threads.usage() else { return self.tick };
        let before = self.cpu_time.replace(usage.cpu_time).unwrap_or_default();
        if usage.is_runnable { usage.cpu_time.saturating_sub(before) } else { self.tick }
    }

    fn count_tick(&mut self, granted: Duration) {
        let progress = self.recorder.progress();
        let moved = mem::replace(&mut self.progress, progress) != progress;
        let suite = self.runner.suite_progress.fetch_add(moved.into(), Relaxed);
        // A subject's streams may share a few threads, so one waits while another is served.
        let others_moved =
            mem::replace(&mut self.suite_progress, suite + usize::from(moved)) != suite;
        if moved || !others_moved {
            self.used.add(granted);
        }
        if moved || others_moved {
            (self.silent, self.responsive) = (Span::default(), 0);
        } else {
            self.silent.add(granted);
            self.responsive += 1;
        }
        self.idle = if moved { 0 } else { self.idle + 1 };
        if self.idle > 0 && self.idle.is_multiple_of(TICKS / 10) {
            match starts_a_thread_within(self.runner.timeout / 20) {
                // It probably hangs, and should not hold up the other checks.
                true => self.permit = None,
                false => self.responsive = 0,
            }
        }
    }

    fn enforce_limits(&mut self) {
        let Self { runner, recorder, silent, tick, .. } = *self;
        // The subject may have threads that the kit does not know, which a busy machine delays.
        let is_fair =
            self.responsive >= TICKS || self.cpu_time.is_some() && silent.ticks >= STRETCH * TICKS;
        if is_fair && silent.granted >= tick * TICKS {
            recorder.time_out(runner.timeout, runner.rule);
            (self.silent, self.responsive) = (Span::default(), 0);
        } else if silent.ticks >= GIVE_UP * TICKS {
            recorder.conclude(Doubt::TooBusy.into());
        } else if self.idle == 0 && self.used.reaches(LONGEST * TICKS, tick) {
            recorder.conclude(Doubt::TooSlow.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{Rule, Verdict, settings::Settings};

    #[test]
    fn waiting_for_a_core_does_not_cut_an_attempt_short() {
        let runner = Runner::new(Arc::new(Settings::new("")), Rule::Requests, Arc::default());
        let recorder = Recorder::default();
        let mut watchdog = Watchdog::new(&runner, &recorder, Permit::wait());
        let mut verdict_after_progress_with = |granted| {
            for _ in 0..2 * LONGEST * TICKS {
                recorder.advance();
                watchdog.count_tick(granted);
                watchdog.enforce_limits();
            }
            recorder.verdict()
        };
        assert!(verdict_after_progress_with(Duration::ZERO).is_none());
        let verdict = verdict_after_progress_with(runner.timeout / TICKS);
        assert!(matches!(verdict, Some(Verdict::Inconclusive(_))));
    }
}
