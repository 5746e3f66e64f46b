//! Runs a script on a thread of its own, and watches it from this one.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    Harness, Recorder, ScriptResult,
    machine::{Permit, starts_a_thread_within},
};
use crate::{Method, Rule, Verdict, settings::Settings};

/// The time-out is counted in ticks of this thread. So when the whole machine is slow or suspended,
/// the subject's time does not run out.
const TICKS: u32 = 80;

/// How many times the usual time-out a silent subject gets while the machine is overloaded. There
/// is a limit, because a subject that spins is such a load itself.
const STRETCH: u32 = 6;

/// Makes the attempts of one check.
#[derive(Clone)]
pub struct Runner {
    pub settings: Arc<Settings>,
    pub timeout: Duration,
    /// What is blamed when nothing else explains a hang.
    rule: Rule,
    abandoned: Arc<AtomicUsize>,
    /// Counts the ticks in which some attempt of the suite made progress.
    suite_progress: Arc<AtomicUsize>,
}

impl Runner {
    pub fn new(settings: Arc<Settings>, rule: Rule, suite_progress: Arc<AtomicUsize>) -> Self {
        let rule = if rule.method() == Method::Advice { Rule::SignalsReturn } else { rule };
        Self {
            timeout: settings.timeout(),
            settings,
            rule,
            abandoned: Arc::default(),
            suite_progress,
        }
    }

    /// How many threads were left behind, stuck in the subject.
    pub fn abandoned(&self) -> usize {
        self.abandoned.load(Relaxed)
    }

    /// The script's result if the attempt passed, or else the verdict.
    pub fn attempt<R: Send + 'static>(
        &self,
        script: impl FnOnce(&Harness) -> ScriptResult<R> + Send + 'static,
    ) -> Result<R, Verdict> {
        let (permit, recorder) = (Permit::wait(), Arc::new(Recorder::default()));
        let (sender, results) = mpsc::channel();
        let (in_script, settings, timeout) =
            (recorder.clone(), self.settings.clone(), self.timeout);
        let run_script = move || {
            let harness = match Harness::new(in_script.clone(), settings) {
                Ok(harness) => harness,
                Err(error) => return in_script.conclude(cannot_start(&error)),
            };
            in_script.advance();
            let entered = harness.runtime.enter();
            let result = script(&harness);
            _ = harness.end_round();
            _ = result.map(|result| sender.send(result));
            in_script.conclude(Verdict::Passed(None));
            drop(entered);
            harness.runtime.shutdown_timeout(timeout);
        };
        let builder = thread::Builder::new().name("rs-tck".to_owned());
        let worker = builder.spawn(run_script).map_err(|error| cannot_start(&error))?;

        let (result, exited) = self.watch(&recorder, &results, permit);
        if exited {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        } else {
            self.abandoned.fetch_add(1, Relaxed);
        }
        match (recorder.verdict(), result) {
            (Some(Verdict::Passed(_)), Some(result)) => Ok(result),
            (verdict, _) => Err(verdict.expect("an attempt that is over has a verdict")),
        }
    }

    /// Runs `usual` rounds times the depth, or fewer if a slow subject uses up the time. Each
    /// portion is one attempt, and numbers its rounds from 0.
    pub fn repeat(
        &self,
        usual: usize,
        round: impl Fn(&Harness, usize) -> ScriptResult + Clone + Send + 'static,
    ) -> Result<(), Verdict> {
        self.settings.portions(usual).try_for_each(|rounds| {
            let round = round.clone();
            self.attempt(move |harness| {
                let deadline = Instant::now() + harness.settings.search_time();
                let mut due =
                    (0..rounds).take_while(|&number| number == 0 || Instant::now() < deadline);
                due.try_for_each(|number| round(harness, number))
            })
        })
    }

    /// The script's result, and whether its thread has let go of everything.
    fn watch<R>(
        &self,
        recorder: &Recorder,
        results: &Receiver<R>,
        permit: Permit,
    ) -> (Option<R>, bool) {
        let (mut result, mut progress, mut suite_progress, mut permit) = (None, 0, 0, Some(permit));
        let mut ticks = Ticks::default();
        loop {
            match results.recv_timeout(self.timeout / TICKS) {
                Ok(value) => result = Some(value),
                Err(RecvTimeoutError::Disconnected) => return (result, true),
                Err(RecvTimeoutError::Timeout) if recorder.is_over() => {
                    ticks.over += 1;
                    if ticks.over > if result.is_some() { TICKS } else { TICKS / 10 } {
                        return (result, false);
                    }
                }
                // The harness is not built yet, which is not the subject's fault.
                Err(RecvTimeoutError::Timeout) if recorder.progress() == 0 => {}
                Err(RecvTimeoutError::Timeout) => {
                    let moved = mem::replace(&mut progress, recorder.progress()) != progress;
                    let beats = self.suite_progress.fetch_add(moved.into(), Relaxed);
                    let others_moved =
                        mem::replace(&mut suite_progress, beats + usize::from(moved)) != beats;
                    ticks.count(moved, others_moved);
                    if ticks.idle > 0 && ticks.idle % (TICKS / 10) == 0 {
                        match starts_a_thread_within(self.timeout / 20) {
                            // It probably hangs, and should not hold up the other checks.
                            true => drop(permit.take()),
                            false => ticks.fair = 0,
                        }
                    }
                    if ticks.fair == TICKS || ticks.still == STRETCH * TICKS {
                        recorder.time_out(self.timeout, self.rule);
                    } else if moved && ticks.used > 3 * TICKS {
                        recorder.conclude(Verdict::NotChecked(TOO_SLOW.to_owned()));
                    }
                }
            }
        }
    }
}

#[derive(Default)]
struct Ticks {
    /// The ticks that were not spent waiting for other attempts.
    used: u32,
    /// Since this attempt last made progress.
    idle: u32,
    /// Since any attempt of the suite did.
    still: u32,
    /// Of those, since the machine was last overloaded.
    fair: u32,
    /// Since the verdict.
    over: u32,
}

impl Ticks {
    /// A subject's streams may share a few threads, so one waits while another is served.
    fn count(&mut self, moved: bool, others_moved: bool) {
        self.used += u32::from(moved || !others_moved);
        self.idle = if moved { 0 } else { self.idle + 1 };
        (self.still, self.fair) =
            if moved || others_moved { (0, 0) } else { (self.still + 1, self.fair + 1) };
    }
}

const TOO_SLOW: &str = "cut short, with no fault so far: the subject is too slow for it; \
                        see `time_scale` and `Runtime::PausedClock`";

fn cannot_start(error: &std::io::Error) -> Verdict {
    Verdict::FixtureFailed(format!("the kit could not start a thread or a runtime: {error}"))
}
