//! A subscriber that leaves before the end.

use std::{
    sync::{Arc, mpsc},
    task::{Context, Poll, Waker},
};

use super::{BATCHED, PLAIN, STYLES, pairs};
use crate::{
    Hook,
    Rule::*,
    Verdict,
    harness::{Activity, Check, Harness, Phase, ScriptResult, StartSignal},
    subscriber::{Subject, SubscriberDriver},
    upstream::{Style, Terminal},
};

const NO_HOOK: &str = "it needs a way to make the subscriber leave; see `Owner::lose_interest`";

pub fn checks(subject: &Arc<dyn Subject>) -> Vec<Check> {
    vec![
        Check::script(
            "ending::interest_lost_in_mid_stream",
            &[CancelsWhenDone],
            subject,
            in_mid_stream,
        ),
        Check::script(
            "ending::interest_lost_before_the_start",
            &[CancelsWhenDone],
            subject,
            before_the_start,
        ),
        Check::script(
            "ending::interest_lost_with_elements_to_come",
            &[LateElements],
            subject,
            late_elements,
        ),
        while_idle(subject),
        at_each_point(subject).racing().in_phase(Phase::Search),
        race(subject).racing().in_phase(Phase::Alone),
    ]
}

fn leave(driver: &SubscriberDriver<'_>) -> ScriptResult {
    if driver.lose_interest()? { Ok(()) } else { driver.harness.skip(NO_HOOK) }
}

fn in_mid_stream(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    for (style, length) in pairs(&STYLES, &[0, 1, 16, 70]) {
        let driver = SubscriberDriver::start(harness, subject, style, length)?;
        leave(&driver)?;
        driver.expect_cancel()?;
        driver.finish()?;
    }
    in_mid_batch(harness, subject)
}

fn in_mid_batch(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    let driver = SubscriberDriver::start(harness, subject, BATCHED, 0)?;
    if driver.until_it_wants_more()? {
        let (owner, (sender, answer)) = (driver.owner.clone(), mpsc::channel());
        harness.recorder.remark("the kit calls `lose_interest` during the next batch");
        driver.upstream.extend_with_concurrent_call(3, move || {
            _ = sender
                .send(owner.lose_interest().as_mut().poll(&mut Context::from_waker(Waker::noop())));
        });
        if answer.try_recv() == Ok(Poll::Ready(Hook::Done)) {
            driver.expect_cancel()?;
        }
    }
    driver.finish()
}

fn before_the_start(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    let (driver, subscriber) = SubscriberDriver::prepare(harness, subject, PLAIN)?;
    leave(&driver)?;
    driver.upstream.subscribe(subscriber);
    driver.expect_cancel()?;
    driver.finish()
}

/// With no hook, this works on a subscriber that leaves by itself.
fn late_elements(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    let styles = STYLES.map(|style| Style { lingers: true, ..style });
    let terminals = [Terminal::Complete, Terminal::failure(), Terminal::Drop];
    for ((style, terminal), length) in pairs(&pairs(&styles, &terminals), &[0, 5]) {
        let (driver, subscriber) = SubscriberDriver::prepare(harness, subject, style)?;
        driver.upstream.after_a_cancel(terminal);
        driver.upstream.subscribe(subscriber);
        driver.feed_to(length)?;
        if driver.until_it_wants_more()? && driver.lose_interest()? {
            driver.expect_cancel()?;
        }
        driver.feed_to(2_500)?;
        if !driver.oracle().cancelled {
            return harness.skip(NO_HOOK);
        }
        driver.finish()?;
    }
    Ok(())
}

