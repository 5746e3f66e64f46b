//! What streams allocate. A binary of its own, because the counts are those of the whole process.

use std::{
    alloc::System,
    hint::black_box,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::executor::block_on;
use rs_impl::prelude::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tokio::{runtime::Builder, time::sleep};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Room for starting a stream, and for the test harness, whose threads are counted too.
const FEW_ALLOCATIONS: usize = 200;
const FEW_BYTES: usize = 128 * 1024;

/// The default limit of a line or a frame.
const MIB: usize = 1 << 20;

#[derive(Debug)]
struct Usage {
    elements: u64,
    allocations: usize,
    /// The most that the heap had grown when an element reached the sink.
    peak_bytes: usize,
}

fn allocations() -> usize {
    HEAP.stats().allocations + HEAP.stats().reallocations
}

fn live_bytes() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated.saturating_sub(stats.bytes_deallocated)
}

fn alone() -> MutexGuard<'static, ()> {
    static ALONE: Mutex<()> = Mutex::new(());
    ALONE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs the source on two threads, with no other stream beside it.
fn measure(source: Source<u64, impl SourceDef<Item = u64>>) -> Usage {
    measure_on(2, source)
}

fn measure_on(threads: usize, source: Source<u64, impl SourceDef<Item = u64>>) -> Usage {
    let _alone = alone();
    let mut builder =
        if threads > 1 { Builder::new_multi_thread() } else { Builder::new_current_thread() };
    let runtime = builder.worker_threads(threads).build().unwrap();
    let (allocations_before, bytes_before) = (allocations(), live_bytes());
    let sample = |(count, peak), _| (count + 1, live_bytes().max(peak));
    let (elements, peak) = runtime.block_on(source.run_fold((0, bytes_before), sample)).unwrap();
    let allocations = allocations() - allocations_before;
    Usage { elements, allocations, peak_bytes: peak - bytes_before }
}

fn work(rounds: u32) -> impl Fn(u64) -> u64 {
    move |x| (0..rounds).fold(x, |x, _| black_box(x))
}

#[test]
fn a_chain_allocates_nothing_for_an_element() {
    let chain = Source::from_iter(0..500_000).map(|x| x + 1).filter(|x| x % 2 == 0).take(200_000);
    for usage in [measure(chain.clone()), measure(chain.boxed())] {
        assert!(usage.elements == 200_000 && usage.allocations < FEW_ALLOCATIONS, "{usage:?}");
    }
}

#[test]
fn a_short_stream_that_is_at_hand_allocates_nothing() {
    let (_alone, before) = (alone(), allocations());
    for n in 0..10 * FEW_ALLOCATIONS as u64 {
        let inner = Source::from_iter(0..4).flat_map_concat(|x| Source::from_iter(0..x));
        let stream = inner.filter(|x| x % 2 == 0).concat(Source::single(n)).recover(|_| None);
        assert_eq!(block_on(stream.run_fold(0, |sum, x| sum + x)).unwrap(), 2 + n);
    }
    assert!(allocations() - before < FEW_ALLOCATIONS);
}

/// With a second worker, a hand-over of costly elements spawns a task to bring that one in.
#[test]
fn a_boundary_allocates_nothing_for_an_element() {
    for (buffer, elements, rounds) in [(256, 200_000, 0), (16, 50_000, 0), (256, 2_000, 5_000)] {
        let source = Source::from_iter(0..elements).map(work(rounds));
        let usage = measure_on(1, source.async_boundary(buffer).map(work(rounds)));
        assert!(usage.elements == elements && usage.allocations < FEW_ALLOCATIONS, "{usage:?}");
    }
}

#[test]
fn a_fast_source_into_a_slower_sink_runs_in_flat_memory() {
    let usage = measure(Source::from_iter(0..300_000).async_boundary(256).map(work(50)));
    assert!(usage.elements == 300_000 && usage.peak_bytes < FEW_BYTES, "{usage:?}");
}

#[test]
fn many_empty_inner_streams_run_in_flat_memory() {
    let rarely = |x| Source::from_iter((x % 20_000 == 0).then_some(x));
    for breadth in [8, usize::MAX] {
        let usage = measure(Source::from_iter(0..=200_000).flat_map_merge(breadth, rarely));
        assert!(usage.elements == 11 && usage.peak_bytes < FEW_BYTES, "{usage:?}");
    }
}

#[test]
fn any_number_of_fallbacks_run_in_flat_memory() {
    let failing = || Source::single(0).concat(Source::failed("again"));
    let usage = measure(failing().recover_with(u64::MAX, move |_| Some(failing())).take(10_000));
    assert!(usage.elements == 10_000 && usage.peak_bytes < FEW_BYTES, "{usage:?}");
}

#[test]
fn a_consumer_that_crawls_keeps_a_hub_and_a_broadcast_in_flat_memory() {
    let crawl = || Flow::new().async_boundary(1).map(work(2_000)).to(Sink::ignore());
    let numbers = || Source::from_iter(0..20_000);
    let through_hub = Source::lazy(move || {
        let hub = numbers().run_with(Sink::broadcast_hub(Hub::new(256).start_after(2)));
        hub.clone().run_with(crawl());
        hub
    });
    for usage in [measure(through_hub), measure(numbers().also_to(crawl()))] {
        assert!(usage.elements == 20_000 && usage.peak_bytes < FEW_BYTES, "{usage:?}");
    }
}

