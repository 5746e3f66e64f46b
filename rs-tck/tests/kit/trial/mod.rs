//! Runs the kit on the gallery.
//!
//! | variable | effect |
//! |---|---|
//! | none | tries a sample of the specimens |
//! | `GALLERY_FULL=1` | tries them all, and requires that each check catches one |
//! | `GALLERY_RUNS=n` | tries each `n` times with the kit's default settings and with narrow races |
//! | `GALLERY_ONLY=text` | tries those whose names contain the text, or the `racy`, `legal` or `faulty` ones |
//!
//! A narrow race is found by luck, so a miss is counted and fails no test. In the other forms, a
//! racy specimen sleeps inside its race, and must be caught.

mod polled;

use std::{collections::BTreeSet, env};

use rs_api::{BoxPublisher, Error};
use rs_tck::{
    Action::*,
    Breach, Element, Elements,
    Moment::*,
    ProcessorTck, PublisherTck, Report, Rule,
    Step::{self, *},
    SubscriberTck, Verdict,
};

use crate::{
    IMPATIENT, depth, failed_checks,
    gallery::{self, ProcessorSpecimen, PublisherSpecimen, Specimen, SubscriberSpecimen},
    is_full_run, named, patiently, side_by_side,
};

/// How many specimens are tried side by side. Much of their time goes on waiting.
const THREADS: usize = 8;

/// The depth for a race that must be found. A search ends at its first failure.
const UNTIL_FOUND: f64 = 200.0;

/// The specimens of a plain `cargo test`: each kind of subject, and each way of failing.
const SAMPLE: &[&str] = &[
    "sends_large_lazy_batches",
    "floods_from_a_thread",
    "cancel_waits_for_on_next",
    "leaks_page_on_cancel",
    "notify_wake_up_lost",
    "requests_only_when_asked",
    "cancels_in_drop",
    "leave_races_on_subscribe",
    "recovers_with_a_fallback",
    "cancel_not_passed_up",
];

/// From a specimen, a depth and a time scale.
type RunSuite<F> = fn(&Specimen<F>, f64, f64) -> Report;

fn finite(specimen: &PublisherSpecimen) -> PublisherTck<BoxPublisher<Element>> {
    let (plain, failing) = (specimen.make.clone(), specimen.make.clone());
    let then_failure = |elements: Elements| elements.map(Ok).chain([Err(Error::new("no more"))]);
    PublisherTck::counting(move |elements| plain(Box::new(elements.map(Ok))))
        .failing_counting(move |elements| failing(Box::new(then_failure(elements))))
}

fn endless(specimen: &PublisherSpecimen) -> PublisherTck<BoxPublisher<Element>> {
    let make = specimen.make.clone();
    PublisherTck::new(move |_| make(Box::new((0..).map(Element::new).map(Ok)))).endless()
}

/// A batch with no end shows only in a stream with none, so there are two fixtures.
fn publisher_report(specimen: &PublisherSpecimen, depth: f64, time_scale: f64) -> Report {
    let run = |tck: PublisherTck<_>| {
        tck.expecting(Element::new).name(specimen.name).depth(depth).time_scale(time_scale).run()
    };
    let report = run(finite(specimen));
    if specimen.racy || !report.is_conformant() { report } else { run(endless(specimen)) }
}

fn subscriber_report(specimen: &SubscriberSpecimen, depth: f64, time_scale: f64) -> Report {
    let make = specimen.make.clone();
    let tck = SubscriberTck::with_owner(move || make(), Element::new).counting(|element| element);
    tck.name(specimen.name).depth(depth).time_scale(time_scale).run()
}

fn processor_report(specimen: &ProcessorSpecimen, depth: f64, time_scale: f64) -> Report {
    let build = specimen.make.build.clone();
    let tck = ProcessorTck::new(move || build(), Element::new).counting(|element| element);
    let tck = if specimen.make.identity { tck.identity() } else { tck };
    tck.name(specimen.name).depth(depth).time_scale(time_scale).run()
}

fn try_one<F>(specimen: &Specimen<F>, run_suite: RunSuite<F>) -> Report {
    match specimen {
        Specimen { rules: [], .. } => {
            let depth = if gallery::races_are_narrow() { 1.0 } else { depth().min(0.1) };
            patiently(|scale| run_suite(specimen, depth, scale))
        }
        _ if gallery::races_are_narrow() => run_suite(specimen, 1.0, 1.0),
        Specimen { racy: true, .. } => {
            let report = run_suite(specimen, 1.0, 0.5);
            if report.is_conformant() { run_suite(specimen, UNTIL_FOUND, 0.5) } else { report }
        }
        _ => run_suite(specimen, 1.0, 0.5),
    }
}

