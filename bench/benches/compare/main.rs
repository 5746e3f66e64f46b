//! Times `rs-impl` beside other libraries: `cargo bench -p rs-bench -- [--quick] [WORD…]`.
//!
//! It times the cases that have every word in their name. The figures mean something only while
//! nothing else runs on the machine.

mod chart;
mod element;
mod goals;
mod latency;
mod measure;
mod report;
mod rx_java;
mod sides;
mod windowed;
mod work;
mod works;

use std::{env, error::Error, path::Path};

use measure::Effort;

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo passes `--bench` too.
    let (flags, words): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|it| it.starts_with("--"));
    let effort = if flags.iter().any(|it| it == "--quick") { Effort::QUICK } else { Effort::FULL };
    let is_wanted = |name: &str| words.iter().all(|word| name.contains(word));

    let mut results = Vec::new();
    for work in works::all() {
        for case in work.cases().filter(|case| is_wanted(&case.to_string())) {
            results.push(effort.measure(case, &work.sides));
            results.last().inspect(|it| report::print_timings(it));
        }
    }
    let latencies = is_wanted(latency::NAME).then(latency::measure);
    if results.is_empty() && latencies.is_none() {
        return Err(format!("no case has {words:?} in its name").into());
    }
    report::print_tables(&results);
    if effort.longest < work::LONG {
        println!(
            "\nThis was a quick run, in which streams were cut to {} elements.",
            effort.longest
        );
    }
    latencies.inspect(|it| println!("{it}"));
    if words.is_empty() {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ratios.svg");
        chart::draw(&results, &path)?;
        println!("The chart is {}", path.display());
    }
    Ok(())
}
