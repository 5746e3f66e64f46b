//! An input that is woken during a poll that gives an item is queued twice. This cuts other inputs
//! out of the ready queue, and the merge hangs.
//!
//! <https://github.com/conradludgate/futures-buffered/issues/13>

use std::task::Poll;

use futures_buffered::MergeBounded;
use futures_util::{StreamExt, stream};
use rs_tck::{Report, StreamTck};
use support::hangs;
use tokio::{runtime::Builder, sync::oneshot};

fn check() -> Report {
    StreamTck::fan_in(MergeBounded::from_iter).any_order().run()
}

fn has_fault() -> bool {
    let (sender, receiver) = oneshot::channel();
    let mut sender = Some(sender);
    let waiting = stream::once(receiver).map(drop).boxed();
    // As it gives its one item, it wakes itself and then the waiting input.
    let waking = stream::poll_fn(move |cx| {
        cx.waker().wake_by_ref();
        Poll::Ready(sender.take().map(|sender| sender.send(()).unwrap()))
    });
    let all = MergeBounded::from_iter([waiting, waking.boxed()]).collect::<Vec<_>>();
    hangs(|| _ = Builder::new_current_thread().build().unwrap().block_on(all))
}

fn main() {
    support::main(check, has_fault);
}
