//! An item that wakes a waiting receiver goes to the front of the queue.
//!
//! The fixed release still has the fault of `flume-idle-polls`, for which the kit rightly blames it.
//!
//! flume's changelog, 0.10.11.

use rs_tck::{ChannelTck, Report};
use support::Task;

fn check() -> Report {
    let tck = ChannelTck::new(
        || flume::bounded(4),
        async |sender, it| sender.send_async(it).await,
        async |receiver| receiver.recv_async().await.ok(),
    );
    tck.many_senders().many_receivers().run()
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
    support::main(check, has_fault);
}
