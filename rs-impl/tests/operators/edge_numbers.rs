//! Zero is refused, and the largest numbers mean what they say.

use std::{cell::Cell, future::ready, panic, time::Duration};

use rs_impl::prelude::*;
use tokio::time::Instant;

use crate::support::{Probe, Status, outcome, settle};

const SECOND: Duration = Duration::from_secs(1);
const DAY: Duration = Duration::from_secs(86_400);

thread_local! {
    static LAST_PANIC: Cell<(String, u32)> = Cell::default();
}

macro_rules! refusals {
    ($($words:literal => $build:expr,)*) => { [$(($words, (|| _ = $build) as fn())),*] };
}

#[test]
fn a_zero_is_refused_by_name_at_the_callers_line() {
    fn flow() -> Flow<u8> {
        Flow::new()
    }
    fn succeed(x: u8) -> std::future::Ready<Result<u8, Error>> {
        ready(Ok(x))
    }
    let first_line = line!();
    let refusals = refusals![
        "group_by max_keys" => flow().group_by(0, |_| ()),
        "Source::merge_hub buffer" => Source::<u8>::merge_hub(0),
        "Hub buffer" => Sink::<u8>::broadcast_hub(0),
        "Hub buffer" => Sink::<u8>::partition_hub(0, |_, _| 0),
        "balance sinks" => Sink::<u8>::balance((0..0).map(|_| Sink::ignore())),
        "broadcast outputs" => Graph::build(|g| _ = g.broadcast::<u8, _>(0)),
        "merge inputs" => Graph::build(|g| _ = g.merge::<u8, _>([])),
        "interleave segment" => Graph::build(|g| _ = g.interleave::<u8, _>(2, 0)),
        "merge_prioritized weight" => Graph::build(|g| _ = g.merge_prioritized::<u8, _>(1, &[0])),
        "merge_prioritized each" => Graph::build(|g| _ = g.merge_prioritized::<u8, _>(2, &[1])),
        "async_boundary buffer" => flow().async_boundary(0),
        "map_async parallelism" => flow().map_async(0, ready),
        "try_map_async parallelism" => flow().try_map_async(0, succeed),
        "map_async_unordered parallelism" => flow().map_async_unordered(0, ready),
        "try_map_async_unordered parallelism" => flow().try_map_async_unordered(0, succeed),
        "map_async_by_key parallelism" => flow().map_async_by_key(0, |_| (), ready),
        "try_map_async_by_key parallelism" => flow().try_map_async_by_key(0, |_| (), succeed),
        "map_blocking parallelism" => flow().map_blocking(0, drop),
        "flat_map_merge breadth" => flow().flat_map_merge(0, Source::single),
        "interleave segment" => flow().interleave(Source::empty(), 0),
        "grouped size" => flow().grouped(0),
        "grouped_weighted weight" => flow().grouped_weighted(0, |_| 1),
        "grouped_within size" => flow().grouped_within(0, SECOND),
        "sliding size" => flow().sliding(0, 1),
        "sliding step" => flow().sliding(1, 0),
        "buffer size" => flow().buffer(0, Overflow::DropHead),
        "batch max" => flow().batch(0, drop, Keep::left),
        "throttle elements" => flow().throttle(0, SECOND),
        "throttle period" => flow().throttle(1, Duration::ZERO),
        "Rate::new cost" => Rate::new(0, SECOND),
        "Rate::new period" => Rate::new(1, Duration::ZERO),
        "Rate::burst cost" => Rate::new(1, SECOND).burst(0),
        "keep_alive idle" => flow().keep_alive(Duration::ZERO, || 0),
        "Source::tick interval" => Source::tick(SECOND, Duration::ZERO, ()),
        "Source::queue size" => Source::<u8>::queue(0, Overflow::Fail),
        "Sink::queue size" => Sink::<u8>::queue(0),
        "for_each_async parallelism" => Sink::<u8>::for_each_async(0, |_| ready(())),
        "Materializer::buffer size" => Materializer::new().buffer(0),
        "Backoff min" => Backoff::new(Duration::ZERO, SECOND),
        "Backoff max" => Backoff::new(DAY, SECOND),
    ];
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().unwrap();
        _ = LAST_PANIC.try_with(|last| last.set((place.file().to_owned(), place.line())));
        usual(panic);
    }));
    for ((words, build), line) in refusals.into_iter().zip(first_line + 2..) {
        let message = Error::from_panic(panic::catch_unwind(build).unwrap_err()).to_string();
        assert!(words.split(' ').all(|word| message.contains(word)), "{words}: {message}");
        assert_eq!(LAST_PANIC.take(), (file!().to_owned(), line), "{words}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_largest_size_reserves_nothing() {
    let (flow, most) = (Flow::<u64>::new, usize::MAX);
    let flows = [
        flow().async_boundary(most).boxed(),
        flow().map_async(most, ready).boxed(),
        flow().map_async_unordered(most, ready).boxed(),
        flow().map_async_by_key(most, |x| x % 3, ready).boxed(),
        flow().flat_map_merge(most, Source::single).boxed(),
        flow().interleave(Source::empty(), most).boxed(),
        flow().buffer(most, Overflow::Backpressure).boxed(),
        flow().buffer(most, Overflow::Fail).boxed(),
        flow().grouped(most).map_concat(|all| all).boxed(),
        flow().sliding(most, most).map_concat(|all| all).boxed(),
        flow().grouped_weighted(u64::MAX, |_| u64::MAX - 1).map_concat(|all| all).boxed(),
        flow().grouped_within(most, Duration::MAX).map_concat(|all| all).boxed(),
        flow().throttle_with(Rate::new(u64::MAX, Duration::MAX).burst(u64::MAX), |_| 1).boxed(),
    ];
    for (row, flow) in flows.into_iter().enumerate() {
        let (items, queue) = Source::queue(most, Overflow::Fail).pre_materialize();
        (0..100).for_each(|x| queue.try_offer(x).unwrap());
        queue.complete();
        let stream = items.via(flow).to_mat(Sink::queue(most), Keep::right);
        let mut received = Materializer::new().buffer(most).run(stream);
        let mut items = Vec::new();
        while let Some(item) = received.next().await.unwrap() {
            items.push(item);
        }
        items.sort();
        assert_eq!(items, Vec::from_iter(0..100), "row {row}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_longest_time_never_passes() {
    let (open, never) = (|| Source::from_iter([1, 2]).concat(Source::never()), Duration::MAX);
    let rows = [
        ("delay", open().delay(never).boxed(), 0),
        ("initial_delay", open().initial_delay(never).boxed(), 0),
        ("debounce", open().debounce(never).boxed(), 0),
        ("skip_within", open().skip_within(never).boxed(), 0),
        ("take_within", open().take_within(never).boxed(), 2),
        ("idle_timeout", open().idle_timeout(never).boxed(), 2),
        ("keep_alive", open().keep_alive(never, || 0).boxed(), 2),
        ("throttle", open().throttle(1, never).boxed(), 1),
        ("cost", open().throttle_with(Rate::new(1, never), |_| u64::MAX).boxed(), 0),
        ("first tick", Source::tick(never, SECOND, 0).map_mat(drop).boxed(), 0),
        ("next tick", Source::tick(SECOND, never, 0).map_mat(drop).boxed(), 1),
        (
            "restart",
            Source::restart(Backoff::new(never, never), || Source::failed("no")).boxed(),
            0,
        ),
    ];
    for (name, source, count) in rows {
        let probe = Probe::on(source);
        probe.request(u64::MAX);
        tokio::time::sleep(DAY * 365).await;
        settle().await;
        assert_eq!((probe.take().len(), probe.status()), (count, Status::Open), "{name}");
    }
}

/// A later instant overflows the clock of some systems.
#[tokio::test(start_paused = true)]
async fn no_timer_is_set_further_ahead_than_30_years() {
    let one = || Source::single(1);
    for late in [one().delay(Duration::MAX).boxed(), one().initial_delay(Duration::MAX).boxed()] {
        let start = Instant::now();
        late.run_with(Sink::ignore()).await.unwrap();
        assert_eq!(start.elapsed().as_secs(), (DAY * 365 * 30).as_secs());
    }
}

#[tokio::test(start_paused = true)]
async fn a_million_a_second_and_one_a_day_are_the_rates_asked_for() {
    let start = Instant::now();
    let fast = Source::from_iter(0..260_000).throttle(1_000_000, SECOND);
    assert_eq!(fast.run_with(Sink::count()).await.unwrap(), 260_000);
    // The bucket starts with the 10,000 of 10 ms.
    assert_eq!(start.elapsed(), Duration::from_millis(250));

    let start = Instant::now();
    let slow = Source::from_iter(0..4).throttle(1, DAY).map(move |_| start.elapsed());
    assert_eq!(slow.run_collect::<Vec<_>>().await.unwrap(), [0, 1, 2, 3].map(|days| DAY * days));
}

#[tokio::test(start_paused = true)]
async fn a_count_of_zero_means_none() {
    let one = || Source::single(1);
    assert_eq!(outcome(one().limit(0)).await.1.kind(), Some(ErrorKind::LimitExceeded));
    assert_eq!(outcome(one().skip(u64::MAX)).await, (vec![], Status::Completed));
    assert_eq!(outcome(one().take_within(Duration::ZERO)).await, (vec![], Status::Completed));
    assert_eq!(outcome(Source::cycle(0..0)).await, (vec![], Status::Completed));
    assert_eq!(
        outcome(Source::merge_all(None::<BoxSource<u64>>)).await,
        (vec![], Status::Completed)
    );
}
