//! An item that wakes a waiting receiver goes to the front of the queue.
//!
//! flume's changelog, 0.10.11.

use futures_util::StreamExt;
use rs_tck::{Report, StreamTck};
use support::{Task, ready_now};

fn check() -> Report {
    let channel = || {
        let (sender, receiver) = flume::bounded(4);
        (sender, receiver.into_stream())
    };
    let tck = StreamTck::channel(channel, async |sender, it| _ = sender.send_async(it).await);
    tck.identity().fused().run()
}

fn has_fault() -> bool {
    let (sender, receiver) = flume::unbounded();
    let (task, mut stream) = (Task::default(), receiver.stream());
    // Each poll adds an entry to the waiting list, so both sends find one.
    assert!((0..2).all(|_| task.poll(stream.next()).is_pending()));
    sender.send(0).unwrap();
    sender.send(1).unwrap();
    ready_now(stream.next()) != Some(0)
}

fn main() {
    support::main(Some(check), has_fault);
}
