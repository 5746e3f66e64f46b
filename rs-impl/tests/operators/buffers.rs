//! Every buffer is bounded, and no element is lost or leaked.

use std::{iter, sync::Arc};

use rs_impl::prelude::*;
use tokio::runtime::Handle;

use crate::support::{Case, Probe, Status, Tap, every_operator, settle};

#[tokio::test(start_paused = true)]
async fn an_endless_source_is_read_only_so_far_ahead() {
    for Case { name, flow, holds, .. } in every_operator() {
        let token = Arc::new(());
        let probe = Probe::on(Source::from_iter(iter::repeat(token.clone())).via(flow));
        for demand in [1, 7, 3_000, 1] {
            probe.request(demand);
            settle().await;
            assert_eq!(probe.take().len() as u64, demand, "{name}");
            let alive = Arc::strong_count(&token) as u64 - 2;
            assert!(alive <= holds, "{name} holds {alive} elements");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_emitted_without_demand_and_nothing_is_dropped() {
    for Case { name, flow, .. } in every_operator() {
        let probe = Probe::on(Source::from_iter(0..200).via(flow));
        settle().await;
        assert!(probe.take().is_empty(), "{name}");
        for expected in 0..200 {
            probe.request(1);
            settle().await;
            assert_eq!(probe.take(), [expected], "{name}");
        }
        assert_eq!(probe.status(), Status::Completed, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancel_releases_the_source_the_elements_and_the_tasks() {
    for Case { name, flow, .. } in every_operator() {
        let token = Arc::new(());
        let probe = Probe::on(Source::from_iter(iter::repeat(token.clone())).via(flow));
        probe.request(5);
        settle().await;
        probe.subscription().cancel();
        settle().await;
        assert_eq!((probe.take().len(), probe.status()), (5, Status::Dropped), "{name}");
        assert_eq!(Arc::strong_count(&token), 1, "{name}");
        assert_eq!(Handle::current().metrics().num_alive_tasks(), 0, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn requests_made_inside_signals_add_up_exactly() {
    for Case { name, flow, .. } in every_operator() {
        // Each filter requests, inside its signal, one element for each that it drops.
        let source = Source::from_iter(0..).filter(|x| x % 2 == 0).via(flow).filter(|x| x % 3 == 0);
        let probe = Probe::on(source);
        probe.request(500);
        settle().await;
        assert_eq!(probe.take(), Vec::from_iter((0..3_000).step_by(6)), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn demand_saturates() {
    for Case { name, flow, .. } in every_operator() {
        let (probe, subscriber) = Probe::starting_with(|subscription| {
            [u64::MAX, u64::MAX, 2].into_iter().for_each(|n| subscription.request(n));
        });
        Source::from_iter(0..100).via(flow).subscribe(subscriber);
        settle().await;
        assert_eq!(probe.take(), Vec::from_iter(0..100), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_upstream_that_floods_a_buffer_is_cut_off() {
    for Case { name, flow, .. } in every_operator().into_iter().filter(|case| case.holds > 0) {
        let tap = Tap::default();
        let probe = Probe::on(tap.source().via(flow));
        settle().await;
        tap.send_batch(0..);
        settle().await;
        assert_eq!(probe.status().kind(), Some(ErrorKind::Protocol), "{name}");
        assert_eq!(tap.cause().map(|cause| cause.kind()), Some(ErrorKind::Protocol), "{name}");
    }
}

#[test]
fn a_size_of_zero_is_refused_by_name() {
    let refusals: [(&str, fn()); 4] = [
        ("async_boundary", || _ = Flow::<u8>::new().async_boundary(0)),
        ("map_async", || _ = Flow::<u8>::new().map_async(0, std::future::ready)),
        ("flat_map_merge", || _ = Flow::<u8>::new().flat_map_merge(0, |_| Source::<u8>::empty())),
        ("grouped_within", || _ = Flow::<u8>::new().grouped_within(0, Default::default())),
    ];
    for (name, build) in refusals {
        let panic = Error::from_panic(std::panic::catch_unwind(build).unwrap_err());
        assert!(panic.to_string().contains(name), "{name}: {panic}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_largest_size_reserves_nothing() {
    let groups = Source::from_iter(0..100)
        .async_boundary(usize::MAX)
        .map_async(usize::MAX, std::future::ready)
        .flat_map_merge(usize::MAX, |x| Source::from_iter([x]))
        .grouped_within(usize::MAX, std::time::Duration::MAX);
    let mut groups: Vec<Vec<_>> = groups.run_collect().await.unwrap();
    groups[0].sort();
    assert_eq!(groups, [Vec::from_iter(0..100)]);
}
