//! What the bridges allocate. A binary of its own, because the counts are those of the whole process.

use std::{
    alloc::System,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use rs_impl::prelude::*;
use rs_interop::http::sse::decode;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// The default limit of an event.
const MIB: usize = 1 << 20;

/// Decodes `start`, and then `piece` over and over until 4 MiB are read. Returns the result, how
/// many bytes were read, and how many were allocated, with nothing taken off for what was freed.
async fn flood(start: &'static str, piece: &str) -> (Result<u64, Error>, usize, usize) {
    let (read, before) = (Arc::new(AtomicUsize::new(0)), HEAP.stats().bytes_allocated);
    let count = read.clone();
    let rest = Source::repeat(Bytes::from(piece.repeat(1_000)))
        .take_while(move |chunk| count.fetch_add(chunk.len(), Relaxed) < 4 * MIB);
    let result = decode(Source::single(start.into()).concat(rest)).run_with(Sink::count()).await;
    (result, read.load(Relaxed), HEAP.stats().bytes_allocated - before)
}

/// One test, so that nothing runs beside it.
#[tokio::test]
async fn endless_server_sent_input_takes_bounded_memory() {
    let endless_events = [
        ("", "x"),
        ("data:", "x"),
        (":", "x"),
        ("", "data: x\n"),
        ("", "data\n"),
        ("", "id: 1\n"),
        ("", "unknown\n"),
        ("data: x\n", ": ping\n"),
    ];
    for case @ (start, piece) in endless_events {
        let (result, read, allocated) = flood(start, piece).await;
        assert_eq!(result.unwrap_err().kind(), ErrorKind::LimitExceeded, "{case:?}");
        assert!(read < 2 * MIB && allocated < 4 * MIB, "{case:?}: {read}, {allocated}");
    }
    for idle in [": ping\n", "\r\n"] {
        let (result, _, allocated) = flood("", idle).await;
        assert!(result.unwrap() == 0 && allocated < MIB / 8, "{idle:?}: {allocated}");
    }
}
