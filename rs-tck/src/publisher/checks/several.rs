//! Clones of one publisher, each with a subscriber (rule 1.11).

use super::vocabulary::*;
use crate::{
    harness::{Played, Stage},
    oracle::Plot,
    publisher::{Player, Sharing, Stream, Subject, fitted},
};

type Script = fn(&Stage, &dyn Subject) -> Played;

pub fn checks(book: &Book) -> Vec<Check> {
    let sharing = book.profile().sharing;
    let scripts: &[(&'static str, Script)] = match sharing {
        _ if book.profile().is_processor => &[],
        Some(Sharing::FirstOnly) => &[("subscribe::second_is_refused", refusal)],
        Some(Sharing::Unicast) => &[
            ("subscribe::several_get_everything", all_get_everything),
            ("subscribe::several_and_one_leaves", one_leaves),
            ("subscribe::several_each_at_its_pace", each_at_its_pace),
        ],
        _ => &[
            ("subscribe::several_get_everything", all_get_everything),
            ("subscribe::several_and_one_leaves", one_leaves),
        ],
    };
    let reason = "it needs clones to subscribe to; see `unicast`, `multicast` and `first_only`";
    let check = |&(name, script): &(&'static str, Script)| {
        let (subject, rules) = (book.0.clone(), &[SeveralSubscribers, LastCancelShutsDown]);
        let check = Check::new(name, rules, move |runner| {
            let subject = subject.clone();
            runner.attempt(move |stage| script(stage, &*subject)).map(|()| None)
        });
        check.requiring(sharing.is_some(), reason)
    };
    scripts.iter().map(check).collect()
}

/// Subscribes three, none of which has requested yet.
fn three<'a>(stage: &'a Stage, subject: &dyn Subject) -> Played<[Player<'a>; 3]> {
    let case = fitted(subject, &Case::new(300, []));
    let Stream { plot, mut ways_in, .. } = subject.open(stage, &case, 3)?;
    stage.scene.put_at_stake(SeveralSubscribers);
    let mut join = |name| Player::subscribe(stage, name, plot, ways_in.remove(0), &case.steps);
    Ok([join("first")?, join("second")?, join("third")?])
}

/// Nobody waits until all have asked, since a multicast may move at the pace of the slowest.
fn all_ask_for_the_rest(stage: &Stage, players: &[Player<'_>]) -> Played {
    players.iter().try_for_each(|player| player.take(&[Do(Request(MAX))]))?;
    players.iter().try_for_each(Player::finish)?;
    stage.end_round()
}

fn all_get_everything(stage: &Stage, subject: &dyn Subject) -> Played {
    let players = three(stage, subject)?;
    for (player, n) in players.iter().zip([5, 1, 3]) {
        player.take(&[Do(Request(n)), Quiet])?;
    }
    all_ask_for_the_rest(stage, &players)
}

fn one_leaves(stage: &Stage, subject: &dyn Subject) -> Played {
    for (leaver, way_out) in [(0, Cancel), (1, Request(0)), (2, Cancel)] {
        let mut players = Vec::from(three(stage, subject)?);
        players.iter().try_for_each(|player| player.take(&[Do(Request(1))]))?;
        players.iter().try_for_each(|player| player.take(&[Settle]))?;
        let leaver = players.remove(leaver);
        // The others have asked for more, so a multicast waits for the leaver alone.
        players.iter().try_for_each(|player| player.take(&[Do(Request(2))]))?;
        stage.scene.put_at_stake(LastCancelShutsDown);
        leaver.take(&[Do(way_out), Settle])?;
        players.iter().try_for_each(|player| player.take(&[Settle]))?;
        all_ask_for_the_rest(stage, &players)?;
    }
    Ok(())
}

fn each_at_its_pace(stage: &Stage, subject: &dyn Subject) -> Played {
    let players = three(stage, subject)?;
    for n in [2, 7, MAX] {
        players.iter().try_for_each(|player| player.take(&[Do(Request(n)), Settle]))?;
    }
    all_ask_for_the_rest(stage, &players)
}

fn refusal(stage: &Stage, subject: &dyn Subject) -> Played {
    let case = fitted(subject, &Case::new(10, []));
    let Stream { plot, mut ways_in, .. } = subject.open(stage, &case, 2)?;
    stage.scene.put_at_stake(SeveralSubscribers);
    let first = Player::subscribe(stage, "first", plot, ways_in.remove(0), &case.steps)?;
    let second = Player::subscribe(stage, "second", Plot::fails(Some(0)), ways_in.remove(0), &[])?;
    second.take(&[Do(Request(1)), Settle, Do(Cancel)])?;
    all_ask_for_the_rest(stage, &[first])
}
