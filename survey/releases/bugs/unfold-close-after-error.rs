//! `sink::unfold` polls its failed future again when it is closed.
//!
//! <https://github.com/rust-lang/futures-rs/pull/2686>

use futures_util::{SinkExt, sink};
use rs_tck::{ByNext, Report, SinkTck};
use support::{panics, ready_now};
use tokio::sync::mpsc;

fn check() -> Report {
    let channel = || {
        let (sender, receiver) = mpsc::channel(4);
        let sink = sink::unfold(sender, async |sender, it| sender.send(it).await.map(|()| sender));
        (sink, ByNext::new(receiver, async |it| it.recv().await))
    };
    SinkTck::new(channel, |it| it).identity().run()
}

fn has_fault() -> bool {
    let mut failing = Box::pin(sink::unfold((), async |(), ()| Err(())));
    assert!(ready_now(failing.send(())).is_err());
    panics(move || _ = ready_now(failing.close()))
}

fn main() {
    support::main(check, has_fault);
}
