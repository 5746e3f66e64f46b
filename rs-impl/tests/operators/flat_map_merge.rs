use std::{iter, thread};

use futures::executor::block_on;
use rs_impl::prelude::*;

use crate::support::{Probe, Status, Tap, in_time};

/// A merge in which the element `n` of `outer` starts `inner[n]`.
struct Merge {
    outer: Tap,
    inner: [Tap; 3],
    probe: Probe<u64>,
}

fn merge(breadth: usize) -> Merge {
    let (outer, inner) = (Tap::default(), [(); 3].map(|()| Tap::default()));
    let taps = inner.clone();
    let probe =
        Probe::on(outer.source().flat_map_merge(breadth, move |n| taps[n as usize].clone()));
    Merge { outer, inner, probe }
}

#[test]
fn at_most_breadth_streams_run() {
    let Merge { outer, inner, probe } = merge(2);
    outer.send(0..3);
    outer.end(Ok(()));
    assert_eq!(inner.each_ref().map(Tap::is_subscribed), [true, true, false]);

    inner[1].end(Ok(()));
    assert!(inner[2].is_subscribed());
    inner[0].end(Ok(()));
    assert_eq!(probe.status(), Status::Open);
    inner[2].end(Ok(()));
    assert_eq!(probe.status(), Status::Completed);
}

#[test]
fn an_inner_failure_cancels_the_rest_and_follows_what_has_arrived() {
    let Merge { outer, inner, probe } = merge(2);
    let error = Error::new("broken");
    outer.send(0..3);
    inner[0].send([1, 2]);
    inner[1].send([3]);
    inner[1].end(Err(error.clone()));
    for tap in [&outer, &inner[0]] {
        assert_eq!(tap.cause_text().as_deref(), Some("broken"));
    }
    assert_eq!(probe.status(), Status::Open);

    probe.request(3);
    assert_eq!((probe.take(), probe.status()), (vec![1, 2, 3], Status::failed(&error)));
    assert!(!inner[2].is_subscribed());
}

#[test]
fn an_inner_stream_that_goes_away_is_a_failure() {
    let Merge { outer, inner, probe } = merge(2);
    outer.send(0..2);
    inner[0].vanish();
    assert_eq!(probe.status().kind(), Some(ErrorKind::Abandoned));
    assert!(inner[1].is_cancelled());
}

#[test]
fn an_outer_failure_waits_for_the_streams_before_it() {
    let Merge { outer, inner, probe } = merge(2);
    let error = Error::new("broken");
    probe.request(10);
    outer.send([0]);
    outer.end(Err(error.clone()));
    inner[0].send([1]);
    assert_eq!((probe.take(), probe.status()), (vec![1], Status::Open));
    inner[0].end(Ok(()));
    assert_eq!(probe.status(), Status::failed(&error));
}

#[test]
fn a_cancel_reaches_every_stream_with_its_cause() {
    let Merge { outer, inner, probe } = merge(2);
    outer.send(0..3);
    inner[0].end(Ok(()));
    probe.subscription().cancel_with(Error::new("disk full"));
    for tap in [&outer, &inner[1], &inner[2]] {
        assert_eq!(tap.cause_text().as_deref(), Some("disk full"));
    }
    assert!(!inner[0].is_cancelled());
}

#[test]
fn a_publisher_that_panics_in_subscribe_fails_behind_the_elements_before_it() {
    struct Fragile(u64);

    impl Publisher for Fragile {
        type Item = u64;

        fn subscribe<S: Subscriber<u64>>(self, subscriber: S) {
            assert!(self.0 < 2, "too many");
            Source::from_iter([self.0]).subscribe(subscriber);
        }
    }

    let probe = Probe::on(Source::from_iter(0..).flat_map_merge(4, Fragile));
    probe.request(10);
    assert_eq!((probe.take(), probe.status().kind()), (vec![0, 1], Some(ErrorKind::Panic)));
}

#[test]
fn a_busy_stream_does_not_starve_the_others() {
    for demand in [1, 1_000] {
        let busy = |x| Source::from_iter(iter::repeat(x));
        let probe = Probe::on(Source::from_iter(0..3).flat_map_merge(3, busy));
        (0..1_000 / demand).for_each(|_| probe.request(demand));
        let items = probe.take();
        assert!((0..3).all(|x| items.contains(&x)), "with requests of {demand}");
    }
}

#[test]
fn many_empty_streams_need_no_stack() {
    let source = Source::from_iter(0..=100_000_u64)
        .flat_map_merge(4, |x| Source::from_iter((x == 100_000).then_some(x)));
    let small_stack = thread::Builder::new().stack_size(128 * 1024);
    let run = small_stack.spawn(|| block_on(source.run_collect::<Vec<_>>())).unwrap();
    assert_eq!(run.join().unwrap().unwrap(), [100_000]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn streams_on_other_tasks_each_keep_their_order() {
    let inner = |n| Source::from_iter(0..300).map(move |x| (n, x)).async_boundary(8);
    let merged = Source::from_iter(0..50).flat_map_merge(5, inner).run_collect::<Vec<_>>();
    let mut merged = in_time(merged).await.unwrap();
    merged.sort_by_key(|&(n, _)| n);
    assert!(merged.into_iter().eq((0..50).flat_map(|n| (0..300).map(move |x| (n, x)))));
}

#[test]
fn no_stream_starts_after_one_has_failed() {
    let late = Tap::default();
    let probe = Probe::on(Source::merge_all([Source::failed("lost").boxed(), late.source()]));
    assert_eq!((probe.status().kind(), late.is_subscribed()), (Some(ErrorKind::User), false));
}
