//! What the programs in `bugs/` share.

mod noise;
mod task;
mod threads;

use std::env;

pub use noise::noise;
use rs_tck::Report;
pub use task::{Task, ready_now};
pub use threads::{hangs, loses_a_race, panics};

/// The `main` of a bug's program. It prints one line for the runner, and the findings on stderr.
///
/// `check` is the call of the kit. `has_fault` looks for the bug without the kit.
pub fn main(check: fn() -> Report, has_fault: fn() -> bool) {
    match env::args().nth(1).as_deref() {
        Some("confirm") => println!("{}", has_fault()),
        _ => print_report(&check()),
    }
}

fn print_report(report: &Report) {
    eprintln!("{}", report.findings());
    let broken: Vec<_> = report.broken_rules().iter().map(|rule| rule.number()).collect();
    if report.is_conformant() {
        println!("conformant");
    } else {
        println!("breaks {}", broken.join(" "));
    }
}
