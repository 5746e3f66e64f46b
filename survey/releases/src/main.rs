//! Runs the kit on the bad and the fixed release of each bug. `README.md` has the layout.
//!
//! `cargo run --manifest-path survey/releases/Cargo.toml [PART OF A NAME]`

mod bugs;
mod release;

use std::{env, io, process::ExitCode};

use bugs::{BUGS, Bug};
use release::{Finding, Release};

/// How the kit did on one bug.
struct Outcome {
    is_caught: bool,
    blames_fix: bool,
    is_confirmed: bool,
}

fn main() -> io::Result<ExitCode> {
    let part = env::args().nth(1).unwrap_or_default();
    let bugs: Vec<_> = BUGS.iter().filter(|(name, ..)| name.contains(&part)).collect();
    if bugs.is_empty() {
        eprintln!("no bug has {part:?} in its name");
        return Ok(ExitCode::FAILURE);
    }

    let outcomes: Vec<_> =
        bugs.iter().map(|bug| judge(bug, bugs.len() == 1)).collect::<io::Result<_>>()?;
    let count = |test: fn(&Outcome) -> bool| outcomes.iter().filter(|it| test(it)).count();
    let confirmed = count(|it| it.is_confirmed);
    println!(
        "bugs: {}, confirmed: {confirmed}, caught: {}, fixed releases blamed: {}",
        bugs.len(),
        count(|it| it.is_caught),
        count(|it| it.blames_fix),
    );
    Ok(if confirmed == bugs.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Runs both releases of one bug, and prints its line.
fn judge(&(name, package, bad, fixed): &Bug, in_full: bool) -> io::Result<Outcome> {
    let run = |version| -> io::Result<_> {
        let release = Release::build(name, package, version)?;
        if in_full {
            println!("== {package} {version}");
        }
        Ok((release.check(in_full)?, release.has_fault()?))
    };
    let ((on_bad, bad_has_fault), (on_fixed, fixed_has_fault)) = (run(bad)?, run(fixed)?);

    // A rule that both releases break says nothing about this bug.
    let is_caught = on_bad.rules().iter().any(|rule| !on_fixed.rules().contains(rule));
    let blames_fix = !matches!(on_fixed, Finding::Conformant);
    let is_confirmed = bad_has_fault && !fixed_has_fault;

    let verdict = if is_caught { "caught" } else { "missed" };
    let (on_bad, on_fixed) = (format!("{bad}: {on_bad}"), format!("{fixed}: {on_fixed}"));
    let warning = if is_confirmed { "" } else { "  <-- not confirmed without the kit" };
    println!("{name:<30} {verdict}  {on_bad:<30} {on_fixed}{warning}");
    Ok(Outcome { is_caught, blames_fix, is_confirmed })
}
