//! Clearing a `DelayQueue` ends the stream, and wakes nobody.
//!
//! <https://github.com/tokio-rs/tokio/pull/8320>

use std::time::Duration;

use futures_util::StreamExt;
use rs_tck::{CollectionTck, Report};
use support::Task;
use tokio_util::time::DelayQueue;

fn check() -> Report {
    let insert = |queue: &mut DelayQueue<_>, it| queue.insert(it, Duration::from_secs(1));
    CollectionTck::new(DelayQueue::new, insert, |expired| expired.into_inner())
        .remove(|queue, key| queue.remove(key))
        .update(|queue, key| queue.reset(key, Duration::from_secs(2)))
        .clear(DelayQueue::clear)
        .run()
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
    support::main(check, has_fault);
}