#[test]
fn substreams_and_producers_that_have_ended_leave_nothing_behind() {
    let parts = Source::from_iter(0..15_000).split_when(|_| true).concat_substreams(|part| part);
    let producers = Source::lazy(|| {
        let (merged, hub) = Source::merge_hub(4).pre_materialize();
        let produce = move |x| Source::single(x).run_with(hub.clone());
        Source::from_iter(0..15_000).try_map_async(1, produce).run_with(Sink::ignore());
        merged
    });
    for usage in [measure(parts), measure(producers)] {
        assert!(usage.elements == 15_000 && usage.peak_bytes < FEW_BYTES, "{usage:?}");
    }
}

/// The heap that each of 100,000 idle streams takes, with its task, its timer and its result.
fn idle_bytes<D: SourceDef<Item = ()>>(make: impl Fn() -> Source<(), D>) -> usize {
    const STREAMS: usize = 100_000;
    let runtime = Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    runtime.block_on(async {
        let before = live_bytes();
        let _results = Vec::from_iter((0..STREAMS).map(|_| make().run_with(Sink::ignore())));
        // The paused clock moves only when no task has anything to do.
        sleep(Duration::from_secs(1)).await;
        let metrics = runtime.metrics();
        let (bytes, parks) = (live_bytes() - before, metrics.worker_park_count(0));
        sleep(Duration::from_secs(3_000)).await;
        // A stream that woke now and then would make the runtime stop at each of those times.
        assert!(metrics.worker_park_count(0) - parks < 10);
        assert_eq!(metrics.num_alive_tasks(), STREAMS);
        bytes / STREAMS
    })
}

#[test]
fn an_idle_stream_with_a_timer_is_small_and_asleep() {
    const HOUR: Duration = Duration::from_secs(3_600);
    let _alone = alone();
    let sizes = [
        idle_bytes(|| Source::tick(HOUR, HOUR, ())),
        idle_bytes(|| Source::never().idle_timeout(HOUR)),
        idle_bytes(|| Source::never().keep_alive(HOUR, || ())),
    ];
    println!("bytes for each idle stream: {sizes:?}");
    assert!(sizes.iter().all(|&bytes| bytes < 2_048));
}

/// Gives `chunks` to each decoder, which must refuse them having read and allocated little.
fn assert_refused(chunks: Source<Bytes, impl SourceDef<Item = Bytes> + Clone>) {
    let frames = |framing| Flow::<Bytes>::new().decode_frames(framing).map(drop).boxed();
    let decoders = [
        Flow::<Bytes>::new().lines().map(drop).boxed(),
        frames(Framing::delimiter("\r\n")),
        frames(Framing::delimiter_or_end("\n")),
        frames(Framing::length_prefix(4)),
        frames(Framing::length_prefix_le(8)),
    ];
    for (index, decoder) in decoders.into_iter().enumerate() {
        let (read, before) = (Arc::new(AtomicUsize::new(0)), HEAP.stats().bytes_allocated);
        let count = read.clone();
        let counted =
            chunks.clone().take_while(move |it| count.fetch_add(it.len(), Relaxed) < 2 * MIB);
        let error = block_on(counted.via(decoder).run_for_each(drop)).unwrap_err();
        // With nothing taken off for what was freed, so that no peak can be missed.
        let (read, allocated) = (read.load(Relaxed), HEAP.stats().bytes_allocated - before);
        assert_eq!(error.kind(), ErrorKind::LimitExceeded, "decoder {index}");
        assert!(read < 2 * MIB && allocated < 6 * MIB, "decoder {index}: {read}, {allocated}");
    }
}

/// As a prefix, these bytes announce 2 GB or more.
const FILLER: u8 = b'x';

#[test]
fn an_endless_line_or_a_huge_prefix_is_refused_in_bounded_memory() {
    let _alone = alone();
    for size in [10, 1_000, 100_000] {
        assert_refused(Source::repeat(Bytes::from(vec![FILLER; size])));
    }
}

#[test]
fn a_gzip_bomb_is_refused_by_the_framing_after_it_in_bounded_memory() {
    let _alone = alone();
    let member = Source::single(vec![FILLER; 16 * MIB]).gzip().run_collect::<Vec<_>>();
    let bomb = Bytes::from(block_on(member).unwrap().concat().repeat(64));
    assert_refused(Source::repeat(bomb).gunzip());
}

#[test]
fn only_the_key_stays_of_a_group_that_has_closed() {
    let groups = Source::from_iter(0..50_000_u64).group_by(usize::MAX, |&x| x);
    let usage = measure(groups.merge_substreams(|(_, group)| group.take(1)));
    // A key and its slot take 17 bytes, in a table that is half empty after it has grown.
    assert!(
        usage.elements == 50_000 && usage.peak_bytes < 50_000 * 40 + 8 * FEW_BYTES,
        "{usage:?}"
    );
}
