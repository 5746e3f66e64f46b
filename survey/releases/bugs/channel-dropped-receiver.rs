//! An unbounded channel stays open, and keeps its items, after its receiver is dropped.
//!
//! <https://github.com/rust-lang/futures-rs/pull/2064>

use futures_channel::mpsc;
use rs_tck::{Report, StreamTck};

fn check() -> Report {
    let tck = StreamTck::channel(mpsc::unbounded, async |sender, it| _ = sender.unbounded_send(it));
    tck.identity().fused().run()
}

fn has_fault() -> bool {
    let (sender, receiver) = mpsc::unbounded();
    drop(receiver);
    sender.unbounded_send(0).is_ok()
}

fn main() {
    support::main(check, has_fault);
}
