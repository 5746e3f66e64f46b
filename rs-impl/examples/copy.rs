//! Copies a file, with a progress bar on a terminal, and prints the byte count.
//!
//! `cargo run --example copy FROM TO`

mod cli;

use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use rs_impl::prelude::*;

async fn run() -> Result<(), Error> {
    let [from, to] = cli::paths("copy FROM TO")?;
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}");
    let size = from.metadata().map_or(0, |metadata| metadata.len());
    let bar = ProgressBar::new(size).with_style(style.map_err(Error::new)?);

    // The sink replaces TO only on success, so FROM may be unreadable, or the same file.
    let progress = bar.clone();
    let copied = Source::file(from)
        .inspect(move |chunk| progress.inc(chunk.len() as u64))
        .run_with(Sink::file(to))
        .await;
    bar.finish_and_clear();
    Ok(cli::print(format!("{} bytes copied", copied?))?)
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit_code(run().await)
}
