//! Writes 0! to 100! to a file, one a line.
//!
//! `cargo run --example factorials OUT`

mod cli;

use std::{fmt::Display, path::PathBuf, process::ExitCode};

use num_bigint::BigUint;
use rs_impl::prelude::*;

/// A flow before a sink is a sink. This one takes anything printable, and keeps the file's result.
fn line_sink<T: Display + Send + 'static>(
    path: PathBuf,
) -> Sink<T, impl SinkDef<T, Mat = Completion<u64>> + Clone> {
    Flow::<T>::new().map(|item| format!("{item}\n")).to_mat(Sink::file(path), Keep::right)
}

async fn run() -> Result<(), Error> {
    let [out] = cli::paths("factorials OUT")?;
    // `scan` emits its initial value first, which is 0!.
    let factorials = Source::from_iter(1..=100_u32).scan(BigUint::from(1_u32), |last, n| last * n);
    let bytes = factorials.run_with(line_sink(out)).await?;
    Ok(cli::print(format!("{bytes} bytes written"))?)
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit_code(run().await)
}
