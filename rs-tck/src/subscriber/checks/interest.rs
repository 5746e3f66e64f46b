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
    harness::{Check, Played, Stage, Wave},
    subscriber::{Feeding, Subject},
    supply::{Finale, Style},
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
            stragglers,
        ),
        while_idle(subject),
        race(subject).in_wave(Wave::Alone),
    ]
}

fn leave(feeding: &Feeding<'_>) -> Played {
    if feeding.lose_interest()? { Ok(()) } else { feeding.stage.skip(NO_HOOK) }
}

fn in_mid_stream(stage: &Stage, subject: &dyn Subject) -> Played {
    for (style, length) in pairs(&STYLES, &[0, 1, 16, 70]) {
        let feeding = Feeding::start(stage, subject, style, length)?;
        leave(&feeding)?;
        feeding.expect_cancel()?;
        feeding.finish()?;
    }
    in_mid_batch(stage, subject)
}

fn in_mid_batch(stage: &Stage, subject: &dyn Subject) -> Played {
    let feeding = Feeding::start(stage, subject, BATCHED, 0)?;
    if feeding.until_it_wants_more()? {
        let (owner, (sender, answer)) = (feeding.owner.clone(), mpsc::channel());
        stage.scene.remark("the kit calls `lose_interest` during the next batch");
        feeding.supply.extend_and_meddle(3, move || {
            _ = sender
                .send(owner.lose_interest().as_mut().poll(&mut Context::from_waker(Waker::noop())));
        });
        if answer.try_recv() == Ok(Poll::Ready(Hook::Done)) {
            feeding.expect_cancel()?;
        }
    }
    feeding.finish()
}

fn before_the_start(stage: &Stage, subject: &dyn Subject) -> Played {
    let (feeding, subscriber) = Feeding::prepare(stage, subject, PLAIN)?;
    leave(&feeding)?;
    feeding.supply.serve(subscriber);
    feeding.expect_cancel()?;
    feeding.finish()
}

/// With no hook, this works on a subscriber that leaves by itself.
fn stragglers(stage: &Stage, subject: &dyn Subject) -> Played {
    let styles = STYLES.map(|style| Style { lingers: true, ..style });
    let finales = [Finale::Complete, Finale::failure(), Finale::Vanish];
    for ((style, finale), length) in pairs(&pairs(&styles, &finales), &[0, 5]) {
        let (feeding, subscriber) = Feeding::prepare(stage, subject, style)?;
        feeding.supply.after_a_cancel(finale);
        feeding.supply.serve(subscriber);
        feeding.feed_to(length)?;
        if feeding.until_it_wants_more()? && feeding.lose_interest()? {
            feeding.expect_cancel()?;
        }
        feeding.feed_to(2_500)?;
        if !feeding.oracle().cancelled {
            return stage.skip(NO_HOOK);
        }
        feeding.finish()?;
    }
    Ok(())
}

/// 2.6 does not say how soon, so this only advises.
fn while_idle(subject: &Arc<dyn Subject>) -> Check {
    let subject = subject.clone();
    Check::new("ending::interest_lost_while_idle", &[CancelsWhenDone], move |runner| {
        let subject = subject.clone();
        let prompt = runner.attempt(move |stage| {
            let feeding = Feeding::start(stage, &*subject, PLAIN, 0)?;
            feeding.until_it_wants_more()?;
            leave(&feeding)?;
            (0..10).take_while(|_| !feeding.oracle().cancelled).try_for_each(|_| stage.quiet())?;
            let prompt = feeding.oracle().cancelled;
            feeding.expect_cancel()?;
            feeding.finish().map(|()| prompt)
        })?;
        let advice =
            "it seems to cancel only when an element comes, so an idle publisher is never released";
        if prompt { Ok(None) } else { Err(Verdict::Advice(advice.to_owned())) }
    })
}

/// The owner leaves just as the subscription arrives on another thread.
fn race(subject: &Arc<dyn Subject>) -> Check {
    let subject = subject.clone();
    let round = move |stage: &Stage, _| race_once(stage, &*subject);
    let name = "ending::interest_lost_in_a_race_with_the_start";
    Check::new(name, &[CancelsWhenDone], move |runner| {
        runner.repeat(30_000, round.clone()).map(|()| None)
    })
}

fn race_once(stage: &Stage, subject: &dyn Subject) -> Played {
    let (feeding, subscriber) = Feeding::prepare(stage, subject, PLAIN)?;
    let (supply, owner) = (feeding.supply.clone(), feeding.owner.clone());
    let racing = async {
        let leaving = owner.lose_interest();
        stage
            .scene
            .elsewhere(stage.handle(), move |cue| supply.serve_after(subscriber, || cue.give()));
        leaving.await
    };
    if !feeding.leaving(racing)? {
        return stage.skip(NO_HOOK);
    }
    feeding.expect_cancel()?;
    feeding.finish()
}
