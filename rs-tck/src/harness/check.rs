//! A named check, and the order in which a suite's checks run.

use std::{
    panic::resume_unwind,
    sync::{Arc, atomic::AtomicUsize},
    thread,
    time::Instant,
};

use super::{Harness, Runner, ScriptResult, threads::THREAD_NAME};
use crate::{CheckResult, Report, Rule, Verdict, report::Suite, settings::Settings};

/// An `Ok` may carry a measurement for the report.
type Run = Box<dyn Fn(&Runner) -> Result<Option<String>, Verdict> + Send + Sync>;

pub struct Check {
    /// `group::check`.
    pub name: &'static str,
    /// What it is evidence for. It can find breaches of other rules too.
    pub rules: &'static [Rule],
    phase: Phase,
    races: bool,
    run: Run,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// A subject that hangs here would hang everywhere, and leave a thread behind each time.
    First,
    /// Side by side, so that their waits overlap.
    Main,
    /// If nothing has failed, and with nothing beside it: a panic that the kit injects may kill a
    /// thread that all the subject's streams need.
    Panic,
    /// Side by side, if nothing has failed: a scripted failure is the easier one to read.
    Search,
    /// One at a time, if nothing has failed: a race needs the cores.
    Alone,
}

impl Check {
    pub fn new(
        name: &'static str,
        rules: &'static [Rule],
        run: impl Fn(&Runner) -> Result<Option<String>, Verdict> + Send + Sync + 'static,
    ) -> Self {
        Self { name, rules, phase: Phase::Main, races: false, run: Box::new(run) }
    }

    /// A check of one attempt.
    pub fn script<S: Send + Sync + ?Sized + 'static>(
        name: &'static str,
        rules: &'static [Rule],
        subject: &Arc<S>,
        script: fn(&Harness, &S) -> ScriptResult,
    ) -> Self {
        let subject = subject.clone();
        Self::new(name, rules, move |runner| {
            let subject = subject.clone();
            runner.attempt(move |harness| script(harness, &subject)).map(|()| None)
        })
    }

    pub fn in_phase(self, phase: Phase) -> Self {
        Self { phase, ..self }
    }

    /// Marks a race whose name does not start with `race::`.
    pub fn racing(self) -> Self {
        Self { races: true, ..self }
    }

    /// Unless `possible`, reports it as not checked.
    pub fn requiring(self, possible: bool, reason: impl Into<String>) -> Self {
        let skipped = Verdict::NotChecked(reason.into());
        if possible { self } else { Self { run: Box::new(move |_| Err(skipped.clone())), ..self } }
    }

    fn is_race(&self) -> bool {
        self.name.starts_with("race::") || self.races
    }

    /// The verdict, and whether the subject hung.
    fn run(&self, settings: &Arc<Settings>, suite_progress: &Arc<AtomicUsize>) -> (Verdict, bool) {
        let runner = Runner::new(settings.clone(), self.rules[0], suite_progress.clone());
        let verdict = (self.run)(&runner).map_or_else(|verdict| verdict, Verdict::Passed);
        (verdict, runner.abandoned() > 0)
    }
}

pub fn run_suite(suite: Suite, settings: &Settings, mut checks: Vec<Check>) -> Report {
    let (start, settings) = (Instant::now(), Arc::new(settings.with_environment()));
    let races: Vec<_> =
        checks.iter().filter(|it| it.is_race()).map(|it| (it.name, it.rules)).collect();
    checks.retain(|check| settings.only.split(',').any(|it| check.name.starts_with(it.trim())));
    let mut verdicts: Vec<Option<Verdict>> = vec![None; checks.len()];
    let (mut failed, mut hung, suite_progress) = (false, false, Arc::default());

    for phase in [Phase::First, Phase::Main, Phase::Panic, Phase::Search, Phase::Alone] {
        let due: Vec<_> = (0..checks.len()).filter(|&index| checks[index].phase == phase).collect();
        for together in due.chunks(if phase == Phase::Alone { 1 } else { usize::MAX }) {
            if hung || (failed && phase != Phase::Main) {
                break;
            }
            thread::scope(|scope| {
                let (checks, settings, suite_progress) = (&checks, &settings, &suite_progress);
                let start = |&index: &usize| {
                    let builder = thread::Builder::new().name(THREAD_NAME.to_owned());
                    let run = move || checks[index].run(settings, suite_progress);
                    (index, builder.spawn_scoped(scope, run).expect("failed to spawn thread"))
                };
                for (index, running) in together.iter().map(start).collect::<Vec<_>>() {
                    let (verdict, stuck) = running.join().unwrap_or_else(|p| resume_unwind(p));
                    failed |= verdict.is_failure();
                    // After a pass, the checks that are left out would go unnoticed.
                    hung |= stuck && phase == Phase::First && !verdict.is_pass();
                    verdicts[index] = Some(verdict);
                }
            });
        }
    }

    let postponed = || Verdict::NotChecked("it runs once the earlier checks pass".to_owned());
    let results = checks.iter().zip(verdicts).map(|(check, verdict)| CheckResult {
        name: check.name,
        rules: check.rules,
        verdict: verdict.unwrap_or_else(postponed),
    });
    Report::new(suite, &settings, results.collect(), races, start.elapsed())
}
