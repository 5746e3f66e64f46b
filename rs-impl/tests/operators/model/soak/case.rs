//! What a seed stands for.

use proptest::{
    collection::vec,
    option::weighted,
    prelude::*,
    sample::select,
    strategy::ValueTree,
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};

use super::{
    hub::HubKind,
    link::{Link, link},
    upset::{Plan, plan},
};
use crate::model::{
    junction::{Node, node},
    stream::{Stream, stream},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    NoRuntime,
    /// With a paused clock.
    OneThread,
    TwoThreads,
}

/// A part of a stream, and the call at which its closures panic.
pub type Fused<T> = (T, Option<u64>);

/// The sources, rows and sinks are used in turn, and over again if more are needed.
#[derive(Debug)]
pub struct Case {
    pub host: Host,
    pub plan: Option<Plan>,
    /// The materializer's.
    pub buffer: usize,
    /// Each junction, and the hub that stands in its place.
    pub nodes: Vec<(Node, Option<HubKind>)>,
    pub sources: Vec<Fused<Stream>>,
    /// What follows a source, or an output of a junction.
    pub rows: Vec<Vec<Fused<Link>>>,
    pub sinks: Vec<Fused<()>>,
}

fn fused<S: Strategy>(part: S) -> impl Strategy<Value = Fused<S::Value>> {
    (part, weighted(0.05, prop_oneof![0..3_u64, 0..80_u64]))
}

pub fn case() -> impl Strategy<Value = Case> {
    use Host::*;
    let host = select(&[NoRuntime, OneThread, OneThread, TwoThreads, TwoThreads][..]);
    let hub = select(&[HubKind::Broadcast, HubKind::Partition, HubKind::Merge][..]);
    let nodes = vec((node(), weighted(0.2, hub)), 1..5);
    let rows = |lengths, count| vec(vec(fused(link()), lengths), count);
    let shape = prop_oneof![1 => (Just(vec![]), rows(1..8, 1..2)), 2 => (nodes, rows(0..3, 2..6))];
    let source = prop_oneof![2 => stream(4), 6 => stream(80), 1 => stream(400)];
    let (sources, sinks) = (vec(fused(source), 1..3), vec(fused(Just(())), 1..4));
    (host, weighted(0.7, plan()), select(&[1, 4, 64, 64][..]), shape, sources, sinks).prop_map(
        |(host, plan, buffer, (nodes, mut rows), sources, sinks)| {
            if host == NoRuntime {
                rows.iter_mut().for_each(|row| row.retain(|(link, _)| !link.needs_tokio()));
            }
            Case { host, plan, buffer, nodes, sources, rows, sinks }
        },
    )
}

pub fn case_of<S: Strategy>(seed: u64, cases: &S) -> S::Value {
    let seeded = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    cases.new_tree(&mut TestRunner::new_with_rng(Config::default(), seeded)).unwrap().current()
}
