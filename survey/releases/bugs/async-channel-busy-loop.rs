//! Receivers that are woken for an item that is gone wake each other for ever.
//!
//! async-channel's changelog, 1.4.2.

use rs_tck::{ChannelTck, Report};
use support::Task;

fn check() -> Report {
    let tck = ChannelTck::new(
        || async_channel::bounded(4),
        async |sender, it| sender.send(it).await,
        async |receiver| receiver.recv().await.ok(),
    );
    tck.many_senders().many_receivers().run()
}

fn has_fault() -> bool {
    let (sender, receiver) = async_channel::bounded(4);
    let mut waiters = [(); 2].map(|()| (Task::default(), Box::pin(receiver.recv())));
    assert!(waiters.iter_mut().all(|(task, recv)| task.poll(recv).is_pending()));
    sender.try_send(()).unwrap();
    receiver.try_recv().unwrap();
    (0..1_000).all(|_| {
        waiters.iter_mut().any(|(task, recv)| task.take_wake_up() && task.poll(recv).is_pending())
    })
}

fn main() {
    support::main(check, has_fault);
}
