//! Runs the kit on the reference sources, operators and sinks, and prints where each rule stands.
//!
//! `cargo run --release --example conformance [PART OF A NAME]`

mod fixtures;
mod table;

use std::{env, process::ExitCode};

use rs_tck::{Report, Rule, Status};

/// The effort that the chosen rows share.
const FULL_SEARCHES: f64 = 8.0;

fn main() -> ExitCode {
    let filter = env::args().nth(1).unwrap_or_default();
    let mut rows = table::rows();
    let is_whole_name = rows.iter().any(|row| row.name == filter);
    rows.retain(|row| if is_whole_name { row.name == filter } else { row.name.contains(&filter) });

    let mut reports = Vec::new();
    // A few rows are searched in full, and the whole table in less than a minute.
    let depth = (FULL_SEARCHES / rows.len() as f64).min(1.0);
    table::run(&rows, depth, |_, report| {
        let (place, time) = (format!("[{}/{}]", reports.len() + 1, rows.len()), report.elapsed());
        println!("{place:>9} {:>5.2} s  {}", time.as_secs_f64(), report.summary());
        reports.push(report);
    });
    println!();
    match &reports[..] {
        [] => eprintln!("no source, operator or sink has `{filter}` in its name"),
        [report] => report.print(),
        _ => print_together(&reports),
    }
    let conformant = !reports.is_empty() && reports.iter().all(Report::is_conformant);
    if conformant { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn print_together(reports: &[Report]) {
    for &rule in Rule::SPEC {
        println!("  {rule:<5} {:<14} {}", standing(reports, rule), rule.asks());
    }
    let failed: Vec<_> = reports.iter().filter(|report| !report.is_conformant()).collect();
    failed.iter().for_each(|report| println!("\n{}", report.findings()));
    println!("\n{} of {} are conformant", reports.len() - failed.len(), reports.len());
}

/// The worst that any report says of a rule that it checked.
fn standing(reports: &[Report], rule: Rule) -> String {
    let statuses = || reports.iter().map(|report| report.status(rule));
    let count = |wanted| statuses().filter(|status| *status == wanted).count();
    match (count(Status::Broken), count(Status::Passed)) {
        (0, 0) => statuses()
            .find(|status| !matches!(status, Status::NotChecked(_)))
            .map_or("not checked".to_owned(), |status| status.to_string()),
        (0, passed) => format!("passed by {passed}"),
        (broken, _) => format!("BROKEN by {broken}"),
    }
}
