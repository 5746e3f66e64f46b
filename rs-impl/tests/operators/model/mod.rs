//! Generated pipelines against the same operations on an `Iterator`.

mod fusion;
mod graph;
mod junction;
mod op;
mod soak;
mod stream;
mod token;

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};
use rs_impl::prelude::*;

use self::{
    op::{Op, op},
    stream::{Stream, stream},
    token::Token,
};
use crate::support::{Probe, Status, one_thread, settle, two_threads};

fn pipeline() -> impl Strategy<Value = (Stream, Vec<Op>)> {
    (prop_oneof![stream(4), stream(300)], vec(op(), 0..7))
}

fn build((input, ops): &(Stream, Vec<Op>)) -> (BoxCloneSource<u64>, Stream) {
    let token = Token::default();
    let source = ops.iter().fold(input.source(&token), |source, op| op.on_source(source, &token));
    let model = ops.iter().fold(input.clone(), |model, op| op.on_model(model));
    (source.map(|item| item.0).boxed_clone(), model)
}

/// The same cases on every run.
fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let result = TestRunner::new_with_rng(config, seeded).run(&strategy, |case| {
        test(case);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn each_request_is_answered_exactly() {
    check(1_000, (pipeline(), vec(1..70_usize, 0..20)), |(pipeline, requests)| {
        one_thread().block_on(async {
            tokio::time::pause();
            let (source, model) = build(&pipeline);
            let (probe, mut expected) = (Probe::on(source), model.items.iter().copied());
            for n in requests.into_iter().chain([usize::MAX]) {
                probe.request(n as u64);
                settle().await;
                assert_eq!(probe.take(), Vec::from_iter(expected.by_ref().take(n)));
            }
            assert_eq!(probe.status(), model.end);
        });
    });
}

#[test]
fn threads_do_not_change_the_output() {
    let runtime = two_threads();
    let _inside = runtime.enter();
    check(1_000, pipeline(), |pipeline| {
        let (source, model) = build(&pipeline);
        let probe = Probe::on(source);
        probe.request(u64::MAX);
        assert_eq!((probe.wait_for_end(), probe.take()), (model.end, model.items));
    });
}

#[test]
fn a_merge_of_any_breadth_keeps_each_streams_order() {
    check(1_000, (vec(0..150_u64, 0..20), 1..9_usize, 1..50_u64), |(lengths, breadth, demand)| {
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
