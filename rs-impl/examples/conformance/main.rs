//! Runs the kit on the reference sources, operators and sinks, and on one that is faulty.
//!
//! `cargo run --release --example conformance [-- --all | PART OF A NAME]`

mod faulty;
mod fixtures;
mod table;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, env, process::ExitCode};

use rs_tck::{Report, Rule, Status};

fn main() -> ExitCode {
    let (choice, mut rows) = (env::args().nth(1), table::rows());
    match choice.as_deref() {
        None => {
            let all = std::mem::replace(&mut rows, table::representative()).len();
            println!(
                "{} of {all} subjects, searched in full. `--all` runs every one.\n",
                rows.len()
            );
        }
        Some("--all") => {}
        Some(name) if rows.iter().any(|row| row.name == name) => {
            rows.retain(|row| row.name == name)
        }
        Some(part) => rows.retain(|row| row.name.contains(part)),
    }

    let mut reports = Vec::new();
    table::run(&rows, 1.0, |_, report| {
        println!("{:>6.1} s  {}", report.elapsed().as_secs_f64(), report.summary());
        reports.push(report);
    });
    println!();
    match &reports[..] {
        [] => eprintln!(
            "no source, operator or sink has `{}` in its name",
            choice.as_deref().unwrap_or_default()
        ),
        [report] => report.print(),
        _ => print_together(&reports),
    }
    let is_conformant = !reports.is_empty() && reports.iter().all(Report::is_conformant);
    let is_caught = choice.is_some() || faulty::is_caught();
    if is_conformant && is_caught { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn print_together(reports: &[Report]) {
    let failed: Vec<_> = reports.iter().filter(|report| !report.is_conformant()).collect();
    failed.iter().for_each(|report| println!("{}\n", report.findings()));
    println!("{} of {} are conformant. The rules:", reports.len() - failed.len(), reports.len());
    let mut rules = BTreeMap::<_, Vec<_>>::new();
    for &rule in Rule::SPEC {
        rules.entry(standing(reports, rule)).or_default().push(rule.to_string());
    }
    for (standing, rules) in rules {
        for (line, rules) in rules.chunks(16).enumerate() {
            println!("  {:<12} {}", if line == 0 { standing.1 } else { "" }, rules.join(" "));
        }
    }
}

/// The worst that any report says of a rule that it checked, with its rank.
fn standing(reports: &[Report], rule: Rule) -> (u8, &'static str) {
    let standings = reports.iter().map(|report| match report.status(rule) {
        Status::Broken => (0, "BROKEN"),
        Status::Inconclusive(_) => (1, "inconclusive"),
        Status::Passed => (2, "passed"),
        Status::Proved => (3, "proved"),
        Status::Permitted => (4, "permitted"),
        Status::Advice(_) => (5, "advice"),
        _ => (6, "not checked"),
    });
    standings.min().expect("there are reports")
}
