//! Copies a file, with a progress bar on a terminal, and prints the byte count.
//!
//! `cargo run --example copy FROM TO`

mod cli;

use std::{path::Path, process::ExitCode};

use indicatif::{ProgressBar, ProgressStyle};
use rs_impl::prelude::*;

async fn run() -> Result<(), Error> {
    let [from, to] = cli::paths("copy FROM TO")?;
    if is_same_file(&from, &to) {
        let message = format!("{} and {} are the same file", from.display(), to.display());
        return Err(Error::new(message));
    }
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}");
    let size = from.metadata().map_or(0, |metadata| metadata.len());
    let bar = ProgressBar::new(size).with_style(style.map_err(Error::new)?);

    // The sink opens TO at the first byte, so a FROM that cannot be read leaves it as it was.
    let progress = bar.clone();
    let copied = Source::file(from)
        .inspect(move |chunk| progress.inc(chunk.len() as u64))
        .run_with(Sink::file(to))
        .await;
    bar.finish_and_clear();
    Ok(cli::print(format!("{} bytes copied", copied?))?)
}

/// Also under another name or through a link. It opens both, which a pipe would notice.
fn is_same_file(from: &Path, to: &Path) -> bool {
    from.is_file() && to.is_file() && same_file::is_same_file(from, to).unwrap_or(false)
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit_code(run().await)
}
