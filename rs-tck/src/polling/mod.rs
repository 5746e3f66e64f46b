//! The suites for `Stream`s and `Sink`s. The kit is their executor: it waits to be woken, and polls
//! early or changes its waker only when a check says so.

mod feed;
mod pipe;
mod pollable;
mod sink_checks;
mod sink_driver;
mod sink_tck;
mod stream_checks;
mod stream_driver;
mod stream_tck;
mod task;

use std::time::Duration;

pub use feed::Feed;
pub use pipe::Pipe;
pub use pollable::{ByNext, Pollable};
pub use sink_tck::SinkTck;
pub use stream_tck::StreamTck;

use crate::{
    Rule,
    element::LeakCounter,
    harness::{Harness, ScriptResult},
    oracle::Breach,
};

/// What the kit does when the subject answers `Pending`.
#[derive(Clone, Copy, PartialEq)]
enum OnPending {
    Wait,
    /// Polls once more, for no reason.
    PollAgain,
    /// Polls once more, as another task.
    ChangeWaker,
    /// Drops the `next()` future at once, and makes another.
    DropFuture,
    /// The same, once it has been woken.
    DropFutureWhenWoken,
}

const POLLED_AGAIN: &str = "<- polled again, with no wake-up";

/// The lengths that every check tries: the edges, and past the usual buffers.
const LENGTHS: [u64; 7] = [0, 1, 2, 3, 17, 130, 1_100];

/// Waits until the elements and the tasks of a subject that has been dropped are gone.
fn await_release(harness: &Harness, leaks: &LeakCounter) -> ScriptResult {
    let (metrics, counted) = (harness.handle().metrics(), leaks.clone());
    harness.recorder.remark("the drop has returned");
    let gone = async {
        // Tokio gives no notice when a task ends, so poll.
        while !harness.recorder.is_over() && leaks.alive() + metrics.num_alive_tasks() > 0 {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    };
    harness.wait_for(gone, move || {
        let what = if counted.alive() > 0 { "its input or an element" } else { "a task of its" };
        Breach::new(Rule::DropReleases, format!("{what} is still alive after its drop"))
    })
}
