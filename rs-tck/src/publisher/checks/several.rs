//! Clones of one publisher, each with a subscriber (rule 1.11).

use super::prelude::*;
use crate::{
    harness::{Harness, ScriptResult},
    oracle::Scenario,
    publisher::{PublisherDriver, Sharing, Stream, Subject, fitted},
};

type Script = fn(&Harness, &dyn Subject) -> ScriptResult;

pub fn checks(builder: &Builder) -> Vec<Check> {
    let sharing = builder.profile().sharing;
    let scripts: &[(&'static str, Script)] = match sharing {
        _ if builder.profile().is_processor => &[],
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
        let (subject, rules) = (builder.0.clone(), &[SeveralSubscribers, LastCancelShutsDown]);
        let check = Check::new(name, rules, move |runner| {
            let subject = subject.clone();
            runner.attempt(move |harness| script(harness, &*subject)).map(|()| None)
        });
        check.requiring(sharing.is_some(), reason)
    };
    scripts.iter().map(check).collect()
}

/// Subscribes three, none of which has requested yet.
fn three<'a>(
    harness: &'a Harness,
    subject: &dyn Subject,
) -> ScriptResult<[PublisherDriver<'a>; 3]> {
    let case = fitted(subject, &Case::new(300, []));
    let Stream { scenario, mut subscribe_fns, .. } = subject.open(harness, &case, 3)?;
    harness.recorder.implicate(SeveralSubscribers);
    let mut join = |name| {
        PublisherDriver::subscribe(harness, name, scenario, subscribe_fns.remove(0), &case.steps)
    };
    Ok([join("first")?, join("second")?, join("third")?])
}

/// Nobody waits until all have asked, since a multicast may move at the pace of the slowest.
fn all_ask_for_the_rest(harness: &Harness, drivers: &[PublisherDriver<'_>]) -> ScriptResult {
    drivers.iter().try_for_each(|driver| driver.take(&[Do(Request(MAX))]))?;
    drivers.iter().try_for_each(PublisherDriver::finish)?;
    harness.end_round()
}

fn all_get_everything(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    let drivers = three(harness, subject)?;
    for (driver, n) in drivers.iter().zip([5, 1, 3]) {
        driver.take(&[Do(Request(n)), Quiet])?;
    }
    all_ask_for_the_rest(harness, &drivers)
}

fn one_leaves(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    for (leaver, way_out) in [(0, Cancel), (1, Request(0)), (2, Cancel)] {
        let mut drivers = Vec::from(three(harness, subject)?);
        drivers.iter().try_for_each(|driver| driver.take(&[Do(Request(1))]))?;
        drivers.iter().try_for_each(|driver| driver.take(&[Settle]))?;
        let leaver = drivers.remove(leaver);
        // The others have asked for more, so a multicast waits for the leaver alone.
        drivers.iter().try_for_each(|driver| driver.take(&[Do(Request(2))]))?;
        harness.recorder.implicate(LastCancelShutsDown);
        leaver.take(&[Do(way_out), Settle])?;
        drivers.iter().try_for_each(|driver| driver.take(&[Settle]))?;
        all_ask_for_the_rest(harness, &drivers)?;
    }
    Ok(())
}

fn each_at_its_pace(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    let drivers = three(harness, subject)?;
    for n in [2, 7, MAX] {
        drivers.iter().try_for_each(|driver| driver.take(&[Do(Request(n)), Settle]))?;
    }
    all_ask_for_the_rest(harness, &drivers)
}

fn refusal(harness: &Harness, subject: &dyn Subject) -> ScriptResult {
    let case = fitted(subject, &Case::new(10, []));
    let Stream { scenario, mut subscribe_fns, .. } = subject.open(harness, &case, 2)?;
    harness.recorder.implicate(SeveralSubscribers);
    let first = PublisherDriver::subscribe(
        harness,
        "first",
        scenario,
        subscribe_fns.remove(0),
        &case.steps,
    )?;
    let second = PublisherDriver::subscribe(
        harness,
        "second",
        Scenario::fails(Some(0)),
        subscribe_fns.remove(0),
        &[],
    )?;
    second.take(&[Do(Request(1)), Settle, Do(Cancel)])?;
    all_ask_for_the_rest(harness, &[first])
}
