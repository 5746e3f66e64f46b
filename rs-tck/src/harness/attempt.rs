//! Runs a script on a thread and a runtime of its own.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use super::{Harness, LEAST_ROUNDS, Recorder, ScriptResult, machine::Permit, watchdog::Watchdog};
use crate::{Method, Rule, Verdict, settings::Settings};

/// Makes the attempts of one check.
#[derive(Clone)]
pub struct Runner {
    pub settings: Arc<Settings>,
    pub timeout: Duration,
    /// What is blamed when nothing else explains a hang.
    pub(super) rule: Rule,
    abandoned: Arc<AtomicUsize>,
    /// Counts the ticks in which some attempt of the suite made progress.
    pub(super) suite_progress: Arc<AtomicUsize>,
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
            in_script.conclude(harness.doubt.get().map_or(Verdict::Passed(None), Verdict::from));
            drop(entered);
            harness.runtime.shutdown_timeout(timeout);
        };
        let builder = thread::Builder::new().name(recorder.threads.name());
        let worker = builder.spawn(run_script).map_err(|error| cannot_start(&error))?;

        let (result, exited) = Watchdog::new(self, &recorder, permit).watch(&results);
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

    /// Runs `usual` rounds times the depth, or fewer if the time runs out, and says how many. Each
    /// portion is one attempt, and numbers its rounds from 0.
    pub fn repeat(
        &self,
        usual: usize,
        round: impl Fn(&Harness, usize) -> ScriptResult + Clone + Send + 'static,
    ) -> Result<Option<String>, Verdict> {
        let portion = |rounds| {
            let round = round.clone();
            self.attempt(move |harness| {
                let deadline = Instant::now() + harness.settings.search_time();
                let due =
                    (0..rounds).take_while(|&it| it < LEAST_ROUNDS || Instant::now() < deadline);
                due.map(|number| round(harness, number).map(|()| 1)).sum::<ScriptResult<usize>>()
            })
        };
        let rounds: usize = self.settings.portions(usual).map(portion).sum::<Result<_, _>>()?;
        Ok(Some(format!("{rounds} rounds")))
    }
}

fn cannot_start(error: &std::io::Error) -> Verdict {
    Verdict::FixtureFailed(format!("the kit could not start a thread or a runtime: {error}"))
}
