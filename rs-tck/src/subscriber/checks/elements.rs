//! Asking for elements, and taking them however they come.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{BATCHED, PLAIN, STYLES, THREADED, pairs};
use crate::{
    Rule::*,
    Verdict,
    harness::{Check, Played, Stage, Wave},
    oracle::Breach,
    subscriber::{Feeding, Subject},
    supply::{Finale, Style, Supply},
};

pub fn checks(subject: &Arc<dyn Subject>) -> Vec<Check> {
    let first = Check::script("elements::are_requested", &[Requests], subject, |stage, subject| {
        whole_stream(stage, subject, PLAIN, 1)
    });
    vec![
        first.in_wave(Wave::First),
        Check::script(
            "elements::one_by_one",
            &[Requests, SignalsReturn],
            subject,
            |stage, subject| streams(stage, subject, &[PLAIN, THREADED]),
        ),
        Check::script(
            "elements::in_batches",
            &[Batches, ExactlyOnce],
            subject,
            |stage, subject| streams(stage, subject, &STYLES[2..]),
        ),
        Check::script("elements::after_pauses", &[Requests, DeliveryInRequest], subject, pauses),
        Check::script("elements::in_a_long_run", &[Requests], subject, |stage, subject| {
            [PLAIN, BATCHED]
                .iter()
                .try_for_each(|&style| whole_stream(stage, subject, style, 70_000))
        }),
        Check::script("elements::from_one_subscription", &[OneSubscription], subject, second_offer),
        promptness(subject),
    ]
}

fn whole_stream(stage: &Stage, subject: &dyn Subject, style: Style, length: u64) -> Played {
    let feeding = Feeding::start(stage, subject, style, length)?;
    feeding.end_with(Finale::Complete)?;
    feeding.expect_outcome()?;
    feeding.finish()
}

fn streams(stage: &Stage, subject: &dyn Subject, styles: &[Style]) -> Played {
    let cases = pairs(styles, &[2, 5, 16, 33, 257, 2_500]);
    cases.into_iter().try_for_each(|(style, length)| whole_stream(stage, subject, style, length))
}

/// Demand is left waiting, and then met in part, so that batches are shorter than requests.
fn pauses(stage: &Stage, subject: &dyn Subject) -> Played {
    for style in STYLES {
        let feeding = Feeding::start(stage, subject, style, 0)?;
        for length in (1..40).map(|n| n * (n + 1) / 2) {
            feeding.until_it_wants_more()?;
            feeding.feed_to(length)?;
        }
        feeding.end_with(Finale::Complete)?;
        feeding.expect_outcome()?;
        feeding.finish()?;
    }
    Ok(())
}

fn second_offer(stage: &Stage, subject: &dyn Subject) -> Played {
    let mut offered = false;
    for (length, waits) in [(0, false), (0, true), (1, true), (40, true)] {
        let feeding = Feeding::start(stage, subject, PLAIN, length)?;
        if waits {
            feeding.until_it_wants_more()?;
        }
        let active = !feeding.oracle().cancelled;
        if let Some(mut subscriber) = active.then(|| feeding.supply.lend()).flatten() {
            offered = true;
            stage.scene.put_at_stake(OneSubscription);
            let offers = ["second", "third"].map(|name| Supply::new(stage, name, PLAIN).0);
            offers.iter().for_each(|offer| _ = offer.greet(&mut subscriber, || ()));
            feeding.supply.resume(subscriber, false);
            let kept = || Breach::new(OneSubscription, "a further subscription was not cancelled");
            stage.until(|| offers.iter().all(|offer| offer.link.oracle().cancelled), kept)?;
            feeding.feed_to(length + 300)?;
            feeding.end_with(Finale::Complete)?;
            feeding.expect_outcome()?;
        }
        feeding.finish()?;
    }
    if offered { Ok(()) } else { stage.skip("the subscriber cancels at once") }
}

/// Takes the best of several elements, so that a busy machine is not blamed on the subject.
fn promptness(subject: &Arc<dyn Subject>) -> Check {
    let subject = subject.clone();
    Check::new("elements::are_taken_promptly", &[OffloadsWork], move |runner| {
        let subject = subject.clone();
        let best = runner.attempt(move |stage| {
            let (feeding, mut times) = (Feeding::start(stage, &*subject, PLAIN, 0)?, Vec::new());
            while times.len() < 5 && feeding.until_it_wants_more()? {
                let start = Instant::now();
                feeding.feed_to(times.len() as u64 + 1)?;
                times.push(start.elapsed());
            }
            feeding.finish()?;
            times.into_iter().min().map_or_else(|| stage.skip("the subscriber cancels at once"), Ok)
        })?;
        match format!("on_next took {best:.0?}") {
            slow if best > Duration::from_millis(10) => Err(Verdict::Advice(slow + " at best")),
            prompt => Ok(Some(prompt)),
        }
    })
}
