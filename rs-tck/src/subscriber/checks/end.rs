//! The three ways in which a stream ends, and what its owner learns of each.

use std::{
    sync::Arc,
    task::{Context, Waker},
};

use rs_api::{Error, ErrorKind};

use super::{BATCHED, PLAIN, STYLES, pairs};
use crate::{
    Rule::*,
    harness::{Check, Harness, ScriptResult},
    oracle::Breach,
    subscriber::{Subject, SubscriberDriver},
    upstream::{Style, Terminal},
};

pub fn checks(subject: &Arc<dyn Subject>) -> Vec<Check> {
    let completion = &[UnrequestedCompletion, NoCallFromEnd, EndWithDemandLeft, EndInRequest];
    vec![
        Check::script("ending::in_completion", completion, subject, |harness, subject| {
            every_way(harness, subject, Terminal::Complete).map(drop)
        }),
        Check::script(
            "ending::in_failure",
            &[UnrequestedFailure, NoCallFromEnd],
            subject,
            |harness, subject| {
                let errors = [
                    Error::abandoned(),
                    Error::from_panic(Box::new("upstream")),
                    Error::with_kind(ErrorKind::Cancelled, "a stream further up was cancelled"),
                ];
                let mut terminals =
                    [Terminal::failure()].into_iter().chain(errors.map(Terminal::Fail));
                terminals.try_for_each(|terminal| every_way(harness, subject, terminal).map(drop))
            },
        ),
        Check::script("ending::stops_its_requests", &[EndCancels], subject, no_requests_afterwards),
    ]
}

pub fn owners_checks(subject: &Arc<dyn Subject>, counted: bool) -> Vec<Check> {
    let releases = Check::script("ending::releases_elements", &[ExactlyOnce], subject, no_leak);
    vec![
        Check::script("ending::in_a_silent_drop", &[NoSilentDrop], subject, silent_drop),
        Check::script("elements::in_a_batch_with_no_lock", &[Batches], subject, no_lock_in_batch),
        releases.requiring(counted, "it needs the kit's elements; see `counting`"),
    ]
}

/// Ends streams before any request, in mid-flow and inside a request. True if the owner can tell.
fn every_way(harness: &Harness, subject: &dyn Subject, terminal: Terminal) -> ScriptResult<bool> {
    let late = STYLES.map(|style| Style { late_end: true, ..style });
    let mut told = true;
    for (style, length) in pairs(&[STYLES, late].concat(), &[0, 1, 3, 16, 70]) {
        let (driver, subscriber) = SubscriberDriver::prepare(harness, subject, style)?;
        driver.upstream.extend_to(length);
        driver.upstream.end_with(terminal.clone());
        driver.upstream.subscribe(subscriber);
        driver.end_with(terminal.clone())?;
        told &= driver.expect_outcome()?;
        driver.finish()?;
    }
    Ok(told)
}

fn silent_drop(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    let (driver, subscriber) = SubscriberDriver::prepare(harness, subject, PLAIN)?;
    driver.upstream.conclude(subscriber, Terminal::Drop, false);
    let told = driver.expect_outcome()?;
    driver.finish()?;
    every_way(harness, subject, Terminal::Drop)?;
    if told { Ok(()) } else { harness.skip(NO_OUTCOME) }
}

const NO_OUTCOME: &str = "it needs to know what the owner saw; see `Owner::outcome`";

/// A request may race with the end, so only a late request in three streams of three fails.
fn no_requests_afterwards(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    const TIMES: u32 = 3;
    for (length, terminal) in pairs(&[0, 2], &[Terminal::Complete, Terminal::failure()]) {
        for time in 1..=TIMES {
            let driver = SubscriberDriver::start(harness, subject, PLAIN, length)?;
            driver.until_it_wants_more()?;
            harness.quiet()?;
            driver.end_with(terminal.clone())?;
            let stuck = || Breach::new(EndCancels, "`ask_for_more` did not return after the end");
            harness.wait_for(driver.owner.ask_for_more(), stuck)?;
            (0..3).try_for_each(|_| harness.quiet())?;
            let oracle = driver.oracle();
            let requested = oracle.requests_after_end > 0 && !oracle.cancelled_before_end;
            if requested && time == TIMES {
                let breach = Breach::new(EndCancels, "it requested after the end");
                return harness.fail(&format!("and so in {TIMES} streams of {TIMES}"), breach);
            }
            driver.finish()?;
            if !requested {
                break;
            }
        }
    }
    Ok(())
}

fn no_leak(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    for (style, terminal) in
        pairs(&STYLES, &[Terminal::Complete, Terminal::failure(), Terminal::Drop])
    {
        let driver = SubscriberDriver::start(harness, subject, style, 70)?;
        driver.end_with(terminal)?;
        let SubscriberDriver { upstream, owner, leaks, .. } = driver;
        upstream.drop_owner(owner);
        let alive = leaks.clone();
        let leak = move || {
            let message =
                format!("{} elements outlived the subscriber and its owner", alive.alive());
            Breach::new(ExactlyOnce, message)
        };
        harness.until(|| leaks.alive() == 0, leak)?;
        harness.end_round()?;
    }
    Ok(())
}

/// The owner's hooks take whatever lock it shares with the subscriber.
fn no_lock_in_batch(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    for length in [0, 5] {
        let driver = SubscriberDriver::start(harness, subject, BATCHED, length)?;
        if driver.until_it_wants_more()? {
            let owner = driver.owner.clone();
            driver.upstream.extend_with_concurrent_call(length + 1, move || {
                let mut context = Context::from_waker(Waker::noop());
                _ = owner.outcome().as_mut().poll(&mut context);
                _ = owner.ask_for_more().as_mut().poll(&mut context);
            });
        }
        driver.finish()?;
    }
    Ok(())
}
