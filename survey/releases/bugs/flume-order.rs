//! An item that wakes a waiting receiver goes to the front of the queue.
//!
//! flume's changelog, 0.10.11.

use rs_tck::{Report, StreamTck};
use support::Task;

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
    let mut waiters = [receiver.recv_async(), receiver.recv_async()];
    assert!(waiters.iter_mut().all(|recv| Task::default().poll(recv).is_pending()));
    sender.send(0).unwrap();
    sender.send(1).unwrap();
    receiver.try_recv() != Ok(0)
}

fn main() {
    support::main(Some(check), has_fault);
}
