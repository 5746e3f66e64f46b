//! What the examples share: arguments, output and exit codes.

#![allow(dead_code, reason = "no example needs all of it")]

use std::{
    env,
    fmt::Display,
    io::{self, Write},
    path::PathBuf,
    process::{self, ExitCode},
};

use rs_impl::prelude::*;

/// The arguments, of which there must be `N`.
pub fn paths<const N: usize>(usage: &str) -> Result<[PathBuf; N], Error> {
    let paths: Vec<_> = env::args_os().skip(1).map(PathBuf::from).collect();
    paths.try_into().map_err(|_| Error::new(format!("usage: {usage}")))
}

/// Like `println!`, which would panic once a reader such as `head` has gone.
pub fn print(line: impl Display) -> io::Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => process::exit(0),
        result => result,
    }
}

/// Prints each element. That may block, so it is done on the blocking pool.
pub fn printer<T: Display + Send + 'static>() -> Sink<T, impl SinkDef<T, Mat = Completion<()>>> {
    Flow::new().try_map(print).to_mat(Sink::ignore(), Keep::right).on_blocking_pool()
}

/// An error is one line and exit code 1.
pub fn exit_code(result: Result<(), Error>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    _ = writeln!(io::stderr(), "error: {error}");
    ExitCode::FAILURE
}