/// 2.6 does not say how soon, so this only advises.
fn while_idle(subject: &Arc<dyn Subject>) -> Check {
    let subject = subject.clone();
    Check::new("ending::interest_lost_while_idle", &[CancelsWhenDone], move |runner| {
        let subject = subject.clone();
        let prompt = runner.attempt(move |harness| {
            let driver = SubscriberDriver::start(harness, &*subject, PLAIN, 0)?;
            driver.until_it_wants_more()?;
            leave(&driver)?;
            (0..10).take_while(|_| !driver.oracle().cancelled).try_for_each(|_| harness.quiet())?;
            let prompt = driver.oracle().cancelled;
            driver.expect_cancel()?;
            driver.finish().map(|()| prompt)
        })?;
        let advice =
            "it seems to cancel only when an element comes, so an idle publisher is never released";
        if prompt { Ok(None) } else { Err(Verdict::Advice(advice.to_owned())) }
    })
}

/// The owner leaves on another thread, at each point where the subscriber calls the kit.
fn at_each_point(subject: &Arc<dyn Subject>) -> Check {
    let subject = subject.clone();
    Check::new("ending::interest_lost_at_each_point", &[CancelsWhenDone], move |runner| {
        let mut points = 0;
        for (style, length) in pairs(&[PLAIN, BATCHED], &[0, 20]) {
            let subject = subject.clone();
            points += runner.attempt(move |harness| {
                harness.at_each_point(|point| leave_at(harness, &*subject, style, length, point))
            })?;
        }
        Ok(Some(format!("{points} points")))
    })
}

/// With a `length` of 0, the points are those of the start.
fn leave_at(
    harness: &Harness,
    subject: &dyn Subject,
    style: Style,
    length: u64,
    point: usize,
) -> ScriptResult<bool> {
    let (driver, subscriber) = SubscriberDriver::prepare(harness, subject, style)?;
    let (owner, log, (sender, answer)) =
        (driver.owner.clone(), driver.upstream.log.clone(), mpsc::channel());
    let leave = move |start_signal: StartSignal| {
        log.recorder.remark("the kit calls `lose_interest` on another thread");
        _ = log.guard(Activity::Leave, [], move || {
            start_signal.give();
            sender
                .send(owner.lose_interest().as_mut().poll(&mut Context::from_waker(Waker::noop())))
        });
    };
    // An owner that has left is not asked for more, so only the demand that exists is met.
    let interrupting = if length == 0 {
        let interrupting = harness.interrupt_at(point, leave);
        driver.upstream.subscribe(subscriber);
        interrupting
    } else {
        driver.upstream.subscribe(subscriber);
        driver.until_it_wants_more()?;
        let interrupting = harness.interrupt_at(point, leave);
        driver.upstream.extend_to(length);
        interrupting
    };
    if !interrupting.has_begun() {
        harness.quiet()?;
    }
    let had_the_point = interrupting.finish()?;
    match answer.try_recv() {
        Ok(Poll::Ready(Hook::Done)) => driver.expect_cancel()?,
        Ok(Poll::Ready(Hook::Absent)) => return harness.skip(NO_HOOK),
        _ => {}
    }
    driver.finish().map(|()| had_the_point)
}

/// The owner leaves just as the subscription arrives on another thread.
fn race(subject: &Arc<dyn Subject>) -> Check {
    let subject = subject.clone();
    let round = move |harness: &Harness, _| race_once(harness, &*subject);
    let name = "ending::interest_lost_in_a_race_with_the_start";
    Check::new(name, &[CancelsWhenDone], move |runner| runner.repeat(30_000, round.clone()))
}

fn race_once(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    let (driver, subscriber) = SubscriberDriver::prepare(harness, subject, PLAIN)?;
    let (upstream, owner) = (driver.upstream.clone(), driver.owner.clone());
    let racing = async {
        let leaving = owner.lose_interest();
        harness.recorder.spawn_racing(harness.handle(), move |start_signal| {
            upstream.subscribe_after(subscriber, || start_signal.give())
        });
        leaving.await
    };
    if !driver.leaving(racing)? {
        return harness.skip(NO_HOOK);
    }
    driver.expect_cancel()?;
    driver.finish()
}
