//! The three ways in which a stream ends, and what its owner learns of each.

use std::{
    sync::Arc,
    task::{Context, Waker},
};

use rs_api::{Error, ErrorKind};

use super::{BATCHED, PLAIN, STYLES, pairs};
use crate::{
    Rule::*,
    harness::{Check, Played, Stage},
    oracle::Breach,
    subscriber::{Feeding, Subject},
    supply::{Finale, Style},
};

pub fn checks(subject: &Arc<dyn Subject>) -> Vec<Check> {
    let completion = &[UnrequestedCompletion, NoCallFromEnd, EndWithDemandLeft, EndInRequest];
    vec![
        Check::script("ending::in_completion", completion, subject, |stage, subject| {
            every_way(stage, subject, Finale::Complete).map(drop)
        }),
        Check::script(
            "ending::in_failure",
            &[UnrequestedFailure, NoCallFromEnd],
            subject,
            |stage, subject| {
                let errors = [
                    Error::abandoned(),
                    Error::from_panic(Box::new("upstream")),
                    Error::with_kind(ErrorKind::Cancelled, "a stream further up was cancelled"),
                ];
                let mut finales = [Finale::failure()].into_iter().chain(errors.map(Finale::Fail));
                finales.try_for_each(|finale| every_way(stage, subject, finale).map(drop))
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
fn every_way(stage: &Stage, subject: &dyn Subject, finale: Finale) -> Played<bool> {
    let late = STYLES.map(|style| Style { late_end: true, ..style });
    let mut told = true;
    for (style, length) in pairs(&[STYLES, late].concat(), &[0, 1, 3, 16, 70]) {
        let (feeding, subscriber) = Feeding::prepare(stage, subject, style)?;
        feeding.supply.extend_to(length);
        feeding.supply.end_with(finale.clone());
        feeding.supply.serve(subscriber);
        feeding.end_with(finale.clone())?;
        told &= feeding.expect_outcome()?;
        feeding.finish()?;
    }
    Ok(told)
}

fn silent_drop(stage: &Stage, subject: &dyn Subject) -> Played {
    let (feeding, subscriber) = Feeding::prepare(stage, subject, PLAIN)?;
    feeding.supply.conclude(subscriber, Finale::Vanish, false);
    let told = feeding.expect_outcome()?;
    feeding.finish()?;
    every_way(stage, subject, Finale::Vanish)?;
    if told { Ok(()) } else { stage.skip(NO_OUTCOME) }
}

const NO_OUTCOME: &str = "it needs to know what the owner saw; see `Owner::outcome`";

/// One request may be under way when the end comes. One in each of three calm streams is a habit.
fn no_requests_afterwards(stage: &Stage, subject: &dyn Subject) -> Played {
    const TIMES: u32 = 3;
    for (length, finale) in pairs(&[0, 2], &[Finale::Complete, Finale::failure()]) {
        for time in 1..=TIMES {
            let feeding = Feeding::start(stage, subject, PLAIN, length)?;
            feeding.until_it_wants_more()?;
            stage.quiet()?;
            feeding.end_with(finale.clone())?;
            let stuck = || Breach::new(EndCancels, "`ask_for_more` did not return after the end");
            stage.wait_for(feeding.owner.ask_for_more(), stuck)?;
            (0..3).try_for_each(|_| stage.quiet())?;
            let oracle = feeding.oracle();
            let requested = oracle.requests_after_end > 0 && !oracle.cancelled_before_end;
            if requested && time == TIMES {
                let breach = Breach::new(EndCancels, "it requested after the end");
                return stage.fail(&format!("and so in {TIMES} streams of {TIMES}"), breach);
            }
            feeding.finish()?;
            if !requested {
                break;
            }
        }
    }
    Ok(())
}

fn no_leak(stage: &Stage, subject: &dyn Subject) -> Played {
    for (style, finale) in pairs(&STYLES, &[Finale::Complete, Finale::failure(), Finale::Vanish]) {
        let feeding = Feeding::start(stage, subject, style, 70)?;
        feeding.end_with(finale)?;
        let Feeding { supply, owner, census, .. } = feeding;
        supply.drop_owner(owner);
        let alive = census.clone();
        let leak = move || {
            let message =
                format!("{} elements outlived the subscriber and its owner", alive.alive());
            Breach::new(ExactlyOnce, message)
        };
        stage.until(|| census.alive() == 0, leak)?;
        stage.end_round()?;
    }
    Ok(())
}

/// The owner's hooks take whatever lock it shares with the subscriber.
fn no_lock_in_batch(stage: &Stage, subject: &dyn Subject) -> Played {
    for length in [0, 5] {
        let feeding = Feeding::start(stage, subject, BATCHED, length)?;
        if feeding.until_it_wants_more()? {
            let owner = feeding.owner.clone();
            feeding.supply.extend_and_meddle(length + 1, move || {
                let mut context = Context::from_waker(Waker::noop());
                _ = owner.outcome().as_mut().poll(&mut context);
                _ = owner.ask_for_more().as_mut().poll(&mut context);
            });
        }
        feeding.finish()?;
    }
    Ok(())
}
