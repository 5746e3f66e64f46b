//! A sink is always ready, so each item replaces the one before it unless that was flushed.
//!
//! loole's changelog, 0.5.1.

use futures_util::SinkExt;
use rs_tck::{Report, SinkTck};
use support::ready_now;

fn check() -> Report {
    let channel = || {
        let (sender, receiver) = loole::bounded(4);
        (sender.into_sink(), receiver.into_stream())
    };
    SinkTck::new(channel, |it| it).identity().run()
}

fn has_fault() -> bool {
    let (sender, receiver) = loole::bounded(4);
    let mut sink = sender.into_sink();
    ready_now(sink.feed(0)).unwrap();
    ready_now(sink.send(1)).unwrap();
    receiver.try_recv() != Ok(0)
}

fn main() {
    support::main(check, has_fault);
}
