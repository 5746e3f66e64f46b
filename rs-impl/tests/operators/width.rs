//! Every queue of streams has a bound, and a step does not look at every stream.

use std::{
    iter,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::FutureExt;
use rs_impl::prelude::*;

use crate::support::{Probe, Status, in_time, settle};

const PREFETCH: u64 = 256;

/// The numbers, and how many of them have been read.
fn numbers() -> (Arc<AtomicU64>, BoxSource<u64>) {
    let read = Arc::new(AtomicU64::new(0));
    let counter = read.clone();
    (read, Source::from_iter(iter::repeat_with(move || counter.fetch_add(1, Relaxed))).boxed())
}

#[tokio::test(start_paused = true)]
async fn group_by_stops_reading_while_its_groups_are_not_requested() {
    let (read, source) = numbers();
    let probe = Probe::on(source.group_by(usize::MAX, |&x| x));
    for requested in [1, 1_000] {
        probe.request(requested);
        settle().await;
        let groups = probe.take();
        assert_eq!(groups.len() as u64, requested);
        groups.into_iter().for_each(|(_, group)| _ = group.run_with(Sink::first()));
        assert!(read.load(Relaxed) <= 2 + requested + 2 * PREFETCH, "{read:?}");
    }
    tokio::time::sleep(Duration::from_secs(60)).await;
    assert_eq!(probe.status(), Status::Open);
    probe.subscription().cancel();
}

#[tokio::test(start_paused = true)]
async fn groups_that_wait_for_one_that_cannot_end_are_an_error() {
    let groups = Source::from_iter(0..1_000).group_by(1_000, |&x| x);
    let error = groups.concat_substreams(|it| it.1).run_collect::<Vec<_>>();
    let error = in_time(error).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stalled);
    assert!(error.to_string().contains("`merge_substreams`"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn merged_substreams_backpressure_their_parent() {
    type Merge = fn(BoxSource<u64>) -> BoxSource<u64>;
    let merges: [(&str, u64, Merge); 6] = [
        ("open groups", 1, |it| {
            it.group_by(usize::MAX, |&x| x).merge_substreams(|it| it.1).boxed()
        }),
        ("split_when", 4, |it| it.split_when(|x| x % 4 == 0).merge_substreams(|it| it).boxed()),
        ("split_after", 4, |it| it.split_after(|x| x % 4 == 0).merge_substreams(|it| it).boxed()),
        ("folded", 4, |it| {
            it.split_when(|x| x % 4 == 0).merge_substreams(|it| it.reduce(u64::max)).boxed()
        }),
        ("slow", 4, |it| {
            let slow = |it: Substream<u64>| it.delay(Duration::from_secs(1));
            it.split_when(|x| x % 4 == 0).merge_substreams(slow).boxed()
        }),
        ("group_by", 1, |it| {
            it.group_by(usize::MAX, |&x| x).merge_substreams(|it| it.1.take(1)).boxed()
        }),
    ];
    for (name, size, merge) in merges {
        let (read, source) = numbers();
        let probe = Probe::on(merge(source));
        for round in 1..=3 {
            probe.request(800);
            tokio::time::sleep(Duration::from_secs(60)).await;
            assert_eq!((probe.take().len(), probe.status()), (800, Status::Open), "{name}");
            assert!(
                read.load(Relaxed) <= (round * 800 + 4 * PREFETCH + 1) * size,
                "{name}: {read:?}"
            );
        }
        probe.subscription().cancel();
    }
}

#[tokio::test(start_paused = true)]
async fn producers_wait_while_a_merge_hub_is_full_of_ended_ones() {
    let (source, hub) = Source::merge_hub(16).pre_materialize();
    let probe = Probe::on(source);
    let mut results = Vec::from_iter((0..2_000).map(|x| Source::single(x).run_with(hub.clone())));
    settle().await;
    results.retain_mut(|result| tokio::task::unconstrained(result).now_or_never().is_none());
    assert_eq!(results.len() as u64, 2_000 - PREFETCH);

    drop(hub);
    probe.request(u64::MAX);
    in_time(futures::future::try_join_all(results)).await.unwrap();
    settle().await;
    assert_eq!((probe.take(), probe.status()), (Vec::from_iter(0..2_000), Status::Completed));
}

/// Each output asks for one element, one output after another. If each request cost a look at every
/// output, these would take many minutes.
#[test]
fn thirty_thousand_outputs() {
    const WIDTH: usize = 30_000;
    let hubs = |hub: HubSource<usize>| Vec::from_iter((0..WIDTH).map(|_| Probe::on(hub.clone())));
    let sinks = || (0..WIDTH).map(|_| Sink::as_publisher());
    let probes = |outputs: Vec<_>| Vec::from_iter(outputs.into_iter().map(Probe::on));
    let settings = Hub::new(WIDTH).start_after(WIDTH);
    for outputs in [
        hubs(Source::single(0).run_with(Sink::broadcast_hub(settings))),
        hubs(Source::from_iter(0..WIDTH).run_with(Sink::partition_hub(settings, |_, &x| x))),
        probes(Source::single(0).run_with(Sink::broadcast(sinks()))),
        probes(Source::from_iter(0..WIDTH).run_with(Sink::balance(sinks()))),
    ] {
        outputs.iter().for_each(|output| output.request(1));
        assert!(outputs.iter().all(|output| output.take().len() == 1));
        assert!(outputs.iter().all(|output| output.status() == Status::Completed));
    }
}
