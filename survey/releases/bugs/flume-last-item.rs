//! A poll races a send and the sender's drop, and the stream ends without the item.
//!
//! <https://github.com/zesterer/flume/issues/120>

use std::task::Poll;

use futures_util::StreamExt;
use rs_tck::{Report, StreamTck};
use support::{Task, loses_a_race};

fn check() -> Report {
    let channel = || {
        let (sender, receiver) = flume::bounded(4);
        (sender, receiver.into_stream())
    };
    let tck = StreamTck::channel(channel, async |sender, it| _ = sender.send_async(it).await);
    tck.identity().fused().run()
}

fn has_fault() -> bool {
    let arrives = |receiver: flume::Receiver<()>| {
        let (task, mut stream) = (Task::default(), receiver.stream());
        loop {
            if let Poll::Ready(item) = task.poll(stream.next()) {
                return item.is_some();
            }
        }
    };
    loses_a_race(flume::unbounded, |sender| _ = sender.send(()), arrives)
}

fn main() {
    support::main(check, has_fault);
}
