//! Puts the gallery before the kit. `GALLERY_RUNS` repeats each trial, and `GALLERY_ONLY` keeps
//! the specimens whose names contain it.

use std::{env, sync::Mutex};

use rs_api::Error;
use rs_tck::{Element, Elements, ProcessorTck, PublisherTck, Report, SubscriberTck};

use crate::gallery::{self, ProcessorSpecimen, PublisherSpecimen, Specimen, SubscriberSpecimen};

/// Races need both cores, so the trials take turns.
static COURT: Mutex<()> = Mutex::new(());

fn publisher_report(specimen: &PublisherSpecimen, time_scale: f64) -> Report {
    let (plain, failing) = (specimen.make.clone(), specimen.make.clone());
    let then_failure = |elements: Elements| elements.map(Ok).chain([Err(Error::new("no more"))]);
    PublisherTck::counting(move |elements| plain(Box::new(elements.map(Ok))))
        .failing_counting(move |elements| failing(Box::new(then_failure(elements))))
        .expecting(Element::new)
        .name(specimen.name)
        .time_scale(time_scale)
        .run()
}

fn subscriber_report(specimen: &SubscriberSpecimen, time_scale: f64) -> Report {
    let make = specimen.make.clone();
    let tck = SubscriberTck::with_owner(move || make(), Element::new).counted(|element| element);
    tck.name(specimen.name).time_scale(time_scale).run()
}

fn processor_report(specimen: &ProcessorSpecimen, time_scale: f64) -> Report {
    let build = specimen.make.build.clone();
    let tck = ProcessorTck::new(move || build(), Element::new).counted(|element| element);
    let tck = if specimen.make.identity { tck.identity() } else { tck };
    tck.name(specimen.name).time_scale(time_scale).run()
}

fn try_all<F: Sync>(specimens: Vec<Specimen<F>>, judge: fn(&Specimen<F>, f64) -> Report) {
    let _turn = COURT.lock().unwrap_or_else(|poison| poison.into_inner());
    let runs = env::var("GALLERY_RUNS").map_or(1, |runs| runs.parse().unwrap());
    let only = env::var("GALLERY_ONLY").unwrap_or_default();
    let mut errors = Vec::new();
    for specimen in specimens
        .iter()
        .filter(|specimen| specimen.name.contains(&only) || (only == "RACY" && specimen.racy))
    {
        for _ in 0..runs {
            let report = judge(
                specimen,
                if specimen.rules.is_empty() || specimen.racy { 1.0 } else { 0.25 },
            );
            let broken: Vec<_> = report.broken_rules().iter().map(|rule| rule.number()).collect();
            let right = match specimen.rules {
                [] => report.is_conformant(),
                rules => rules.iter().any(|rule| broken.contains(rule)),
            };
            let first = report.checks().iter().find(|c| c.verdict.is_failure()).map(|c| c.name);
            println!(
                "{} {:>8.2?} {} {:?} {broken:?} {first:?}",
                if right { "ok   " } else { "WRONG" },
                report.elapsed(),
                specimen.name,
                specimen.rules
            );
            if !right {
                errors.push(format!("expected {:?}:\n{}", specimen.rules, report.findings()));
            }
        }
    }
    assert!(errors.is_empty(), "{}", errors.join("\n\n"));
}

#[test]
fn legal_publishers_pass() {
    try_all(gallery::legal_publishers(), publisher_report);
}

#[test]
fn faulty_publishers_are_caught() {
    try_all(gallery::faulty_publishers(), publisher_report);
}

#[test]
fn legal_subscribers_pass() {
    try_all(gallery::legal_subscribers(), subscriber_report);
}

#[test]
fn faulty_subscribers_are_caught() {
    try_all(gallery::faulty_subscribers(), subscriber_report);
}

#[test]
fn legal_processors_pass() {
    try_all(gallery::legal_processors(), processor_report);
}

#[test]
fn faulty_processors_are_caught() {
    try_all(gallery::faulty_processors(), processor_report);
}
