//! The kit's own tests, in one binary.

mod at_hand;
mod claims;
#[path = "../../../rs-api/samples/count.rs"]
mod count;
mod docs;
mod fixtures;
mod gallery;
mod hanging_drops;
mod inconclusive;
#[path = "../../../rs-api/samples/locked.rs"]
mod locked;
mod named_tests;
mod probes;
mod reports;
mod sharing;
mod silence;
#[path = "../../../rs-api/samples/sum.rs"]
mod sum;
mod trial;

use std::{env, iter, sync::Mutex, thread};

use gallery::Specimen;
use rs_tck::Report;

/// Whether to run the long form of each test that has one.
fn is_full_run() -> bool {
    ["GALLERY_FULL", "GALLERY_RUNS", "GALLERY_ONLY"].iter().any(|it| env::var_os(it).is_some())
}

/// The depth of the searches on a legal subject.
fn depth() -> f64 {
    if is_full_run() { 1.0 } else { 0.02 }
}

/// The time scale for a subject that is sure to time out.
const IMPATIENT: f64 = 0.25;

/// Runs a legal subject again, with a greater time scale, if the machine was too slow for it.
fn patiently(run: impl Fn(f64) -> Report) -> Report {
    let conclusive = [1.0, 4.0].into_iter().map(&run).find(|report| !report.is_inconclusive());
    conclusive.unwrap_or_else(|| run(16.0))
}

/// Calls `f` on each item, on so many threads, and gives the results in any order.
fn side_by_side<T: Send, R: Send>(
    threads: usize,
    items: Vec<T>,
    f: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let queue = Mutex::new(items.into_iter());
    let work = || Vec::from_iter(iter::from_fn(|| queue.lock().unwrap().next()).map(&f));
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

fn named<F>(specimens: Vec<Specimen<F>>, name: &str) -> Specimen<F> {
    let found = specimens.into_iter().find(|specimen| specimen.name == name);
    found.unwrap_or_else(|| panic!("there is no specimen {name}"))
}

fn failed_checks(report: &Report) -> Vec<&'static str> {
    let failed = report.checks().iter().filter(|check| check.verdict.is_failure());
    failed.map(|check| check.name).collect()
}
