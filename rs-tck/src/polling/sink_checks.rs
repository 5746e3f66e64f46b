//! The checks of the sink suite.

use std::sync::{Arc, atomic::Ordering::SeqCst};

use super::{
    LENGTHS, OnPending,
    pipe::PipeConfig,
    sink_driver::{SinkCall, SinkDriver, Subject},
};
use crate::{
    Rule::{self, *},
    harness::{Check, Harness, Phase, ScriptResult, over_the_limit},
    oracle::Breach,
};

pub fn all(subject: Subject) -> Vec<Check> {
    let subject = Arc::new(subject);
    let script =
        |name, rules: &'static [Rule], script| Check::script(name, rules, &subject, script);
    let arrive = if subject.is_adaptor {
        &[ExactlyOnce, PollsReturn, WithinDemand][..]
    } else {
        &[ExactlyOnce, PollsReturn]
    };
    vec![
        script("elements::arrive", arrive, |harness, subject| {
            close_after_each_length(harness, subject, OnPending::Wait, true)
        })
        .in_phase(Phase::First),
        script("flush::delivers", &[FlushDelivers], each_flush_delivers),
        script("flush::by_closing", &[FlushDelivers], |harness, subject| {
            close_after_each_length(harness, subject, OnPending::Wait, false)
        }),
        script("wake::after_two_polls", &[WakeUp], |harness, subject| {
            close_after_each_length(harness, subject, OnPending::PollAgain, true)
        }),
        script("wake::the_latest_task", &[LatestWaker], |harness, subject| {
            [true, false].into_iter().try_for_each(|flushes| {
                close_after_each_length(harness, subject, OnPending::ChangeWaker, flushes)
            })
        }),
        script("wake::when_the_far_end_leaves", &[WakeUp], a_waiting_sink_hears_that_nobody_reads),
        script("failure::is_passed_on", &[PassesFailure], a_failure_is_passed_on)
            .requiring(subject.is_adaptor, "only an adaptor has an inner sink to fail"),
        the_buffer_is_bounded(subject.clone()).requiring(
            subject.max_read_ahead < 1 << 22,
            "`max_read_ahead` sets no bound that it could reach",
        ),
        script("dropping::releases_everything", &[DropReleases], a_drop_releases_everything),
    ]
}

fn close_after_each_length(
    harness: &Harness,
    subject: &Subject,
    on_pending: OnPending,
    flushes: bool,
) -> ScriptResult {
    // An inner sink that takes a whole buffer at once leads down other paths than a narrow one.
    let capacities = if subject.is_adaptor { &[4, 300][..] } else { &[4] };
    let mut rounds =
        capacities.iter().flat_map(|&capacity| LENGTHS.map(|length| (capacity, length)));
    rounds.try_for_each(|(capacity, length)| {
        let config = PipeConfig { capacity, ..PipeConfig::default() };
        let mut driver = SinkDriver::through(config, harness, subject, on_pending)?;
        driver.send(length)?;
        if flushes {
            driver.drive(SinkCall::Flush)?;
        }
        driver.drive(SinkCall::Close)?;
        driver.expect_end()?;
        harness.end_round()
    })
}

fn each_flush_delivers(harness: &Harness, subject: &Subject) -> ScriptResult {
    let mut driver = SinkDriver::open(harness, subject, OnPending::Wait)?;
    (0..20).chain(LENGTHS).chain([1, 1]).try_for_each(|count| {
        driver.send(count)?;
        driver.drive(SinkCall::Flush)?;
        driver.expect_all(SinkCall::Flush)
    })
}

fn a_waiting_sink_hears_that_nobody_reads(harness: &Harness, subject: &Subject) -> ScriptResult {
    let mut driver = SinkDriver::open(harness, subject, OnPending::Wait)?;
    let is_waiting = driver.fill(2_000)?;
    driver.leave_far_end();
    if is_waiting {
        driver.wait(SinkCall::Ready)?;
    }
    if driver.send(20)? {
        driver.drive(SinkCall::Flush)?;
    }
    Ok(())
}

fn a_failure_is_passed_on(harness: &Harness, subject: &Subject) -> ScriptResult {
    for (call, count) in [SinkCall::Ready, SinkCall::Flush, SinkCall::Close]
        .into_iter()
        .flat_map(|call| [(call, 1), (call, 200)])
    {
        let config = PipeConfig { fails_at: Some(call), ..PipeConfig::default() };
        let mut driver = SinkDriver::through(config.clone(), harness, subject, OnPending::Wait)?;
        let succeeds = driver.send(count)?
            && driver.drive(SinkCall::Flush)?
            && driver.drive(SinkCall::Close)?;
        if succeeds && config.has_failed.load(SeqCst) {
            let breach = Breach::new(
                PassesFailure,
                "every call succeeded, though its inner sink has failed",
            );
            return harness.fail(&format!("the inner sink's {} was an error", call.name()), breach);
        }
        drop(driver);
        harness.end_round()?;
    }
    Ok(())
}

fn the_buffer_is_bounded(subject: Arc<Subject>) -> Check {
    let script = move |harness: &Harness, _| {
        let limit = subject.max_read_ahead;
        let mut driver = SinkDriver::open(harness, &subject, OnPending::Wait)?;
        harness.until_at_rest(|| {
            let is_full = driver.fill(limit)?;
            // It may time out while nothing reads.
            driver.may_fail = true;
            Ok(is_full.then_some(driver.sent + driver.spins))
        })?;
        if driver.sent <= limit {
            return Ok(None);
        }
        let message = format!("it took more than {limit} elements while nothing read them");
        harness.fail("poll_ready is still ready", over_the_limit(BoundedBuffer, message))
    };
    Check::new("buffer::is_bounded", &[BoundedBuffer], move |runner| {
        runner.measure_prefetch(script.clone())
    })
}

fn a_drop_releases_everything(harness: &Harness, subject: &Subject) -> ScriptResult {
    let moments: [fn(&mut SinkDriver<'_>) -> ScriptResult<bool>; 6] = [
        |_| Ok(true),
        |it| it.send(1),
        |it| it.send(120),
        |it| it.fill(2_000),
        |it| it.send(3).and_then(|_| it.drive(SinkCall::Flush)),
        |it| it.send(3).and_then(|_| it.drive(SinkCall::Close)),
    ];
    moments.into_iter().try_for_each(|moment| {
        let mut driver = SinkDriver::open(harness, subject, OnPending::Wait)?;
        moment(&mut driver)?;
        driver.drop_and_await_release()?;
        harness.end_round()
    })
}
