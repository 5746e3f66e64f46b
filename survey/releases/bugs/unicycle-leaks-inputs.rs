//! A collection that is dropped leaks each input whose waker is still held.
//!
//! <https://github.com/udoprog/unicycle/pull/31>

use rs_tck::{Report, StreamTck};
use support::Task;
use tokio::sync::oneshot;
use unicycle::{FuturesUnordered, StreamsUnordered};

fn check() -> Report {
    StreamTck::adaptor(|input| StreamsUnordered::from_iter([input])).identity().run()
}

fn has_fault() -> bool {
    let (sender, receiver) = oneshot::channel::<()>();
    let mut inputs = FuturesUnordered::from_iter([receiver]);
    assert!(Task::default().poll(inputs.next()).is_pending());
    drop(inputs);
    !sender.is_closed()
}

fn main() {
    support::main(check, has_fault);
}
