//! Generated pipelines against the same operations on an `Iterator`.

use std::time::Duration;

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};
use rs_impl::prelude::*;

use crate::support::{Probe, Status, one_thread, settle, two_threads};

#[derive(Clone, Copy, Debug)]
enum Op {
    Add(u64),
    DropMultiples(u64),
    Take(u64),
    Boundary(usize),
    MapAsync(usize),
    /// Each element as often as its remainder by 4, one inner stream at a time.
    Repeat,
    SumGroups(usize),
    Processor,
}

fn op() -> impl Strategy<Value = Op> {
    prop_oneof![
        (0..9_u64).prop_map(Op::Add),
        (1..5_u64).prop_map(Op::DropMultiples),
        (0..300_u64).prop_map(Op::Take),
        (1..40_usize).prop_map(Op::Boundary),
        (1..9_usize).prop_map(Op::MapAsync),
        Just(Op::Repeat),
        (1..90_usize).prop_map(Op::SumGroups),
        Just(Op::Processor),
    ]
}

fn copies(x: u64) -> impl Iterator<Item = u64> {
    std::iter::repeat_n(x, x as usize % 4)
}

/// Later elements often finish first.
async fn dawdle(x: u64) -> u64 {
    for _ in 0..x % 3 {
        tokio::task::yield_now().await;
    }
    x
}

/// A whole stream: its elements, and whether a failure follows them.
#[derive(Clone, Debug)]
struct Stream {
    items: Vec<u64>,
    fails: bool,
}

impl Op {
    fn on_source(self, source: BoxSource<u64>) -> BoxSource<u64> {
        match self {
            Self::Add(n) => source.map(move |x| x + n).boxed(),
            Self::DropMultiples(n) => source.filter(move |x| x % n != 0).boxed(),
            Self::Take(n) => source.take(n).boxed(),
            Self::Boundary(buffer) => source.async_boundary(buffer).boxed(),
            Self::MapAsync(parallelism) => source.map_async(parallelism, dawdle).boxed(),
            Self::Repeat => source.flat_map_merge(1, |x| Source::from_iter(copies(x))).boxed(),
            Self::SumGroups(size) => {
                source.grouped_within(size, Duration::MAX).map(|group| group.iter().sum()).boxed()
            }
            Self::Processor => source.via(Flow::from_processor(Flow::new())).boxed(),
        }
    }

    fn on_model(self, Stream { items, fails }: Stream) -> Stream {
        let fails = fails && !matches!(self, Self::Take(n) if n <= items.len() as u64);
        let items = match self {
            Self::Add(n) => items.into_iter().map(|x| x + n).collect(),
            Self::DropMultiples(n) => items.into_iter().filter(|x| x % n != 0).collect(),
            Self::Take(n) => items.into_iter().take(n as usize).collect(),
            Self::Repeat => items.into_iter().flat_map(copies).collect(),
            Self::SumGroups(size) => items.chunks(size).map(|group| group.iter().sum()).collect(),
            Self::Boundary(_) | Self::MapAsync(_) | Self::Processor => items,
        };
        Stream { items, fails }
    }
}

impl Stream {
    fn source(&self) -> BoxSource<u64> {
        let end =
            if self.fails { Source::failed("broken").boxed() } else { Source::empty().boxed() };
        let parts = [Source::from_iter(self.items.clone()).boxed(), end];
        Source::from_iter(parts).flat_map_merge(1, |part| part).boxed()
    }

    fn status(&self) -> Status {
        if self.fails { Status::failed(&Error::new("broken")) } else { Status::Completed }
    }
}

fn pipeline() -> impl Strategy<Value = (Stream, Vec<Op>)> {
    let input = (vec(0..100_u64, 0..300), any::<bool>());
    (input.prop_map(|(items, fails)| Stream { items, fails }), vec(op(), 0..7))
}

fn build((input, ops): &(Stream, Vec<Op>)) -> (BoxSource<u64>, Stream) {
    let start = (input.source(), input.clone());
    ops.iter().fold(start, |(source, model), op| (op.on_source(source), op.on_model(model)))
}

/// The same cases on every run.
fn check<S: Strategy>(strategy: S, test: impl Fn(S::Value)) {
    let config = Config { cases: 200, failure_persistence: None, ..Config::default() };
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let result = TestRunner::new_with_rng(config, seeded).run(&strategy, |case| {
        test(case);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn each_request_is_answered_exactly() {
    check((pipeline(), vec(1..70_usize, 0..20)), |(pipeline, requests)| {
        one_thread().block_on(async {
            tokio::time::pause();
            let (source, model) = build(&pipeline);
            let (probe, mut expected) = (Probe::on(source), model.items.iter().copied());
            for n in requests.into_iter().chain([usize::MAX]) {
                probe.request(n as u64);
                settle().await;
                assert_eq!(probe.take(), Vec::from_iter(expected.by_ref().take(n)));
            }
            assert_eq!(probe.status(), model.status());
        });
    });
}

#[test]
fn threads_do_not_change_the_output() {
    let runtime = two_threads();
    let _inside = runtime.enter();
    check(pipeline(), |pipeline| {
        let (source, model) = build(&pipeline);
        let probe = Probe::on(source);
        probe.request(u64::MAX);
        assert_eq!((probe.wait_for_end(), probe.take()), (model.status(), model.items));
    });
}

#[test]
fn a_merge_of_any_breadth_keeps_each_streams_order() {
    check((vec(0..150_u64, 0..20), 1..9_usize, 1..50_u64), |(lengths, breadth, demand)| {
        let inner = |(n, length)| (0..length).map(move |x| (n, x));
        let expected = Vec::from_iter(lengths.iter().copied().enumerate().flat_map(inner));
        let outer = Source::from_iter(lengths.into_iter().enumerate());
        let probe = Probe::on(outer.flat_map_merge(breadth, move |x| Source::from_iter(inner(x))));
        (0..expected.len().div_ceil(demand as usize)).for_each(|_| probe.request(demand));

        let mut items = probe.take();
        items.sort_by_key(|&(n, _)| n);
        assert_eq!((items, probe.status()), (expected, Status::Completed));
    });
}
