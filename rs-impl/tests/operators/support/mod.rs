//! Both ends of a stream under a test's control, and the table of operators to put between them.

mod log;
mod probe;
mod stop;
mod table;
mod tap;

use std::time::Duration;

pub use log::Log;
pub use probe::{Probe, Status};
use rs_api::BoxSubscriber;
use rs_impl::prelude::*;
pub use stop::Stop;
pub use table::{Case, every_closure, every_operator, every_operator_of};
pub use tap::Tap;
use tokio::runtime::{Builder, Runtime};

/// How long a wait for something may take before it counts as a hang.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A tenth of `rounds`, unless `LONG_TRIALS` is set, as it is in `.ci/run`.
pub fn scaled(rounds: u32) -> u32 {
    if std::env::var_os("LONG_TRIALS").is_some() { rounds } else { rounds / 10 }
}

/// Returns once every task is idle: a paused clock does not move before that.
pub async fn settle() {
    tokio::time::sleep(Duration::from_millis(1)).await;
}

/// Turns a hang into a failure. On a paused clock that takes no time.
pub async fn in_time<F: Future>(future: F) -> F::Output {
    tokio::time::timeout(PATIENCE, future).await.expect("the stream hangs")
}

/// Runs a stream to its end: its elements, and how it ended.
pub async fn outcome<T: Send + 'static>(source: impl Publisher<Item = T>) -> (Vec<T>, Status) {
    let (sink, mut queue) = Sink::queue(64).into_subscriber();
    source.subscribe(BoxSubscriber::new(sink));
    let mut items = Vec::new();
    loop {
        match in_time(queue.next()).await {
            Ok(Some(item)) => items.push(item),
            Ok(None) => return (items, Status::Completed),
            Err(error) => return (items, Status::failed(&error)),
        }
    }
}

/// The status of a stream that has failed with this message.
pub fn failed(message: &'static str) -> Status {
    Status::failed(&Error::new(message))
}

pub fn one_thread() -> Runtime {
    Builder::new_current_thread().enable_time().build().unwrap()
}

pub fn two_threads() -> Runtime {
    Builder::new_multi_thread().worker_threads(2).enable_time().build().unwrap()
}
