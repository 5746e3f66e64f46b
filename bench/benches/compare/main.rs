//! Times `rs-impl` beside other libraries: `cargo bench -p rs-bench [-- <part of a row's name>]`.
//!
//! The figures mean something only while nothing else runs on the machine.

mod boundary;
mod bridges;
mod chain;
mod checker;
mod concurrent;
mod fan_in;
mod graphs;
mod grouping;
mod hubs;
#[cfg(feature = "jvm")]
mod jvm;
mod lines;
mod queue;
mod report;
mod row;
mod rx_java;
mod subscribers;

use std::{env, process::ExitCode, sync::LazyLock};

use tokio::runtime::{Builder, Runtime};

/// Runs a future as a task on two workers, one for each side of a boundary.
fn on_tokio(future: impl Future<Output = u64> + Send + 'static) -> u64 {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
        Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap()
    });
    RUNTIME.block_on(RUNTIME.spawn(future)).unwrap()
}

/// What every side folds with. It depends on the order, and the compiler cannot solve it.
fn mix(sum: u64, x: u64) -> u64 {
    sum.rotate_left(1) ^ x
}

/// The fold for streams that have no fixed order.
fn add(sum: u64, x: u64) -> u64 {
    sum.wrapping_add(x ^ (x >> 3))
}

fn main() -> ExitCode {
    // Cargo passes `--bench` too.
    let filter = env::args().skip(1).find(|arg| !arg.starts_with("--")).unwrap_or_default();
    let rows = [
        chain::rows,
        boundary::rows,
        concurrent::rows,
        fan_in::rows,
        graphs::rows,
        hubs::rows,
        grouping::rows,
        queue::rows,
        lines::rows,
        bridges::rows,
        #[cfg(feature = "jvm")]
        jvm::rows,
        checker::rows,
    ]
    .into_iter()
    .flat_map(|rows| rows());

    let mut results = Vec::new();
    for row in rows.filter(|row| row.name.contains(&filter)) {
        let timings = row.measure();
        report::print_timings(&row, &timings);
        results.push((row, timings));
    }
    if results.is_empty() {
        eprintln!("no row has `{filter}` in its name");
        return ExitCode::FAILURE;
    }
    report::print_ratios(&results);
    ExitCode::SUCCESS
}
