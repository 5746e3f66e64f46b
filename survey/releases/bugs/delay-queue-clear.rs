//! Clearing a `DelayQueue` ends the stream, and wakes nobody.
//!
//! <https://github.com/tokio-rs/tokio/pull/8320>

use std::time::Duration;

use futures_util::StreamExt;
use rs_tck::{Report, Runtime, StreamTck};
use support::Task;
use tokio_util::time::DelayQueue;

fn check() -> Report {
    let tck = StreamTck::counting(|elements| {
        let mut queue = DelayQueue::new();
        for (element, millis) in elements.zip(1..) {
            queue.insert(element, Duration::from_millis(millis));
        }
        queue.map(|expired| expired.into_inner())
    });
    tck.identity().runtime(Runtime::PausedClock).run()
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn has_fault() -> bool {
    let (task, mut queue) = (Task::default(), DelayQueue::new());
    queue.insert((), Duration::from_secs(1));
    assert!(task.poll(queue.next()).is_pending());
    queue.clear();
    !task.take_wake_up() && task.poll(queue.next()).is_ready()
}

fn main() {
    support::main(Some(check), has_fault);
}
