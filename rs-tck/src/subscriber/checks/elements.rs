//! Asking for elements, and taking them however they come.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{BATCHED, PLAIN, STYLES, THREADED, pairs};
use crate::{
    Rule::*,
    Verdict,
    harness::{Check, Harness, Phase, ScriptResult},
    oracle::Breach,
    subscriber::{Subject, SubscriberDriver},
    upstream::{Style, Terminal, Upstream},
};

pub fn checks(subject: &Arc<dyn Subject>) -> Vec<Check> {
    let first =
        Check::script("elements::are_requested", &[Requests], subject, |harness, subject| {
            whole_stream(harness, subject, PLAIN, 1)
        });
    vec![
        first.in_phase(Phase::First),
        Check::script(
            "elements::one_by_one",
            &[Requests, SignalsReturn],
            subject,
            |harness, subject| streams(harness, subject, &[PLAIN, THREADED]),
        ),
        Check::script(
            "elements::in_batches",
            &[Batches, ExactlyOnce],
            subject,
            |harness, subject| streams(harness, subject, &STYLES[2..]),
        ),
        Check::script("elements::after_pauses", &[Requests, DeliveryInRequest], subject, pauses),
        Check::script("elements::in_a_long_run", &[Requests], subject, |harness, subject| {
            [PLAIN, BATCHED]
                .iter()
                .try_for_each(|&style| whole_stream(harness, subject, style, 70_000))
        }),
        Check::script("elements::from_one_subscription", &[OneSubscription], subject, second_offer),
        Check::script(
            "elements::with_a_context",
            &[UnknownContext],
            subject,
            |harness, subject| {
                harness.recorder.implicate(UnknownContext);
                whole_stream(harness, subject, Style { has_context: true, ..PLAIN }, 3)
            },
        ),
        promptness(subject),
    ]
}

fn whole_stream(
    harness: &Harness,
    subject: &dyn Subject,
    style: Style,
    length: u64,
) -> ScriptResult {
    let driver = SubscriberDriver::start(harness, subject, style, length)?;
    driver.end_with(Terminal::Complete)?;
    driver.expect_outcome()?;
    driver.finish()
}

fn streams(harness: &Harness, subject: &dyn Subject, styles: &[Style]) -> ScriptResult {
    let cases = pairs(styles, &[2, 5, 16, 33, 257, 2_500]);
    cases.into_iter().try_for_each(|(style, length)| whole_stream(harness, subject, style, length))
}

/// Demand is left waiting, and then met in part, so that batches are shorter than requests.
fn pauses(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    for style in STYLES {
        let driver = SubscriberDriver::start(harness, subject, style, 0)?;
        for length in (1..40).map(|n| n * (n + 1) / 2) {
            driver.until_it_wants_more()?;
            driver.feed_to(length)?;
        }
        driver.end_with(Terminal::Complete)?;
        driver.expect_outcome()?;
        driver.finish()?;
    }
    Ok(())
}

fn second_offer(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    let mut offered = false;
    for (length, waits) in [(0, false), (0, true), (1, true), (40, true)] {
        let driver = SubscriberDriver::start(harness, subject, PLAIN, length)?;
        if waits {
            driver.until_it_wants_more()?;
        }
        let active = !driver.oracle().cancelled;
        if let Some(mut subscriber) = active.then(|| driver.upstream.take_subscriber()).flatten() {
            offered = true;
            harness.recorder.implicate(OneSubscription);
            let offers = ["second", "third"].map(|name| Upstream::new(harness, name, PLAIN).0);
            offers.iter().for_each(|offer| _ = offer.call_on_subscribe(&mut subscriber, || ()));
            driver.upstream.resume(subscriber, false);
            let kept = || Breach::new(OneSubscription, "a further subscription was not cancelled");
            harness.until(|| offers.iter().all(|offer| offer.log.oracle().cancelled), kept)?;
            driver.feed_to(length + 300)?;
            driver.end_with(Terminal::Complete)?;
            driver.expect_outcome()?;
        }
        driver.finish()?;
    }
    if offered { Ok(()) } else { harness.skip("the subscriber cancels at once") }
}

/// Takes the best of several elements, so that a busy machine is not blamed on the subject.
fn promptness(subject: &Arc<dyn Subject>) -> Check {
    let subject = subject.clone();
    Check::new("elements::are_taken_promptly", &[OffloadsWork], move |runner| {
        let subject = subject.clone();
        let best = runner.attempt(move |harness| {
            let (driver, mut times) =
                (SubscriberDriver::start(harness, &*subject, PLAIN, 0)?, Vec::new());
            while times.len() < 5 && driver.until_it_wants_more()? {
                let start = Instant::now();
                driver.feed_to(times.len() as u64 + 1)?;
                times.push(start.elapsed());
            }
            driver.finish()?;
            times
                .into_iter()
                .min()
                .map_or_else(|| harness.skip("the subscriber cancels at once"), Ok)
        })?;
        match format!("on_next took {best:.0?}") {
            slow if best > Duration::from_millis(10) => Err(Verdict::Advice(slow + " at best")),
            prompt => Ok(Some(prompt)),
        }
    })
}
