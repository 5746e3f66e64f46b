//! A stream that branches and joins again. It prints 31 to 40, twice each, or else its picture.
//!
//! `cargo run --example diamond [-- --mermaid]`

mod cli;

use std::{env, process::ExitCode};

use rs_impl::prelude::*;

fn add_ten(x: u32) -> u32 {
    x + 10
}

async fn run() -> Result<(), Error> {
    //                               /-> add 10 -\
    // 1 to 10 -> add 10 -> broadcast             merge -> add 10 -> print
    //                               \-> add 10 -/
    let diamond = Graph::build(|g| {
        let (fan_out, [upper, lower]) = g.broadcast(["upper", "lower"]);
        let ([from_upper, from_lower], merged) = g.merge(["upper", "lower"]);
        g.add(Source::from_iter(1..=10).map(add_ten).to(fan_out));
        g.add(upper.map(add_ten).to(from_upper));
        g.add(lower.map(add_ten).to(from_lower));
        g.add(merged.map(add_ten).to_mat(cli::printer(), Keep::right))
    })?;

    match &Vec::from_iter(env::args_os().skip(1))[..] {
        [] => diamond.run().await,
        [flag] if flag == "--mermaid" => Ok(cli::print(diamond.to_mermaid().trim_end())?),
        _ => Err(Error::new("usage: diamond [--mermaid]")),
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit_code(run().await)
}
