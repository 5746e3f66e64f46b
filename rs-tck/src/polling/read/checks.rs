//! The list of checks, and those that read cases to their end.

use std::sync::Arc;

use proptest::{prelude::*, sample::select, strategy::Union};

use super::{Kind, Shape, Subject, driver::ReadDriver, hints, resources};
use crate::{
    PollStep::{self, *},
    Rule::{self, *},
    harness::{Check, Harness, Phase, ScriptResult},
    oracle::Breach,
    polling::{
        bytes::sizes,
        case::{
            Case, INPUT_STEPS, PENDING_STEPS, Schedulable, generated, scripted, setting,
            with_each_failure,
        },
        race,
    },
};

pub fn all(subject: &Arc<Subject>) -> Vec<Check> {
    let claims = &subject.claims;
    let patterns = |name, rules: &'static [Rule], patterns: &[&[PollStep]]| {
        scripted(name, rules, subject, patterns.iter().flat_map(|steps| claims.cases(steps)))
    };
    let counts = |check: Check| {
        let is_known = claims.outputs.is_some() || claims.shape.has_bytes();
        check.requiring(is_known, "it needs to know how many elements come out; see `outputs`")
    };
    let (first, ends) = match claims.kind {
        _ if claims.is_endless => ("elements::come", &[PollsReturn][..]),
        Kind::Adaptor | Kind::FanIn => ("elements::end", &[SignalsCompletion, EndCancels][..]),
        Kind::Source | Kind::Channel => ("elements::end", &[SignalsCompletion][..]),
    };
    let gaps = [InputReady, InputPending, InputReady, PollAgain];
    let shuffled = [InputPending, Choose(5), Choose(usize::MAX), Choose(0)];
    let mut checks = vec![
        patterns(first, ends, &[&[]]).in_phase(Phase::First),
        counts(patterns("elements::with_gaps", &[ExactlyOnce], &[&gaps])),
        patterns("wake::after_pending", &[WakeUp, PollsReturn], &[&[InputPending], &shuffled]),
        patterns("wake::the_latest_task", &[LatestWaker], &[&[InputPending, ChangeWaker]]),
        patterns(
            "wake::during_a_poll",
            &[WakeUp],
            &[&[InputYields], &[InputWakes], &[InputPending, InputWakes, InputPending]],
        ),
        Check::script("failure::is_passed_on", &[PassesFailure], subject, failures_are_passed_on)
            .requiring(claims.is_fallible, "only the inputs of a `try_` constructor fail"),
    ];
    if claims.shape != Shape::Future {
        let silences: [&[_]; 3] =
            [&[Silence], &[Silence, InputPending], &[Silence, InputPending, ChangeWaker]];
        checks.extend([
            patterns("wake::while_the_input_is_silent", &[OutputWhenDue], &silences).requiring(
                claims.emits_while_silent,
                "it may hold its output back; see `emits_while_silent`",
            ),
            resources::prefetch_is_bounded(subject),
        ]);
    }
    if claims.shape == Shape::Stream {
        let operations: [&[_]; 3] =
            [&[Operate(0)], &[Operate(0), InputPending], &[Operate(0), Silence]];
        let operations = &operations[..2 + usize::from(claims.emits_while_silent)];
        // At the first `Pending` of a call, at its second, and at its third.
        let drops: [&[_]; 3] = [
            &[InputPending, DropFuture],
            &[InputPending, Wait, DropFuture],
            &[InputPending, Wait, Wait, DropFuture],
        ];
        checks.extend([
            counts(patterns("abandon::at_once", &[CancelSafety], &drops)),
            counts(patterns(
                "abandon::when_woken",
                &[CancelSafety],
                &[&[InputPending, DropFutureWhenWoken]],
            )),
        ]);
        checks.extend(
            claims.has_operation.then(|| patterns("wake::after_operations", &[WakeUp], operations)),
        );
    }
    if claims.shape.has_bytes() {
        let (name, rules) = ("elements::after_the_end", &[TrueTermination]);
        checks.push(Check::script(name, rules, subject, the_end_is_final));
    }
    checks.extend(hints::checks(subject));
    checks.extend(resources::checks(subject));
    checks.push(generated("generated::polls", subject));
    // A channel has races of its own.
    checks.extend(race::checks(subject).into_iter().filter(|_| claims.kind != Kind::Channel));
    checks
}

impl Schedulable for Subject {
    const STEPS: usize = 12;

    fn lengths(&self) -> BoxedStrategy<u64> {
        let long = if self.claims.shape.has_bytes() { 20_000 } else { 80 };
        prop_oneof![0..8u64, 0..80u64, 0..long as u64].boxed()
    }

    fn steps(&self) -> BoxedStrategy<PollStep> {
        let claims = &self.claims;
        let steps = [
            (6, select(&INPUT_STEPS[..]).boxed()),
            (4, select(&PENDING_STEPS[..]).boxed()),
            (2, (0..7usize).prop_map(Choose).boxed()),
            (1, (0..40u64).prop_map(DropAfter).boxed()),
            (u32::from(claims.is_fallible), (0..12u64).prop_map(FailAt).boxed()),
            (u32::from(claims.shape == Shape::Body) * 3, Just(Trailers).boxed()),
            (u32::from(claims.has_operation), Just(Operate(0)).boxed()),
            (u32::from(claims.kind == Kind::FanIn) * 4, (0..9usize).prop_map(Inputs).boxed()),
            (u32::from(claims.shape == Shape::Bytes) * 4, sizes().prop_map(Transfer).boxed()),
            (u32::from(claims.shape.has_bytes()) * 3, sizes().prop_map(Chunks).boxed()),
        ];
        Union::new_weighted(steps.into_iter().filter(|(weight, _)| *weight > 0).collect()).boxed()
    }

    fn run(&self, harness: &Harness, case: &Case) -> ScriptResult {
        self.read(harness, case).map(drop)
    }
}

impl Subject {
    /// Gives the number of polls and calls that could have failed.
    fn read(&self, harness: &Harness, case: &Case) -> ScriptResult<u64> {
        let mut driver = ReadDriver::open(harness, self, case)?;
        driver.read_to_end()?;
        let attempts = driver.gates.attempts();
        match setting!(case, DropAfter).is_some() || driver.gates.has_failed() {
            true => driver.drop_and_await_release()?,
            false => drop(driver),
        }
        harness.end_round().map(|()| attempts)
    }
}

fn failures_are_passed_on(harness: &Harness, subject: &Subject) -> ScriptResult {
    let patterns = [&[InputReady][..], &[InputPending, Choose(usize::MAX)]];
    let mut cases = patterns.map(|steps| subject.claims.cases(steps)).concat();
    let longest = if subject.claims.shape.has_bytes() { 20_000 } else { 130 };
    cases.retain(|case| case.length <= longest && subject.claims.inputs_in(case) < 100);
    with_each_failure(harness, &cases, |case| subject.read(harness, case))
}

fn the_end_is_final(harness: &Harness, subject: &Subject) -> ScriptResult {
    let cases = [InputReady, InputPending].map(|step| subject.claims.cases(&[step])).concat();
    cases.iter().filter(|case| case.length <= 1_100).try_for_each(|case| {
        let mut driver = ReadDriver::open(harness, subject, case)?;
        driver.read_to_end()?;
        if !(driver.stays_ended()? && driver.stays_ended()?) {
            let breach = Breach::new(TrueTermination, "a poll after the end gave something else");
            return harness.fail("it is not at its end", breach);
        }
        drop(driver);
        harness.end_round()
    })
}
