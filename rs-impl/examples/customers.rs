//! Reads one name a line, in UTF-8, and prints `last, first` for those of exactly two words.
//!
//! `cargo run --example customers FILE`

mod cli;

use std::process::ExitCode;

use rs_impl::prelude::*;

struct Customer {
    first: String,
    last: String,
}

fn parse(line: &str) -> Option<Customer> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [first, last] => Some(Customer { first: first.into(), last: last.into() }),
        _ => None,
    }
}

async fn run() -> Result<(), Error> {
    let [file] = cli::paths("customers FILE")?;
    // An error in a named section says so, here to tell which file has the bad line.
    let customers = Flow::<Bytes>::new()
        .lines()
        // Some spreadsheets on the Mac end their lines with a lone `\r`.
        .map_concat(|line| line.split('\r').filter_map(parse).collect::<Vec<_>>())
        .named(file.display().to_string());
    Source::file(file)
        .via(customers)
        .map(|Customer { first, last }| format!("{last}, {first}"))
        .run_with(cli::printer())
        .await
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit_code(run().await)
}
