//! The bridges as their users see them. One binary, because each would link for seconds.

mod blocking;
mod bounds;
mod channels;
mod conformance;
mod http;
mod io;
mod round_trips;
mod rx;
mod server;
mod sinks;
mod sse;
mod stopping;
mod streams;
mod tcp;
mod trips;

use std::{fmt, time::Duration};

use rs_impl::prelude::*;
use tokio::runtime::{Builder, Runtime};

/// An error of a type that only the tests have.
#[derive(Debug)]
struct Snag;

impl fmt::Display for Snag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a snag")
    }
}

impl std::error::Error for Snag {}

fn then_a_snag<T: Send + 'static>(items: Vec<T>) -> BoxSource<T> {
    Source::from_iter(items).concat(Source::failed(Snag)).boxed()
}

/// Turns a hang into a failure.
async fn in_time<F: Future>(future: F) -> F::Output {
    tokio::time::timeout(Duration::from_secs(60), future).await.expect("it hangs")
}

/// Waits for something that nothing announces.
async fn eventually(mut holds: impl FnMut() -> bool) {
    in_time(async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    })
    .await;
}

/// Runs a stream to its end: its elements, and its failure.
async fn outcome<T: Send + 'static>(
    source: impl Publisher<Item = T> + Send + 'static,
) -> (Vec<T>, Option<Error>) {
    let (mut queue, mut items) =
        (Source::from_publisher(source).run_with(Sink::queue(64)), Vec::new());
    loop {
        match in_time(queue.next()).await {
            Ok(Some(item)) => items.push(item),
            end => return (items, end.err()),
        }
    }
}

/// For a test that changes its whole process. True in a process of its own, which this starts
/// after the shell command `setup`. False in the first process, once the other has passed.
#[cfg(unix)]
fn is_in_its_own_process(setup: &str) -> bool {
    use std::{env, process::Command, thread};

    const MARK: &str = "RS_INTEROP_TEST_IS_ALONE";
    if env::var_os(MARK).is_some() {
        return true;
    }
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"{setup} && exec "$0" --exact "$1""#)]).env(MARK, "1");
    shell.arg(env::current_exe().unwrap()).arg(thread::current().name().unwrap());
    let output = shell.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("ok. 1 passed"), "{}: {printed}", output.status);
    false
}

fn one_thread() -> Runtime {
    Builder::new_current_thread().enable_all().build().unwrap()
}

fn two_threads() -> Runtime {
    Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap()
}
