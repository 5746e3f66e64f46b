//! The list of checks, and how a case is written.

use std::sync::Arc;

use proptest::{prelude::*, sample::select, strategy::Union};

use super::{
    Call, Subject,
    driver::{USUAL_SIZE, WriteDriver},
};
use crate::{
    PollStep::{self, *},
    Rule::{self, *},
    harness::{Check, Harness, Phase, ScriptResult, over_the_limit},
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

/// The most flushes in one case. After each, all the bytes so far may have to be decoded.
const FLUSHES: u32 = 40;

pub fn all(subject: &Arc<Subject>) -> Vec<Check> {
    let patterns = |name, rules: &'static [Rule], patterns: &[&[PollStep]]| {
        scripted(name, rules, subject, patterns.iter().flat_map(|steps| subject.cases(steps)))
    };
    let script = |name, rules: &'static [Rule], it| Check::script(name, rules, subject, it);
    let arrive = match subject.is_adaptor && !subject.has_bytes {
        true => &[ExactlyOnce, PollsReturn, WithinDemand][..],
        false => &[ExactlyOnce, PollsReturn],
    };
    let now_and_then = [Transfer(1), Flush, Transfer(3), Transfer(900), Flush, Flush];
    let seldom = [[Transfer(2); 19].as_slice(), &[Flush]].concat();
    let dropped = |polls| Case::new(subject.plenty(), [Transfer(70), FlushLast, DropAfter(polls)]);
    let closed = Case::new(3, [DropAfter(u64::MAX - 1)]);
    let drops = [0, 1, 2, 5, 6, 120].map(dropped).into_iter().chain([closed]);
    let mut checks = vec![
        patterns("elements::arrive", arrive, &[&[FlushLast]]).in_phase(Phase::First),
        patterns("flush::delivers", &[FlushDelivers], &[&now_and_then, &seldom]),
        patterns("flush::by_closing", &[FlushDelivers], &[&[]]),
        patterns("wake::after_two_polls", &[WakeUp], &[&[PollAgain, FlushLast]]),
        patterns(
            "wake::the_latest_task",
            &[LatestWaker],
            &[&[ChangeWaker], &[ChangeWaker, FlushLast]],
        ),
        script("wake::when_the_far_end_leaves", &[WakeUp], a_waiting_sink_hears_that_nobody_reads),
        script("idle::while_it_is_full", &[NoBusyLoop, FlatMemory], a_full_sink_rests),
        the_buffer_is_bounded(subject.clone()),
        scripted("dropping::releases_everything", &[DropReleases], subject, drops),
        generated("generated::writes", subject),
    ];
    checks.extend(
        subject
            .has_bytes
            .then(|| patterns("abandon::a_write", &[CancelSafety], &[&[DropFuture, InputPending]])),
    );
    if subject.is_adaptor {
        checks.extend([
            patterns("wake::with_the_inner_sink", &[WakeUp], &[&[InputPending], &[InputYields]]),
            script("failure::is_passed_on", &[PassesFailure], failures_are_passed_on),
        ]);
        checks.extend(race::checks(subject));
    }
    checks
}

impl Schedulable for Subject {
    const RULES: &[Rule] = &[WakeUp, LatestWaker, FlushDelivers];
    const STEPS: usize = 12;

    fn lengths(&self) -> BoxedStrategy<u64> {
        prop_oneof![0..8u64, 0..80u64, 0..self.plenty() / 2].boxed()
    }

    fn steps(&self) -> BoxedStrategy<PollStep> {
        let adaptor = u32::from(self.is_adaptor);
        let steps = [
            (
                4,
                if self.has_bytes {
                    sizes().prop_map(Transfer).boxed()
                } else {
                    Just(Transfer(1)).boxed()
                },
            ),
            (3, select(&[Flush, FlushLast][..]).boxed()),
            (3, select(&PENDING_STEPS[..if self.has_bytes { 4 } else { 3 }]).boxed()),
            (1, (0..40u64).prop_map(DropAfter).boxed()),
            (adaptor * 4, select(&INPUT_STEPS[..]).boxed()),
            (adaptor * 2, sizes().prop_map(Chunks).boxed()),
            (adaptor, (0..20u64).prop_map(FailAt).boxed()),
        ];
        Union::new_weighted(steps.into_iter().filter(|(weight, _)| *weight > 0).collect()).boxed()
    }

    fn run(&self, harness: &Harness, case: &Case) -> ScriptResult {
        self.write(harness, case).map(drop)
    }
}

impl Subject {
    /// More than its usual buffer holds.
    fn plenty(&self) -> u64 {
        if self.has_bytes { 20_000 } else { 200 }
    }

