//! Runs the kit on the gallery.
//!
//! `GALLERY_RUNS=n` is the full trial: each specimen `n` times, with the kit's default settings.
//! `GALLERY_ONLY` keeps the specimens whose names contain it, or the `racy` ones. The short form
//! waits less for faults that always show. It searches longer for those that need luck, of which
//! there is less while other tests have the cores.

use std::{
    collections::BTreeSet,
    env, iter,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
};

use rs_api::{BoxPublisher, Error};
use rs_tck::{
    ByNext, Element, Elements, ProcessorTck, PublisherTck, Report, SinkTck, StreamTck,
    SubscriberTck,
};

use crate::{
    failed_checks,
    gallery::{self, ProcessorSpecimen, PublisherSpecimen, Specimen, SubscriberSpecimen, polled},
    named,
};

/// How many specimens are tried side by side, unless they race. Much of their time goes on waiting.
const THREADS: usize = 8;

/// The depths at which the short form looks for a race, until it finds it.
const DEEPENING: [f64; 6] = [1.0, 2.0, 4.0, 8.0, 16.0, 200.0];

/// Races need both cores, so the trials take turns.
fn lock_cores() -> MutexGuard<'static, ()> {
    static CORES: Mutex<()> = Mutex::new(());
    CORES.lock().unwrap_or_else(PoisonError::into_inner)
}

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

type Wrapper<T> = Specimen<Arc<dyn Fn(T) -> T + Send + Sync>>;
type Channel = Specimen<Arc<dyn Fn() -> (polled::Sender, polled::Receiver) + Send + Sync>>;

fn adaptor_report(specimen: &Wrapper<polled::BoxStream>, depth: f64, time_scale: f64) -> Report {
    let make = specimen.make.clone();
    let tck = StreamTck::adaptor(move |input| make(Box::pin(input))).identity().fused();
    tck.name(specimen.name).depth(depth).time_scale(time_scale).run()
}

fn channel_report(specimen: &Channel, depth: f64, time_scale: f64) -> Report {
    let make = specimen.make.clone();
    let channel = move || {
        let (sender, receiver) = make();
        (sender, ByNext::new(receiver, async |it| it.recv().await))
    };
    let tck = StreamTck::channel(channel, async |sender, element| sender.send(element).await);
    tck.identity().name(specimen.name).depth(depth).time_scale(time_scale).run()
}

fn sink_report(specimen: &Wrapper<polled::BoxSink>, depth: f64, time_scale: f64) -> Report {
    let make = specimen.make.clone();
    let tck = SinkTck::adaptor(move |inner| make(Box::pin(inner)), |element| element).identity();
    tck.name(specimen.name).depth(depth).time_scale(time_scale).run()
}

fn try_one<F>(specimen: &Specimen<F>, run_suite: RunSuite<F>) -> Report {
    match specimen {
        _ if env::var_os("GALLERY_RUNS").is_some() => run_suite(specimen, 1.0, 1.0),
        Specimen { rules: [], .. } => run_suite(specimen, 0.1, 1.0),
        Specimen { racy: true, .. } => deepening(|depth| run_suite(specimen, depth, 0.5)),
        _ => run_suite(specimen, 1.0, 0.5),
    }
}

fn deepening(search: impl Fn(f64) -> Report) -> Report {
    let [shallow @ .., deepest] = DEEPENING;
    let found = shallow.into_iter().map(&search).find(|report| !report.is_conformant());
    found.unwrap_or_else(|| search(deepest))
}

/// Panics unless every verdict is right. Returns the reports.
fn try_all<F: Sync>(specimens: Vec<Specimen<F>>, run_suite: RunSuite<F>) -> Vec<Report> {
    let _cores = lock_cores();
    let runs = env::var("GALLERY_RUNS").map_or(1, |runs| runs.parse().unwrap());
    let only = env::var("GALLERY_ONLY").unwrap_or_default();
    let chosen = specimens.iter().filter(|it| it.name.contains(&only) || only == "racy" && it.racy);
    let (alone, together): (Vec<_>, Vec<_>) =
        chosen.flat_map(|specimen| vec![specimen; runs]).partition(|specimen| specimen.racy);

    let mut trials = side_by_side(THREADS, together, run_suite);
    trials.extend(side_by_side(1, alone, run_suite));
    let wrong = trials.iter().filter(|(specimen, report)| !is_right(specimen, report));
    let describe = |(it, report): &(&Specimen<F>, Report)| {
        format!("expected {:?}: {}", it.rules, report.findings())
    };
    let wrong: Vec<_> = wrong.map(describe).collect();
    println!("{} of {} verdicts are right", trials.len() - wrong.len(), trials.len());
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    trials.into_iter().map(|(_, report)| report).collect()
}

fn side_by_side<F: Sync>(
    threads: usize,
    specimens: Vec<&Specimen<F>>,
    run_suite: RunSuite<F>,
) -> Vec<(&Specimen<F>, Report)> {
    let queue = Mutex::new(specimens.into_iter());
    let next = || queue.lock().unwrap().next();
    let work =
        || -> Vec<_> { iter::from_fn(next).map(|it| (it, try_one(it, run_suite))).collect() };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

fn is_right<F>(specimen: &Specimen<F>, report: &Report) -> bool {
    match specimen.rules {
        [] => report.is_conformant(),
        rules => report.broken_rules().iter().any(|rule| rules.contains(&rule.number())),
    }
}

/// A check that nothing fails may be one that cannot fail.
fn assert_each_check_caught_one(reports: &[Report], counts: impl Fn(&str) -> bool) {
    let failed: BTreeSet<_> = reports.iter().flat_map(failed_checks).collect();
    let all = reports.iter().flat_map(Report::checks).map(|check| check.name);
    let idle: BTreeSet<_> = all.filter(|name| counts(name) && !failed.contains(name)).collect();
    assert!(idle.is_empty() || env::var_os("GALLERY_ONLY").is_some(), "nothing failed {idle:?}");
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
    let _cores = lock_cores();
    for (check, specimen) in [
        ("race::many_requests", "demand_added_without_atomicity"),
        ("race::request_against_delivery", "loop_exit_loses_request"),
        ("race::request_against_subscribe", "two_threads_enter_the_loop"),
        ("race::cancel_against_delivery", "cancel_misses_leaving_loop"),
        ("race::to_the_end", "two_cancels_at_once_panic"),
    ] {
        let specimen = named(gallery::faulty_publishers(), specimen);
        let report = deepening(|depth| finite(&specimen).only(check).depth(depth).run());
        assert_eq!(failed_checks(&report), [check]);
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

#[test]
fn legal_polled_adaptors_pass() {
    try_all(polled::legal_adaptors(), adaptor_report);
}

#[test]
fn legal_polled_channels_pass() {
    try_all(polled::legal_channels(), channel_report);
}

#[test]
fn legal_polled_sinks_pass() {
    try_all(polled::legal_sinks(), sink_report);
}

#[test]
fn faulty_polled_streams_are_caught() {
    let mut reports = try_all(polled::faulty_channels(), channel_report);
    reports.extend(try_all(polled::faulty_adaptors(), adaptor_report));
    // It runs only once the others pass.
    let make = named(polled::faulty_adaptors(), "keeps_its_first_waker").make;
    reports.push(StreamTck::adaptor(move |input| make(Box::pin(input))).only("generated").run());
    assert_each_check_caught_one(&reports, |_| true);
}

#[test]
fn faulty_polled_sinks_are_caught() {
    let reports = try_all(polled::faulty_sinks(), sink_report);
    assert_each_check_caught_one(&reports, |_| true);
}