fn is_chosen<F>(specimen: &Specimen<F>) -> bool {
    match env::var("GALLERY_ONLY").as_deref() {
        Ok("racy") => specimen.racy,
        Ok("legal") => specimen.rules.is_empty(),
        Ok("faulty") => !specimen.rules.is_empty(),
        Ok(part) => specimen.name.contains(part),
        Err(_) => is_full_run() || [SAMPLE, polled::SAMPLE].concat().contains(&specimen.name),
    }
}

/// Panics if a verdict is wrong. Returns the reports.
fn try_all<F: Sync>(specimens: Vec<Specimen<F>>, run_suite: RunSuite<F>) -> Vec<Report> {
    let runs = env::var("GALLERY_RUNS").map_or(1, |runs| runs.parse().unwrap());
    let chosen = specimens.iter().filter(|it| is_chosen(it)).flat_map(|it| vec![it; runs]);
    // A narrow race needs both cores.
    let is_narrow = |specimen: &Specimen<F>| specimen.racy && gallery::races_are_narrow();
    let (alone, together): (Vec<_>, Vec<_>) = chosen.partition(|it| is_narrow(it));
    let trial = |specimen| (specimen, try_one(specimen, run_suite));
    let mut trials = side_by_side(THREADS, together, trial);
    trials.extend(alone.into_iter().map(trial));

    let not_right = trials.iter().filter(|(specimen, report)| !is_right(specimen, report));
    let (missed, wrong): (Vec<_>, Vec<_>) = not_right.partition(|(specimen, report)| {
        // A busy machine may stop a check before it reaches the fault.
        report.is_conformant() && is_narrow(specimen)
            || report.is_inconclusive() && !specimen.rules.is_empty()
    });
    let right = trials.len() - missed.len() - wrong.len();
    let missed: Vec<_> = missed.iter().map(|(specimen, _)| specimen.name).collect();
    println!("{right} of {} verdicts are right; undecided: {missed:?}", trials.len());
    let describe = |(it, report): &(&Specimen<F>, Report)| {
        format!("expected {:?}: {}", it.rules, report.findings())
    };
    assert!(wrong.is_empty(), "{}", Vec::from_iter(wrong.into_iter().map(describe)).join("\n\n"));
    trials.into_iter().map(|(_, report)| report).collect()
}

fn is_right<F>(specimen: &Specimen<F>, report: &Report) -> bool {
    match specimen.rules {
        [] => report.is_conformant(),
        rules => report.broken_rules().iter().any(|rule| rules.contains(&rule.number())),
    }
}

/// A check that nothing fails may be one that cannot fail.
fn assert_each_check_caught_one(reports: &[Report], counts: impl Fn(&str) -> bool) {
    if !is_full_run() || env::var_os("GALLERY_ONLY").is_some() {
        return;
    }
    let failed: BTreeSet<_> = reports.iter().flat_map(failed_checks).collect();
    let all = reports.iter().flat_map(Report::checks).map(|check| check.name);
    let idle: BTreeSet<_> = all.filter(|name| counts(name) && !failed.contains(name)).collect();
    assert!(idle.is_empty(), "nothing failed {idle:?}");
}

fn names<F>(specimens: Vec<Specimen<F>>) -> Vec<&'static str> {
    specimens.iter().map(|it| it.name).collect()
}

/// The sample has some of each list, and nothing else.
fn assert_sample_covers(sample: &[&str], lists: &[Vec<&str>]) {
    for list in lists {
        assert!(list.iter().any(|name| sample.contains(name)), "none is sampled: {list:?}");
    }
    let all = lists.concat();
    assert!(sample.iter().all(|name| all.contains(name)), "one is no specimen: {sample:?}");
}

#[test]
fn each_list_of_specimens_is_in_the_sample() {
    let lists = [
        names(gallery::legal_publishers()),
        names(gallery::faulty_publishers()),
        names(gallery::legal_subscribers()),
        names(gallery::faulty_subscribers()),
        names(gallery::legal_processors()),
        names(gallery::faulty_processors()),
    ];
    assert_sample_covers(SAMPLE, &lists);
}

#[test]
fn legal_publishers_pass() {
    try_all(gallery::legal_publishers(), publisher_report);
}

#[test]
fn faulty_publishers_are_caught() {
    let reports = try_all(gallery::faulty_publishers(), publisher_report);
    // These have tests of their own: below, in `fixtures` and in `sharing`.
    let apart = ["race::", "generated::", "subscribe::several", "cancel::while_it_waits"];
    assert_each_check_caught_one(&reports, |name| !apart.iter().any(|it| name.starts_with(it)));
}

