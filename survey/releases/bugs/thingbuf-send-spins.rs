//! Once a slot has been skipped because the receiver still holds it, a send to a full channel
//! spins inside its poll.
//!
//! <https://github.com/hawkw/thingbuf/issues/83>

use rs_tck::{ByNext, Report, StreamTck};
use support::{Task, hangs};
use thingbuf::mpsc;

fn check() -> Report {
    // Its items must be `Default`.
    let channel = || {
        let (sender, receiver) = mpsc::channel(4);
        (sender, ByNext::new(receiver, async |it| it.recv().await.flatten()))
    };
    StreamTck::channel(channel, async |sender, it| _ = sender.send(Some(it)).await).identity().run()
}

fn has_fault() -> bool {
    hangs(|| {
        let (sender, receiver) = mpsc::channel(4);
        let fill = || while Task::default().poll(sender.send(0)).is_ready() {};
        fill();
        let _held = receiver.try_recv_ref().unwrap();
        for _ in 0..8 {
            receiver.try_recv().unwrap();
            fill();
        }
    })
}

fn main() {
    support::main(check, has_fault);
}
