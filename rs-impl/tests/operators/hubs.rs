//! Members that join, leave, lag and fail.

use std::sync::Arc;

use futures::future::try_join_all;
use rs_impl::prelude::*;

use crate::support::{Probe, Status, Tap, failed, in_time, outcome, settle};

type Serve = fn(usize) -> BoxSink<u64, HubSource<u64>>;

const SERVING: [(&str, Serve); 2] = [
    ("broadcast", |buffer| Sink::broadcast_hub(buffer).boxed()),
    ("partition", |buffer| Sink::partition_hub(buffer, |_, _| 0).boxed()),
];

#[tokio::test]
async fn consumers_that_come_one_after_another_miss_nothing() {
    for (name, hub) in SERVING {
        let numbers = Source::from_iter(0..100).run_with(hub(16));
        for part in [0..3, 3..3, 3..50, 50..100] {
            let taken = outcome(numbers.clone().take(part.end - part.start)).await;
            assert_eq!(taken, (Vec::from_iter(part), Status::Completed), "{name}");
        }
    }
}

#[tokio::test]
async fn a_late_consumer_gets_the_elements_that_wait_and_then_the_end() {
    for (name, hub) in SERVING {
        for (end, status) in
            [(Source::empty(), Status::Completed), (Source::failed("no"), failed("no"))]
        {
            let numbers = Source::from_iter(0..2).concat(end).run_with(hub(16));
            assert_eq!(outcome(numbers.clone()).await, (vec![0, 1], status.clone()), "{name}");
            assert_eq!(outcome(numbers).await, (vec![], status), "{name}");
        }
    }
}

#[test]
fn a_hub_cancels_upstream_once_it_can_get_no_consumer() {
    for (name, hub) in SERVING {
        let tap = Tap::default();
        let numbers = tap.source().run_with(hub(4));
        Probe::on(numbers.clone()).subscription().cancel_with(Error::new("mine alone"));
        let last = Probe::on(numbers);
        assert!(!tap.is_cancelled(), "{name}");
        last.subscription().cancel();
        assert_eq!((tap.is_cancelled(), tap.cause_text()), (true, None), "{name}");
    }
}