    /// Gives the number of polls and calls that could have failed.
    fn write(&self, harness: &Harness, case: &Case) -> ScriptResult<u64> {
        let mut driver = WriteDriver::open(harness, self, case)?;
        let length = self.length_in(case);
        harness.recorder.remark(format!("{}: {length}", self.unit()));
        // The bytes of a write that failed were not taken, so a writer is offered them again.
        if !write_all(&mut driver, case, length)? && self.has_bytes && !case.has(WriteZero) {
            write_all(&mut driver, case, length)?;
        }
        let (is_closed, gates) = (driver.drive(Call::Close, 0)?, driver.gates.clone());
        if is_closed && gates.has_failed() && !driver.has_failed {
            let message = "every call succeeded, though its inner sink or a call of its failed";
            return harness.fail("it is closed", Breach::new(PassesFailure, message));
        }
        match setting!(case, DropAfter) {
            None if is_closed => driver.expect_end()?,
            None => drop(driver),
            Some(_) => driver.drop_and_await_release()?,
        }
        harness.end_round().map(|()| gates.attempts())
    }
}

/// False if a call fails, or if the case is over.
fn write_all(driver: &mut WriteDriver<'_>, case: &Case, length: u64) -> ScriptResult<bool> {
    let flush = |driver: &mut WriteDriver<'_>| {
        let is_flushed = driver.drive(Call::Flush, 0)?;
        if is_flushed && !driver.gates.has_failed() {
            driver.expect_all(Call::Flush)?;
        }
        Ok(is_flushed)
    };
    let (mut calls, mut flushes) = (case.writes(), 0..FLUSHES);
    while let left @ 1.. = length.saturating_sub(driver.sent()) {
        let goes_on = match calls.next() {
            Transfer(size) => driver.drive(Call::Write, size.min(left as usize))?,
            _ => flushes.next().is_none() || flush(driver)?,
        };
        if !goes_on {
            return Ok(false);
        }
    }
    Ok(!case.has(FlushLast) || flush(driver)?)
}

fn failures_are_passed_on(harness: &Harness, subject: &Subject) -> ScriptResult {
    let patterns = [&[][..], &[FlushLast], &[WriteZero]];
    let patterns = &patterns[..if subject.has_bytes { 3 } else { 2 }];
    let mut cases: Vec<_> = patterns.iter().flat_map(|steps| subject.cases(steps)).collect();
    cases.retain(|case| case.length <= subject.plenty());
    // An encoder passes nothing on during a write unless that is long.
    cases.extend(subject.cases(&[]).pop().filter(|_| subject.has_bytes));
    with_each_failure(harness, &cases, |case| subject.write(harness, case))
}

fn a_waiting_sink_hears_that_nobody_reads(harness: &Harness, subject: &Subject) -> ScriptResult {
    let mut driver = WriteDriver::open(harness, subject, &Case::new(0, []))?;
    let is_waiting = driver.fill(10 * subject.plenty())?;
    driver.leave_far_end();
    if is_waiting {
        driver.wait(Call::Write)?;
    }
    for call in [Call::Write; 20].into_iter().chain([Call::Flush]) {
        if !driver.drive(call, USUAL_SIZE)? {
            break;
        }
    }
    driver.drive(Call::Close, 0).map(drop)
}

fn a_full_sink_rests(harness: &Harness, subject: &Subject) -> ScriptResult {
    let mut driver = WriteDriver::open(harness, subject, &Case::new(0, []))?;
    // It may time out while nothing reads.
    driver.may_fail = true;
    if !driver.fill(20 * subject.plenty())? {
        return harness.skip("it never waited");
    }
    driver.expect_flat_memory()?;
    driver.come_to_rest(Call::Flush)?;
    driver.come_to_rest(Call::Close)
}

fn the_buffer_is_bounded(subject: Arc<Subject>) -> Check {
    let (limit, reach) =
        (subject.max_read_ahead, if subject.has_bytes { 1 << 28 } else { 1 << 22 });
    let script = move |harness: &Harness, _| {
        let mut driver = WriteDriver::open(harness, &subject, &Case::new(0, []))?;
        harness.until_at_rest(|| {
            let is_full = driver.fill(limit)?;
            // It may time out while nothing reads.
            driver.may_fail = true;
            Ok(is_full.then_some(driver.sent()))
        })?;
        if driver.held() <= limit {
            return Ok(None);
        }
        let message = format!("it held more than {limit} {} while nothing read", subject.unit());
        harness.fail("it is still ready", over_the_limit(BoundedBuffer, message))
    };
    Check::new("buffer::is_bounded", &[BoundedBuffer], move |runner| {
        runner.measure_prefetch(script.clone())
    })
    .requiring(limit < reach, "`max_read_ahead` sets no bound that it could reach")
}
