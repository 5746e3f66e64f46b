//! Each poll of an empty channel adds an entry to its waiting list.
//!
//! The fixed release still has the fault of `flume-last-item`, for which the kit rightly blames it.
//!
//! <https://github.com/zesterer/flume/issues/88>

use std::alloc::System;

use futures_util::StreamExt;
use rs_tck::{Report, StreamTck};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use support::Task;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn check() -> Report {
    let channel = || {
        let (sender, receiver) = flume::bounded(4);
        (sender, receiver.into_stream())
    };
    let tck = StreamTck::channel(channel, async |sender, it| _ = sender.send_async(it).await);
    tck.identity().fused().run()
}

fn has_fault() -> bool {
    const POLLS: usize = 100_000;
    let (_sender, receiver) = flume::unbounded::<()>();
    let (task, mut stream, region) = (Task::default(), receiver.stream(), Region::new(HEAP));
    assert!((0..POLLS).all(|_| task.poll(stream.next()).is_pending()));
    let change = region.change();
    change.bytes_allocated > change.bytes_deallocated + POLLS
}

fn main() {
    support::main(check, has_fault);
}
