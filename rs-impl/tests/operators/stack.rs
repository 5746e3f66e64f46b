//! Any number of synchronous streams, one after another, need no more stack than one.

use std::thread;

use futures::executor::block_on;
use rs_impl::prelude::*;

use crate::support::{Log, Probe, Status, settle};

const MANY: u64 = 100_000;

fn count_on_a_small_stack(source: BoxSource<u64>) -> Result<u64, Error> {
    let small_stack = thread::Builder::new().stack_size(128 * 1024);
    small_stack.spawn(|| block_on(source.run_with(Sink::count()))).unwrap().join().unwrap()
}

#[test]
fn many_retries() {
    let (log, source) = (Log::start(), Source::failed("once more").retry(MANY));
    assert!(count_on_a_small_stack(source.boxed()).is_err());
    assert_eq!(log.mentions("once more") as u64, MANY);
}

#[test]
fn many_concatenated_sources() {
    let source = Source::from_iter(0..MANY).flat_map_concat(Source::single);
    assert_eq!(count_on_a_small_stack(source.boxed()).unwrap(), MANY);
}

#[test]
fn many_empty_iterators() {
    let source = Source::from_iter(0..=MANY).map_concat(|x| MANY..=x);
    assert_eq!(count_on_a_small_stack(source.boxed()).unwrap(), 1);
}

/// Each counts from `n` down to 1, and is defined in terms of the count from `n - 1`.
const RECURSIONS: [fn(u64) -> BoxSource<u64>; 5] =
    [by_concat, by_lazy, by_recovery, by_flat_map, by_or_else];

fn counting(n: u64, rest: impl FnOnce() -> BoxSource<u64>) -> BoxSource<u64> {
    if n == 0 { Source::empty().boxed() } else { rest() }
}

fn by_concat(n: u64) -> BoxSource<u64> {
    counting(n, || Source::single(n).concat(Source::lazy(move || by_concat(n - 1))).boxed())
}

fn by_lazy(n: u64) -> BoxSource<u64> {
    Source::lazy(move || counting(n, || Source::single(n).concat(by_lazy(n - 1)).boxed())).boxed()
}

fn by_recovery(n: u64) -> BoxSource<u64> {
    let first = Source::single(n).concat(Source::failed("next"));
    counting(n, || first.recover_with(1, move |_| Some(by_recovery(n - 1))).boxed())
}

fn by_flat_map(n: u64) -> BoxSource<u64> {
    let rest = |n| Source::single(n).concat(by_flat_map(n - 1));
    counting(n, || Source::single(n).flat_map_concat(rest).boxed())
}

fn by_or_else(n: u64) -> BoxSource<u64> {
    let rest = Source::single(n).concat(Source::lazy(move || by_or_else(n - 1)));
    counting(n, || Source::empty().or_else(rest).boxed())
}

/// If each element passed through the levels before it, this would take minutes.
#[test]
fn a_stream_that_is_defined_by_recursion() {
    for (index, recursion) in RECURSIONS.into_iter().enumerate() {
        assert_eq!(count_on_a_small_stack(recursion(10_000)).unwrap(), 10_000, "recursion {index}");
    }
}

#[test]
fn a_recursion_that_needs_no_demand() {
    fn failing(n: u64) -> BoxSource<u64> {
        counting(n, || {
            Source::failed("next").recover_with(1, move |_| Some(failing(n - 1))).boxed()
        })
    }
    assert_eq!(count_on_a_small_stack(failing(10_000)).unwrap(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_recursion_keeps_exact_demand_and_can_be_cancelled() {
    for recursion in RECURSIONS {
        let probe = Probe::on(recursion(1_000));
        for n in (900..=1_000).rev() {
            probe.request(1);
            settle().await;
            assert_eq!(probe.take(), [n]);
        }
        probe.subscription().cancel();
        settle().await;
        assert_eq!(probe.status(), Status::Dropped);
    }
}

/// A test's thread has the 2 MiB of stack that Tokio's threads have.
#[test]
fn any_other_recursion_fails_at_a_limit() {
    fn mapped(n: u64) -> BoxSource<u64> {
        let rest = Source::lazy(move || mapped(n - 1).map(|x| x));
        counting(n, || Source::single(n).concat(rest).boxed())
    }
    fn merged(n: u64) -> BoxSource<u64> {
        counting(n, || {
            Source::from_iter([n, 0]).flat_map_merge(2, |n| merged(n.saturating_sub(1))).boxed()
        })
    }
    fn paged(n: u64) -> BoxSource<u64> {
        let page = Source::unfold(Some(n), |n| Some((n?, None)));
        counting(n, || page.flat_map_concat(|n| Source::single(n).concat(paged(n - 1))).boxed())
    }
    for (recursion, depth) in [(mapped as fn(_) -> _, 250), (merged, 125), (paged, 250)] {
        assert!(block_on(recursion(depth).run_with(Sink::ignore())).is_ok());
        let error = block_on(recursion(10_000).run_with(Sink::ignore())).unwrap_err();
        assert!(error.to_string().starts_with("streams are nested too deep"), "{error}");
    }
}
