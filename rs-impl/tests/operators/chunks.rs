//! What the tests of the byte operators share.

use std::fmt::Debug;

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};
use rs_impl::prelude::*;

use crate::support::{Probe, Status};

/// Runs a property with a fixed seed.
pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let result = TestRunner::new_with_rng(config, seeded).run(&strategy, |case| {
        test(case);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Sizes for [`cut`], of which some may be 0.
pub fn sizes(largest: usize) -> impl Strategy<Value = Vec<usize>> {
    (vec(0..=largest, 0..6), 1..=largest).prop_map(|(sizes, last)| [sizes, vec![last]].concat())
}

/// Every list of sizes that add up to `len`.
pub fn every_chunking(len: usize) -> Vec<Vec<usize>> {
    let ending_in =
        |last| every_chunking(len - last).into_iter().map(move |it| [it, vec![last]].concat());
    if len == 0 { vec![vec![]] } else { (1..=len).flat_map(ending_in).collect() }
}

/// `bytes` in chunks of `sizes`, over and over.
pub fn cut(bytes: &[u8], sizes: &[usize]) -> BoxSource<Bytes> {
    let (mut rest, mut sizes) =
        (Bytes::copy_from_slice(bytes), Vec::from(sizes).into_iter().cycle());
    let next =
        move || (!rest.is_empty()).then(|| rest.split_to(sizes.next().unwrap().min(rest.len())));
    Source::from_iter(std::iter::from_fn(next)).boxed()
}

/// The elements and the end of a synchronous stream, with `demand` requested at a time.
pub fn drain<T: Debug + Send + 'static>(
    stream: impl Publisher<Item = T> + Send + 'static,
    demand: u64,
) -> (Vec<T>, Result<(), Error>) {
    let (sender, end) = std::sync::mpsc::channel();
    let watched = Source::from_publisher(stream).map_error(move |error| {
        sender.send(error.clone()).unwrap();
        error
    });
    let probe = Probe::on(watched);
    let mut all = Vec::new();
    while probe.status() == Status::Open {
        probe.request(demand);
        let more = probe.take();
        assert!(!more.is_empty() || probe.status() != Status::Open, "stalled after {all:?}");
        all.extend(more);
    }
    (all, end.try_recv().map_or(Ok(()), Err))
}

pub fn io_kind(error: &Error) -> Option<std::io::ErrorKind> {
    error.downcast_ref::<std::io::Error>().map(std::io::Error::kind)
}