#[test]
fn each_race_catches_a_specimen_by_itself() {
    let races = vec![
        ("race::many_requests", "demand_added_without_atomicity"),
        ("race::request_against_delivery", "loop_exit_loses_request"),
        ("race::request_against_subscribe", "two_threads_enter_the_loop"),
        ("race::cancel_against_delivery", "cancel_misses_leaving_loop"),
        ("race::to_the_end", "two_cancels_at_once_panic"),
    ];
    side_by_side(THREADS, races, |(check, specimen)| {
        let tck = finite(&named(gallery::faulty_publishers(), specimen)).only(check);
        let report = tck.depth(UNTIL_FOUND).time_scale(IMPATIENT).run();
        assert_eq!(failed_checks(&report), [check]);
    });
}

/// These specimens do not widen their windows.
#[test]
fn a_narrow_window_at_a_point_is_met_every_time() {
    type Run<'a> = Box<dyn FnOnce(&str) -> Report + Send + 'a>;
    let publisher = named(gallery::faulty_publishers(), "request_during_release_panics");
    let subscriber = named(gallery::faulty_subscribers(), "leave_lost_during_a_request");
    let processor = named(gallery::faulty_processors(), "cancel_lost_during_a_refill");
    let (make, build) = (subscriber.make, processor.make.build);
    let runs: Vec<(_, Run<'_>)> = vec![
        ("race::request_at_each_point", Box::new(|only| finite(&publisher).only(only).run())),
        (
            "ending::interest_lost_at_each_point",
            Box::new(|only| {
                SubscriberTck::with_owner(move || make(), Element::new).only(only).run()
            }),
        ),
        (
            "race::cancel_at_each_point",
            Box::new(|only| ProcessorTck::new(move || build(), Element::new).only(only).run()),
        ),
    ];
    side_by_side(THREADS, runs, |(check, run)| {
        let report = run(check);
        assert_eq!(failed_checks(&report), [check], "{report}");
        assert!(report.findings().contains("the kit pauses the subject in"), "{report}");
    });
}

#[test]
fn a_thread_that_the_kits_panic_kills_fails_that_check_alone() {
    let tck = |catches_panics| finite(&gallery::publisher_on_a_shared_thread(catches_panics));
    let report = patiently(|scale| tck(false).depth(depth()).time_scale(scale).run());
    assert_eq!(failed_checks(&report), ["inside_signals::panic"], "{report}");
    assert_eq!(report.broken_rules(), [Rule::SignalsReturn]);
    assert!(report.findings().contains("the kit injected a panic"), "{report}");
    patiently(|scale| tck(true).only("inside_signals").time_scale(scale).run()).assert_conformant();
}

#[test]
fn a_lost_wake_up_is_named_whichever_call_meets_it() {
    let calls = vec![
        ("request_in_on_subscribe_unserved", 3, Inside(Subscribe, Request(2)), Rule::DemandAddsUp),
        ("request_in_on_subscribe_unserved", 0, Inside(Subscribe, Request(2)), Rule::DemandAddsUp),
        ("zero_waits_for_a_request", 3, Do(Request(0)), Rule::DemandAddsUp),
        ("cancel_waits_for_a_request", 3, Do(Cancel), Rule::CancelReleases),
    ];
    side_by_side(THREADS, calls, |(specimen, length, step, rule)| {
        let breach = breach_of(specimen, length, &[step]);
        assert!(breach.message().starts_with("lost wake-up") && breach.rule() == rule, "{breach}");
    });
}

#[test]
fn a_call_that_was_ignored_is_not_taken_for_a_lost_wake_up() {
    let calls = vec![
        ("zero_ignored", vec![Do(Request(0))]),
        ("demand_replaced", vec![Inside(Subscribe, Request(1)); 2]),
        ("keeps_subscriber_after_cancel", vec![Do(Cancel)]),
    ];
    side_by_side(THREADS, calls, |(specimen, steps)| {
        let breach = breach_of(specimen, 9, &steps);
        assert!(!breach.message().contains("wake-up"), "{breach}");
    });
}

fn breach_of(specimen: &str, length: u64, steps: &[Step]) -> Breach {
    let tck = finite(&named(gallery::faulty_publishers(), specimen));
    match tck.time_scale(IMPATIENT).replay(length, steps).checks()[0].verdict.clone() {
        Verdict::Failed(failure) => failure.breach,
        other => panic!("{specimen}: {other:?}"),
    }
}

#[test]
fn legal_subscribers_pass() {
    try_all(gallery::legal_subscribers(), subscriber_report);
}

#[test]
fn faulty_subscribers_are_caught() {
    let reports = try_all(gallery::faulty_subscribers(), subscriber_report);
    assert_each_check_caught_one(&reports, |_| true);
}

#[test]
fn legal_processors_pass() {
    try_all(gallery::legal_processors(), processor_report);
}

#[test]
fn faulty_processors_are_caught() {
    let reports = try_all(gallery::faulty_processors(), processor_report);
    assert_each_check_caught_one(&reports, |name| name.starts_with("through::"));
}
