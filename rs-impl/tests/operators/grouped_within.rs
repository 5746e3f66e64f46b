//! All on Tokio's paused clock.

use std::time::Duration;

use rs_impl::prelude::*;

use crate::support::{Probe, Status, Tap, settle};

const NO_GROUP: [Vec<u64>; 0] = [];

async fn pass(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
    settle().await;
}

/// Groups of three, within `wait`.
async fn start(wait: Duration, demand: u64) -> (Tap, Probe<Vec<u64>>) {
    let tap = Tap::default();
    let probe = Probe::on(tap.source().grouped_within(3, wait));
    (0..demand).for_each(|_| probe.request(1));
    settle().await;
    (tap, probe)
}

const TEN: Duration = Duration::from_secs(10);

#[tokio::test(start_paused = true)]
async fn a_full_group_does_not_wait() {
    let (tap, probe) = start(TEN, 9).await;
    tap.send(0..7);
    settle().await;
    assert_eq!(probe.take(), [[0, 1, 2], [3, 4, 5]]);
}

#[tokio::test(start_paused = true)]
async fn the_time_counts_from_a_groups_first_element() {
    let (tap, probe) = start(TEN, 9).await;
    pass(25).await;
    assert_eq!(probe.take(), NO_GROUP);

    tap.send([1]);
    pass(6).await;
    tap.send([2]);
    pass(3).await;
    assert_eq!(probe.take(), NO_GROUP);
    pass(1).await;
    assert_eq!(probe.take(), [[1, 2]]);
}

#[tokio::test(start_paused = true)]
async fn the_timer_of_a_group_that_filled_up_does_not_close_the_next() {
    let (tap, probe) = start(TEN, 9).await;
    tap.send([1]);
    pass(6).await;
    tap.send([2, 3, 4]);
    pass(9).await;
    assert_eq!(probe.take(), [[1, 2, 3]]);
    pass(1).await;
    assert_eq!(probe.take(), [[4]]);
}

#[tokio::test(start_paused = true)]
async fn a_group_whose_time_is_up_waits_for_demand_and_takes_no_more() {
    let (tap, probe) = start(TEN, 0).await;
    tap.send([1]);
    pass(11).await;
    tap.send([2]);
    pass(11).await;
    assert_eq!(probe.take(), NO_GROUP);
    probe.request(1);
    settle().await;
    assert_eq!(probe.take(), [[1]]);
}

#[tokio::test(start_paused = true)]
async fn the_last_group_goes_out_before_either_end() {
    let error = Error::new("broken");
    for (end, status) in [(Ok(()), Status::Completed), (Err(error.clone()), Status::failed(&error))]
    {
        let (tap, probe) = start(TEN, 1).await;
        tap.send(0..4);
        tap.end(end);
        settle().await;
        assert_eq!((probe.take(), probe.status()), (vec![vec![0, 1, 2]], Status::Open));
        probe.request(1);
        settle().await;
        assert_eq!((probe.take(), probe.status()), (vec![vec![3]], status));
    }
}

#[tokio::test(start_paused = true)]
async fn the_wait_may_be_zero_or_endless() {
    for (wait, groups) in [(Duration::ZERO, 1), (Duration::MAX, 0)] {
        let (tap, probe) = start(wait, 9).await;
        tap.send([1]);
        pass(86_400).await;
        assert_eq!((probe.take().len(), probe.status()), (groups, Status::Open));
    }
}

#[tokio::test(start_paused = true)]
async fn a_group_may_be_larger_than_the_read_ahead() {
    let groups = Source::from_iter(0..2_500).grouped_within(1_000, TEN).map(|group| group.len());
    assert_eq!(groups.run_collect::<Vec<_>>().await.unwrap(), [1_000, 1_000, 500]);
}
