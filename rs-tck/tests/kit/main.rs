//! The kit's own tests, in one binary.

#[path = "../../../rs-api/samples/count.rs"]
mod count;
mod docs;
mod fixtures;
mod gallery;
#[path = "../../../rs-api/samples/locked.rs"]
mod locked;
mod probes;
mod reports;
mod sharing;
#[path = "../../../rs-api/samples/sum.rs"]
mod sum;
mod trial;

use gallery::Specimen;
use rs_tck::Report;

fn named<F>(specimens: Vec<Specimen<F>>, name: &str) -> Specimen<F> {
    let found = specimens.into_iter().find(|specimen| specimen.name == name);
    found.unwrap_or_else(|| panic!("there is no specimen {name}"))
}

fn failed_checks(report: &Report) -> Vec<&'static str> {
    let failed = report.checks().iter().filter(|check| check.verdict.is_failure());
    failed.map(|check| check.name).collect()
}
