//! An input that wakes itself in a poll that gives an item is queued twice, which corrupts the
//! merge's ready queue.
//!
//! <https://github.com/conradludgate/futures-buffered/issues/13>

use std::task::Poll;

use futures_buffered::MergeBounded;
use futures_util::{StreamExt, stream};
use rs_tck::{Report, StreamTck};
use support::hangs;
use tokio::runtime::Builder;

fn check() -> Report {
    StreamTck::adaptor(|input| MergeBounded::from_iter([input])).identity().run()
}

fn has_fault() -> bool {
    let input = |mut items: std::ops::Range<u8>| {
        stream::poll_fn(move |cx| {
            cx.waker().wake_by_ref();
            Poll::Ready(items.next())
        })
    };
    let merged = MergeBounded::from_iter([0..3, 3..6].map(input));
    hangs(|| _ = Builder::new_current_thread().build().unwrap().block_on(merged.collect::<Vec<_>>()))
}

fn main() {
    support::main(Some(check), has_fault);
}