#[test]
fn the_slowest_consumer_sets_the_pace_until_it_leaves() {
    let token = Arc::new(());
    let source = Source::repeat(token.clone()).enumerate();
    let numbers = source.run_with(Sink::broadcast_hub(Hub::new(16).start_after(2)));
    let [slow, fast] = [numbers.clone(), numbers.clone()].map(|it| Probe::on(it.map(|it| it.0)));
    fast.request(1_000);
    assert_eq!((fast.take(), Arc::strong_count(&token)), (Vec::from_iter(0..16), 2 + 16));

    let late = Probe::on(numbers.map(|it| it.0));
    late.request(1_000);
    slow.request(8);
    assert_eq!(slow.take(), Vec::from_iter(0..8));
    assert_eq!([fast.take(), late.take()], [(); 2].map(|()| Vec::from_iter(16..24)));

    slow.subscription().cancel();
    assert_eq!(fast.take(), Vec::from_iter(24..1_000));
    [fast, late].iter().for_each(|probe| probe.subscription().cancel());
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn what_waits_for_a_consumer_that_leaves_goes_to_another() {
    let hub = Sink::partition_hub(Hub::new(8).start_after(2), |count, x: &u64| *x as usize % count);
    let numbers = Source::from_iter(0..100).run_with(hub);
    let [stalled, eager] = [numbers.clone(), numbers].map(Probe::on);
    eager.request(u64::MAX);
    let mut seen = eager.take();
    assert!(!seen.is_empty() && seen.len() <= 8 && seen.iter().all(|x| x % 2 == 1), "{seen:?}");
    stalled.subscription().cancel();
    seen.extend(eager.take());
    seen.sort();
    assert_eq!((seen, eager.status()), (Vec::from_iter(0..100), Status::Completed));
}

#[tokio::test]
async fn a_wrong_choice_fails_the_consumers_behind_their_elements() {
    let numbers =
        Source::from_iter([0, 0, 5, 0]).run_with(Sink::partition_hub(8, |_, x: &usize| *x));
    let message = "the function of `partition_hub` chose the index 5, which is not below 1";
    assert_eq!(outcome(numbers).await, (vec![0, 0], failed(message)));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn consumers_that_join_at_any_time_see_no_gap() {
    let numbers = Source::from_iter(0_u64..).async_boundary(8).run_with(Sink::broadcast_hub(8));
    let visitor = |index: u64| {
        let numbers = numbers.clone();
        tokio::spawn(async move {
            for visit in 0..50 {
                let length = (index * 50 + visit) % 37;
                let (seen, _) = outcome(numbers.clone().async_boundary(3).take(length)).await;
                assert!(
                    seen.len() as u64 == length && seen.windows(2).all(|it| it[0] + 1 == it[1])
                );
            }
        })
    };
    try_join_all((0..8).map(visitor)).await.unwrap();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_merge_hub_keeps_each_producers_order() {
    let (hub, all) = Source::merge_hub(4).to_mat(Sink::collect::<Vec<_>>(), Keep::both).run();
    for producer in 0..100 {
        let numbers = Source::from_iter(0..200).map(move |x| (producer, x)).async_boundary(5);
        let hub = hub.clone();
        tokio::spawn(async { numbers.run_with(hub).await });
    }
    drop(hub);
    let mut next = [0; 100];
    for (producer, x) in in_time(all).await.unwrap() {
        assert_eq!(x, next[producer]);
        next[producer] += 1;
    }
    assert_eq!(next, [200; 100]);
}

#[tokio::test]
async fn a_producer_that_fails_only_leaves() {
    let (merged, hub) = Source::merge_hub(4).pre_materialize();
    let broken = Source::single(1).concat(Source::failed("no")).run_with(hub.clone());
    let (vanishing, cancelled) = (Tap::default(), Source::never().run_with(hub.clone()));
    let vanished = vanishing.source().run_with(hub.clone());
    Source::single(2).run_with(hub);
    vanishing.vanish();
    cancelled.cancel();
    assert_eq!(outcome(merged).await, (vec![1, 2], Status::Completed));
    assert_eq!(broken.await.unwrap_err().to_string(), "no");
    assert_eq!(vanished.await.unwrap_err().kind(), ErrorKind::Abandoned);
    assert_eq!(cancelled.await.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[tokio::test]
async fn producers_learn_why_the_hub_has_stopped() {
    for (cause, expected) in [(None, "the stream was cancelled"), (Some("full"), "full")] {
        let (merged, hub) = Source::merge_hub(4).pre_materialize();
        let (subscription, tap) = (Probe::on(merged).subscription(), Tap::default());
        let early = tap.source().run_with(hub.clone());
        cause.map_or_else(|| subscription.cancel(), |it| subscription.cancel_with(Error::new(it)));
        assert_eq!((tap.is_cancelled(), tap.cause_text().as_deref()), (true, cause));
        tap.vanish();
        for result in [early, Source::single(0).run_with(hub)] {
            assert_eq!(in_time(result).await.unwrap_err().to_string(), expected);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_graceful_shutdown_lets_everything_through_both_hubs() {
    let materializer = Materializer::new();
    let (speak, listen) =
        materializer.run(Source::merge_hub(2).to_mat(Sink::broadcast_hub(2), Keep::both));
    let slow = listen.clone().throttle(1, std::time::Duration::from_secs(1));
    let heard = materializer.run(slow.to_mat(Sink::count(), Keep::right));
    let queue = materializer.run(Source::queue(50, Overflow::Backpressure).to(speak.clone()));
    (0..50).for_each(|x| queue.try_offer(x).unwrap());
    settle().await;
    in_time(materializer.shutdown()).await;
    assert_eq!(heard.await.unwrap(), 50);
}

#[tokio::test(start_paused = true)]
async fn a_consumers_own_materializer_shuts_down_only_that_consumer() {
    let (tap, materializer) = (Tap::default(), Materializer::new());
    let numbers = tap.source().run_with(Sink::broadcast_hub(4));
    let count = materializer.run(numbers.clone().to_mat(Sink::count(), Keep::right));
    tap.send(0..3);
    in_time(materializer.shutdown()).await;
    assert_eq!((count.await.unwrap(), tap.is_cancelled()), (3, false));
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_with_no_consumer_is_no_success_for_a_later_one() {
    let materializer = Materializer::new();
    let numbers = materializer.run(Source::single(1).to_mat(Sink::broadcast_hub(4), Keep::right));
    in_time(materializer.shutdown()).await;
    assert_eq!(outcome(numbers).await.1.kind(), Some(ErrorKind::Abandoned));
}

#[tokio::test(start_paused = true)]
async fn a_hub_with_no_consumer_lets_a_shutdown_drain_into_a_sink_before_it() {
    let materializer = Materializer::new();
    let logged = Source::queue(100, Overflow::Fail).also_to_mat(Sink::count(), Keep::both);
    let ((queue, count), _hub) =
        materializer.run(logged.to_mat(Sink::broadcast_hub(4), Keep::both));
    (0..100).for_each(|x| queue.try_offer(x).unwrap());
    in_time(materializer.shutdown()).await;
    assert_eq!(count.await.unwrap(), 100);
}
