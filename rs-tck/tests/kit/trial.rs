//! Puts the gallery before the kit.
//!
//! `GALLERY_RUNS` repeats each trial, and `GALLERY_ONLY` keeps the specimens whose names contain
//! it, or the `racy` ones. With `GALLERY_RUNS` set, the kit runs with its default settings. Without it, the trial is
//! the short form: shorter waits for faults that always show, and more rounds for those that need
//! luck, which a machine busy with other tests has less of.

use std::{
    collections::BTreeSet,
    env,
    sync::{Mutex, PoisonError},
    thread,
};

use rs_api::Error;
use rs_tck::{Element, Elements, ProcessorTck, PublisherTck, Report, SubscriberTck};

use crate::{
    failed_checks,
    gallery::{self, ProcessorSpecimen, PublisherSpecimen, Specimen, SubscriberSpecimen},
};

/// Races need both cores, so the trials take turns.
static COURT: Mutex<()> = Mutex::new(());

/// How many faulty specimens are tried side by side. Most of their time goes on waiting.
const BENCHES: usize = 4;

#[derive(Clone, Copy)]
struct Effort {
    depth: f64,
    time_scale: f64,
}

impl Effort {
    fn for_specimen<F>(specimen: &Specimen<F>) -> Self {
        let usual = Self { depth: 1.0, time_scale: 1.0 };
        match specimen {
            _ if env::var_os("GALLERY_RUNS").is_some() => usual,
            Specimen { rules: [], .. } => usual,
            Specimen { racy: true, .. } => Self { depth: 100.0, time_scale: 0.5 },
            _ => Self { time_scale: 0.5, ..usual },
        }
    }
}

/// A batch with no end shows only in a stream with none, so there are two fixtures.
fn publisher_report(specimen: &PublisherSpecimen, effort: Effort) -> Report {
    let run = |tck: PublisherTck<_>| {
        let tck = tck.expecting(Element::new).name(specimen.name);
        tck.depth(effort.depth).time_scale(effort.time_scale).run()
    };
    let [plain, failing, endless] = [(); 3].map(|()| specimen.make.clone());
    let then_failure = |elements: Elements| elements.map(Ok).chain([Err(Error::new("no more"))]);
    let finite = run(PublisherTck::counting(move |elements| plain(Box::new(elements.map(Ok))))
        .failing_counting(move |elements| failing(Box::new(then_failure(elements)))));
    if specimen.racy || !finite.is_conformant() {
        return finite;
    }
    run(PublisherTck::new(move |_| endless(Box::new((0..).map(Element::new).map(Ok)))).endless())
}

fn subscriber_report(specimen: &SubscriberSpecimen, effort: Effort) -> Report {
    let make = specimen.make.clone();
    let tck = SubscriberTck::with_owner(move || make(), Element::new).counted(|element| element);
    tck.name(specimen.name).depth(effort.depth).time_scale(effort.time_scale).run()
}

fn processor_report(specimen: &ProcessorSpecimen, effort: Effort) -> Report {
    let build = specimen.make.build.clone();
    let tck = ProcessorTck::new(move || build(), Element::new).counted(|element| element);
    let tck = if specimen.make.identity { tck.identity() } else { tck };
    tck.name(specimen.name).depth(effort.depth).time_scale(effort.time_scale).run()
}

type Judge<F> = fn(&Specimen<F>, Effort) -> Report;

/// Panics unless every verdict is right. Returns the reports.
fn try_all<F: Sync>(specimens: Vec<Specimen<F>>, judge: Judge<F>) -> Vec<Report> {
    let _turn = COURT.lock().unwrap_or_else(PoisonError::into_inner);
    let runs = env::var("GALLERY_RUNS").map_or(1, |runs| runs.parse().unwrap());
    let only = env::var("GALLERY_ONLY").unwrap_or_default();
    let chosen = specimens
        .iter()
        .filter(|specimen| specimen.name.contains(&only) || only == "racy" && specimen.racy);
    let (alone, together): (Vec<_>, Vec<_>) = chosen
        .flat_map(|specimen| vec![specimen; runs])
        .partition(|specimen| specimen.racy || specimen.rules.is_empty());

    let mut trials = side_by_side(BENCHES, together, judge);
    trials.extend(side_by_side(1, alone, judge));
    let wrong = trials.iter().filter(|(specimen, report)| !is_right(specimen, report));
    let wrong: Vec<_> = wrong
        .map(|(it, report)| format!("expected {:?}: {}", it.rules, report.findings()))
        .collect();
    println!("{} of {} verdicts are right", trials.len() - wrong.len(), trials.len());
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    trials.into_iter().map(|(_, report)| report).collect()
}

fn side_by_side<F: Sync>(
    threads: usize,
    specimens: Vec<&Specimen<F>>,
    judge: Judge<F>,
) -> Vec<(&Specimen<F>, Report)> {
    let queue = Mutex::new(specimens.into_iter());
    let next = || queue.lock().unwrap().next();
    let work = || -> Vec<_> {
        std::iter::from_fn(next).map(|it| (it, judge(it, Effort::for_specimen(it)))).collect()
    };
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
fn assert_each_check_caught_one(reports: &[Report], of_interest: impl Fn(&str) -> bool) {
    let failed: BTreeSet<_> = reports.iter().flat_map(failed_checks).collect();
    let all = reports.iter().flat_map(Report::checks).map(|check| check.name);
    let idle: BTreeSet<_> =
        all.filter(|name| of_interest(name) && !failed.contains(name)).collect();
    assert!(idle.is_empty() || env::var_os("GALLERY_ONLY").is_some(), "nothing failed {idle:?}");
}

#[test]
fn legal_publishers_pass() {
    try_all(gallery::legal_publishers(), publisher_report);
}

#[test]
fn faulty_publishers_are_caught() {
    let reports = try_all(gallery::faulty_publishers(), publisher_report);
    assert_each_check_caught_one(&reports, |_| true);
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
