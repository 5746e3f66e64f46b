//! Random schedules.

use proptest::{collection::vec, prelude::*, sample::select};

use super::prelude::*;
use crate::{
    Action, Moment, Step,
    harness::search,
    publisher::{Profile, run_case},
};

pub fn checks(builder: &Builder) -> Vec<Check> {
    let subject = builder.0.clone();
    let rules = &[WithinDemand, DemandAddsUp, LargeDemand, CancelReleases];
    let check = Check::new("generated::schedules", rules, move |runner| {
        let (schedules, subject) = (schedule(subject.profile()), subject.clone());
        search(runner, schedules, Case::snippet, move |harness, case| {
            run_case(harness, &*subject, case)
        })
    });
    vec![check.in_phase(Phase::Search)]
}

fn schedule(profile: &Profile) -> impl Strategy<Value = Case> + use<> {
    let mut shapes = vec![StopReading];
    shapes.extend(profile.can_fail.then_some(Failing));
    if profile.is_processor {
        shapes.extend([OutputFirst, ThreadedInput, BatchedInput, LateEnd]);
    }
    let shapes = proptest::sample::subsequence(shapes.clone(), 0..=shapes.len());
    let (profile, endless) = (profile.clone(), profile.is_endless());
    let length = prop_oneof![3 => 0..12u64, 2 => size()].prop_map(move |n| profile.nearest(n));
    (vec(step(endless), 0..10), length, shapes)
        .prop_map(|(steps, length, shapes)| Case::new(length, shapes).with(steps))
}

fn step(endless: bool) -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => action(endless).prop_map(Do),
        4 => Just(Settle),
        6 => (moment(), action(endless)).prop_map(|(moment, action)| Inside(moment, action)),
        1 => (2..40u64, 1..4u64).prop_map(|(times, n)| Repeat(times, Request(n))),
        1 => (1..4u64).prop_map(|n| Inside(EveryNext, Request(n))),
        1 => (moment(), action(endless)).prop_map(|(moment, action)| Beside(moment, action)),
    ]
}

fn moment() -> impl Strategy<Value = Moment> {
    prop_oneof![2 => Just(Subscribe), 3 => (1..8u64).prop_map(Next), 1 => size().prop_map(Next)]
}

fn action(endless: bool) -> impl Strategy<Value = Action> {
    let mut stops = vec![Cancel, CancelWith, Request(0), Panic];
    // An endless stream could not be stopped without the handle.
    stops.extend((!endless).then_some(DropHandle));
    let edges: Vec<_> = around_powers([16, 31, 32, 63]).chain([MAX - 1, MAX]).collect();
    prop_oneof![
        8 => (1..6u64).prop_map(Request),
        4 => size().prop_map(Request),
        2 => select(edges).prop_map(Request),
        2 => select(stops),
    ]
}

/// A size at the edge of a likely buffer.
fn size() -> impl Strategy<Value = u64> {
    select(likely_sizes().collect::<Vec<_>>())
}
