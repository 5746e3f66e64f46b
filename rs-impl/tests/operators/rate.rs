//! What the operators between two speeds do while downstream has no demand, and while it has.

use rs_impl::prelude::*;

use crate::support::{Probe, Status, Tap, failed, settle};

fn rows() -> [(BoxFlow<u64, u64>, &'static [u64]); 8] {
    let buffer = |overflow| Flow::new().buffer(3, overflow).boxed();
    [
        (buffer(Overflow::Backpressure), &[1, 2, 3, 4, 5]),
        (buffer(Overflow::DropHead), &[3, 4, 5]),
        (buffer(Overflow::DropTail), &[1, 2, 5]),
        (buffer(Overflow::DropNew), &[1, 2, 3]),
        (buffer(Overflow::DropBuffer), &[4, 5]),
        (Flow::new().conflate(|sum, x| sum + x).boxed(), &[15]),
        (Flow::new().batch(2, |x| x, |sum, x| sum + x).boxed(), &[3, 7, 5]),
        (Flow::new().expand(std::iter::once).boxed(), &[1, 2, 3, 4, 5]),
    ]
}

fn five_and_a_failure() -> BoxSource<u64> {
    Source::from_iter(1..=5).concat(Source::failed("broken")).boxed()
}

#[tokio::test(start_paused = true)]
async fn without_demand_each_keeps_what_it_says_ahead_of_the_end() {
    for (flow, kept) in rows() {
        let probe = Probe::on(five_and_a_failure().via(flow));
        for _ in kept {
            settle().await;
            assert_eq!(probe.status(), Status::Open, "{kept:?}");
            probe.request(1);
        }
        settle().await;
        assert_eq!((probe.take(), probe.status()), (kept.to_vec(), failed("broken")));
    }
}

#[test]
fn with_demand_nothing_is_dropped_or_combined() {
    for (flow, row) in rows() {
        let (probe, subscriber) = Probe::starting_with(|it| it.request(u64::MAX));
        Source::from_iter(0..5_000).via(flow).subscribe(subscriber);
        assert_eq!(probe.take(), Vec::from_iter(0..5_000), "{row:?}");
    }
}

#[test]
fn an_overflow_tells_upstream_at_once_and_downstream_after_the_buffer() {
    let tap = Tap::default();
    let probe = Probe::on(tap.source().buffer(3, Overflow::Fail));
    tap.send(0..4);
    assert_eq!(tap.cause().map(|cause| cause.kind()), Some(ErrorKind::LimitExceeded));
    probe.request(3);
    assert_eq!(
        (probe.take(), probe.status().kind()),
        (vec![0, 1, 2], Some(ErrorKind::LimitExceeded))
    );
}

#[test]
fn expand_fills_the_gaps_from_the_latest_element() {
    let tap = Tap::default();
    let probe = Probe::on(tap.source().expand(|x| x..));
    tap.send([10]);
    probe.request(3);
    tap.send([20]);
    probe.request(2);
    tap.end(Ok(()));
    assert_eq!((probe.take(), probe.status()), (vec![10, 11, 12, 20, 21], Status::Completed));
}
