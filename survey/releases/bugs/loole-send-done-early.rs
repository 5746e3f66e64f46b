//! A send that waits for room says that it is done when it is polled again.
//!
//! Both releases have two more faults, for which the kit rightly blames them: a waiting receiver
//! keeps its first waker, and a waiting send that is dropped stays in the channel's list.
//!
//! loole's changelog, 0.4.1.

use rs_tck::{Report, StreamTck};
use support::Task;

fn check() -> Report {
    let channel = || {
        let (sender, receiver) = loole::bounded(4);
        (sender, receiver.into_stream())
    };
    StreamTck::channel(channel, async |sender, it| _ = sender.send_async(it).await).identity().run()
}

fn has_fault() -> bool {
    let (sender, _receiver) = loole::bounded(1);
    sender.send(0).unwrap();
    let (task, mut send) = (Task::default(), sender.send_async(1));
    assert!(task.poll(&mut send).is_pending());
    task.poll(&mut send).is_ready()
}

fn main() {
    support::main(check, has_fault);
}
