//! Both ends of a stream under a test's control, and the table of operators to put between them.

mod log;
mod probe;
mod table;
mod tap;

use std::time::Duration;

pub use log::Log;
pub use probe::{Probe, Status};
pub use table::{Case, every_closure, every_operator};
pub use tap::Tap;
use tokio::runtime::{Builder, Runtime};

/// How long a wait for something may take before it counts as a hang.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Returns once every task is idle: a paused clock does not move before that.
pub async fn settle() {
    tokio::time::sleep(Duration::from_millis(1)).await;
}

/// Turns a hang into a failure. On a paused clock that takes no time.
pub async fn in_time<F: Future>(future: F) -> F::Output {
    tokio::time::timeout(PATIENCE, future).await.expect("the stream hangs")
}

pub fn one_thread() -> Runtime {
    Builder::new_current_thread().enable_time().build().unwrap()
}

pub fn two_threads() -> Runtime {
    Builder::new_multi_thread().worker_threads(2).enable_time().build().unwrap()
}
