//! Runs the kit on other crates. `docs/ecosystem.md` has the results.
//!
//! `cargo run -p rs-survey [PART OF A NAME]`

mod atomr;
mod bodies;
mod buffered;
mod channels;
mod compression;
mod concurrency;
#[cfg(test)]
mod confirmations;
mod futures_rs;
mod futures_streams;
mod lite;
mod smol_rs;
mod support;
mod tokio_rs;
mod tokio_streams;
mod tokio_utils;

use std::{env, process::ExitCode};

use rs_tck::{Report, Verdict};

/// A subject's name, the rules that it is expected to break, and how to check it.
type Row = (&'static str, &'static [&'static str], fn() -> Report);

const TABLE: &[&[Row]] = &[
    futures_rs::ROWS,
    futures_streams::ROWS,
    lite::ROWS,
    concurrency::ROWS,
    buffered::ROWS,
    tokio_rs::ROWS,
    tokio_streams::ROWS,
    tokio_utils::ROWS,
    smol_rs::ROWS,
    channels::ROWS,
    compression::ROWS,
    bodies::ROWS,
    atomr::ROWS,
];

fn main() -> ExitCode {
    let part = env::args().nth(1).unwrap_or_default();
    let mut rows = TABLE.concat();
    // A whole name picks one subject, even if it is part of another's.
    let is_whole = rows.iter().any(|(name, ..)| *name == part);
    rows.retain(|(name, ..)| if is_whole { *name == part } else { name.contains(&part) });
    if rows.is_empty() {
        eprintln!("no subject has {part:?} in its name");
        return ExitCode::FAILURE;
    }

    let differing = rows.iter().filter(|row| !is_as_expected(row, rows.len() == 1)).count();
    println!("subjects: {}, not as expected: {differing}", rows.len());
    if differing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Checks one subject, and prints its line. A surprise comes with its findings.
fn is_as_expected(&(name, expected, check): &Row, in_full: bool) -> bool {
    let report = check();
    let broken: Vec<_> = report.broken_rules().iter().map(|rule| rule.number()).collect();
    let has_run = !report.checks().iter().any(|it| matches!(it.verdict, Verdict::FixtureFailed(_)))
        && (report.is_conformant() || !broken.is_empty());
    let is_expected = has_run && broken == expected;
    if in_full || !is_expected {
        println!("{}", report.findings());
    }
    let result = if has_run { describe(&broken) } else { report.summary() };
    let line = format!("{name:<48} {:>4.1} s  {result}", report.elapsed().as_secs_f64());
    if is_expected {
        println!("{line}");
    } else {
        println!("{line}  <-- expected: {}", describe(expected));
    }
    is_expected
}

fn describe(broken: &[&str]) -> String {
    if broken.is_empty() { "conformant".into() } else { format!("breaks {}", broken.join(", ")) }
}
