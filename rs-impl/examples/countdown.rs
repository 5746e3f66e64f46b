//! Zips two streams, and prints a line a second.
//!
//! `cargo run --example countdown`

mod cli;

use std::{process::ExitCode, time::Duration};

use rs_impl::prelude::*;

#[tokio::main]
async fn main() -> ExitCode {
    // It is endless, but a zip ends with the shorter of its streams.
    let numbers = Source::iterate(3, |n| n - 1);
    let calls = Source::from_iter(["on your marks", "get set", "steady", "go!"]);

    let printed = numbers
        .zip(calls)
        .map(|(number, call)| format!("{number} {call}"))
        .throttle(1, Duration::from_secs(1))
        .run_with(cli::printer());
    cli::exit_code(printed.await)
}
