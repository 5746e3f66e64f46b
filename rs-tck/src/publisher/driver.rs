//! Runs a schedule against a subject.

use std::{sync::Arc, thread, time::Duration};

use super::{Case, Controller, Moment, Spy, Step, Stream, Subject, Subscribe};
use crate::{
    Rule, Runtime,
    element::LeakCounter,
    harness::{Activity, Harness, ScriptResult, spin_until},
    oracle::{Action, Breach, Oracle, Place, Scenario},
    rule::Party,
};

/// One round: a stream from its `subscribe` to its release.
pub fn run_case(harness: &Harness, subject: &dyn Subject, case: &Case) -> ScriptResult {
    run_case_with(harness, subject, case, |_| Ok(()))
}

/// Runs `more` after the steps of the case.
pub fn run_case_with<T>(
    harness: &Harness,
    subject: &dyn Subject,
    case: &Case,
    more: impl FnOnce(&PublisherDriver<'_>) -> ScriptResult<T>,
) -> ScriptResult<T> {
    let case = fitted(subject, case);
    let Stream { scenario, leaks, mut subscribe_fns, final_check } =
        subject.open(harness, &case, 1)?;
    let driver =
        PublisherDriver::subscribe(harness, "", scenario, subscribe_fns.remove(0), &case.steps)?;
    driver.take(&case.steps)?;
    let result = more(&driver)?;
    driver.finish()?;
    final_check.map_or(Ok(()), |check| check(harness, &driver.controller.log.oracle()))?;
    leaks.map_or(Ok(()), |leaks| driver.expect_no_leak(leaks))?;
    harness.end_round()?;
    Ok(result)
}

/// Gives the case a length that the subject can make. An endless stream is cancelled there.
pub fn fitted(subject: &dyn Subject, case: &Case) -> Case {
    let profile = subject.profile();
    let length = profile.nearest(case.length);
    let endless = profile.is_endless() && !case.has(Step::Failing);
    let stop = endless.then_some(Step::Inside(Moment::Next(length), Action::Cancel));
    Case::new(length, case.steps.iter().copied().chain(stop))
}

/// The script's side of one subscription.
pub struct PublisherDriver<'a> {
    harness: &'a Harness,
    pub controller: Arc<Controller>,
    /// Its rounds are many and short, so it waits awake if other threads do the work.
    spins: bool,
}

impl<'a> PublisherDriver<'a> {
    /// Returns once `on_subscribe` has come.
    pub fn subscribe(
        harness: &'a Harness,
        name: &'static str,
        scenario: Scenario,
        subscribe_fn: Subscribe,
        steps: &[Step],
    ) -> ScriptResult<Self> {
        let driver = Self::connect(harness, name, scenario, subscribe_fn, steps);
        driver.until_subscribed().map(|()| driver)
    }

    /// Calls `subscribe`, and no more.
    pub fn connect(
        harness: &'a Harness,
        name: &'static str,
        scenario: Scenario,
        subscribe_fn: Subscribe,
        steps: &[Step],
    ) -> Self {
        let log = harness.recorder.add_stream(name, Party::Publisher, scenario);
        let races = steps.iter().any(|step| matches!(step, Step::Race(..) | Step::Leaving(..)));
        let spins = races && harness.settings.runtime == Runtime::MultiThread;
        let driver = Self {
            harness,
            controller: Controller::new(log.clone(), harness.handle().clone()),
            spins,
        };
        let controller = driver.controller.clone();
        harness.at_end_of_round(move || controller.abort());
        if races {
            harness.recorder.implicate(Rule::ConcurrentCalls);
        }
        if steps.contains(&Step::WithContext) {
            harness.recorder.implicate(Rule::UnknownContext);
        }
        let spy = Spy::new(driver.controller.clone(), harness.settings.clone(), steps);
        _ = log.guard(Activity::Subscribe, [], || subscribe_fn(spy));
        driver
    }

    pub fn until_subscribed(&self) -> ScriptResult {
        self.until(|| self.controller.has_held())
    }

    pub fn take(&self, steps: &[Step]) -> ScriptResult {
        steps.iter().try_for_each(|&step| self.step(step))
    }

    fn step(&self, step: Step) -> ScriptResult {
        let Self { harness, controller, .. } = self;
        match step {
            Step::Do(action) => controller.act(action, Place::Outside),
            Step::Repeat(times, action) => {
                (0..times).try_for_each(|_| self.step(Step::Do(action)))?
            }
            Step::OffRuntime(action) => {
                thread::scope(|scope| {
                    _ = scope.spawn(|| controller.act(action, Place::OffRuntime))
                });
            }
            Step::Race(times, here, there) => {
                controller.act_after(here, Place::Outside, times, || {
                    controller.act_on_other_thread(there, Place::OtherThread, times);
                })
            }
            Step::Settle => self.until(|| controller.log.is_settled())?,
            Step::Quiet => harness.quiet()?,
            _ => {}
        }
        harness.proceed()
    }

    fn until(&self, done: impl Fn() -> bool) -> ScriptResult {
        if self.spins {
            spin_until(Duration::from_micros(15), &done);
        }
        let log = self.controller.log.clone();
        let blocked = || Breach::new(Rule::SubscribeFirst, "the runtime's thread was blocked");
        let workers = self.harness.workers();
        let silence = move || {
            let breach = log.oracle().silence().unwrap_or_else(blocked);
            match log.recorder.threads.has_a_blocked_task(workers) {
                true => {
                    breach.caused_by("a task of the subject hangs in a drop or a blocking call")
                }
                false => breach,
            }
        };
        self.harness.until_or_diagnose(done, silence, || self.look_for_a_lost_wake_up())
    }

    /// A publisher that has missed a wake-up goes on at the next call, whichever call it missed.
    fn look_for_a_lost_wake_up(&self) {
        let log = &self.controller.log;
        let stalled = log.oracle();
        self.controller.act(Action::Request(1), Place::Outside);
        if self.harness.quiet().is_ok()
            && let Some(breach) = stalled.lost_wake_up(&log.oracle())
        {
            log.recorder.fail_instead("it went on only after that request", breach);
        }
    }

    pub fn finish(&self) -> ScriptResult {
        self.step(Step::Settle)?;
        if self.controller.log.oracle().end.is_none() {
            self.take(&[Step::Do(Action::Cancel), Step::Settle])?;
        }
        Ok(())
    }

    pub fn expect_no_leak(&self, leaks: LeakCounter) -> ScriptResult {
        let (rule, end) = match self.controller.log.oracle() {
            Oracle { end: None, .. } => return Ok(()),
            Oracle { cancelled_before_end: true, .. } => (Rule::ExactlyOnce, "the cancel"),
            _ => (Rule::EndReleases, "the end"),
        };
        let alive = leaks.clone();
        let leak = move || {
            let message = format!("{} elements, or their source, outlived {end}", alive.alive());
            Breach::new(rule, message).also(Rule::ExactlyOnce)
        };
        self.harness.until(|| leaks.alive() == 0, leak)
    }
}
