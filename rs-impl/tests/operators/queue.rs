//! `Source::queue`: every offer is answered, and what was accepted is emitted.

use std::{sync::Arc, time::Duration};

use futures::FutureExt;
use rs_impl::prelude::*;

use crate::support::{Case, Probe, Status, every_operator, failed, in_time, one_thread, settle};

fn start(size: usize, overflow: Overflow) -> (QueueSender<u64>, Probe<u64>) {
    let (source, queue) = Source::queue(size, overflow).pre_materialize();
    (queue, Probe::on(source))
}

#[tokio::test(start_paused = true)]
async fn each_strategy_gives_up_what_it_says_and_hands_back_what_it_refuses() {
    let rows: [(_, &[u64], &[u64]); 6] = [
        (Overflow::Backpressure, &[0, 1, 2], &[3, 4]),
        (Overflow::DropHead, &[2, 3, 4], &[]),
        (Overflow::DropTail, &[0, 1, 4], &[]),
        (Overflow::DropNew, &[0, 1, 2], &[3, 4]),
        (Overflow::DropBuffer, &[3, 4], &[]),
        (Overflow::Fail, &[0, 1, 2], &[3, 4]),
    ];
    for (overflow, kept, refused) in rows {
        let (queue, probe) = start(3, overflow);
        let answers = (0..5).filter_map(|x| queue.try_offer(x).err());
        assert_eq!(Vec::from_iter(answers.map(OfferError::into_inner)), refused, "{overflow:?}");
        probe.request(kept.len() as u64);
        settle().await;
        assert_eq!(probe.take(), kept, "{overflow:?}");
        if overflow == Overflow::Fail {
            assert_eq!(probe.status().kind(), Some(ErrorKind::LimitExceeded));
            continue;
        }
        // No place was lost or gained.
        let places = Vec::from_iter((0..5).map_while(|_| queue.reserve().now_or_never()));
        assert_eq!((places.len(), probe.status()), (3, Status::Open), "{overflow:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn every_end_waits_behind_the_elements() {
    type End = fn(QueueSender<u64>);
    let ends: [(End, _); 3] = [
        (|queue| queue.complete(), None),
        (|queue| queue.fail("broken"), Some(ErrorKind::User)),
        (drop, Some(ErrorKind::Abandoned)),
    ];
    for (end, kind) in ends {
        let (queue, probe) = start(3, Overflow::Backpressure);
        (0..2).for_each(|x| queue.try_offer(x).unwrap());
        end(queue);
        probe.request(1);
        settle().await;
        assert_eq!((probe.take(), probe.status()), (vec![0], Status::Open));
        probe.request(1);
        settle().await;
        assert_eq!((probe.take(), probe.wait_for_end().kind()), (vec![1], kind));
    }
}

#[tokio::test(start_paused = true)]
async fn a_waiting_offer_is_answered_however_the_stream_ends() {
    type End = fn(&QueueSender<u64>, &Probe<u64>);
    let ends: [(End, _); 5] = [
        (|queue, _| queue.complete(), ErrorKind::Cancelled),
        (|queue, _| queue.fail("broken"), ErrorKind::User),
        (|_, probe| probe.subscription().cancel(), ErrorKind::Cancelled),
        (|_, probe| probe.subscription().cancel_with(Error::new("full")), ErrorKind::User),
        (|_, probe| probe.request(0), ErrorKind::InvalidDemand),
    ];
    for (end, kind) in ends {
        let (queue, probe) = start(1, Overflow::Backpressure);
        queue.try_offer(0).unwrap();
        let mut waiting = Box::pin(queue.offer(1));
        assert!(futures::poll!(&mut waiting).is_pending());
        end(&queue, &probe);
        let answer = in_time(waiting).await;
        assert!(
            matches!(&answer, Err(OfferError::Closed(1, it)) if it.kind() == kind),
            "{answer:?}"
        );
    }
}

#[test]
fn an_offer_is_answered_when_the_runtime_stops_or_the_stream_never_runs() {
    let runtime = one_thread();
    let (stopped, _probe) = runtime.block_on(async { start(1, Overflow::Backpressure) });
    drop(runtime);
    let (_, unused) = Source::queue(1, Overflow::Backpressure).pre_materialize();
    for (queue, kind) in [(stopped, ErrorKind::Abandoned), (unused, ErrorKind::Cancelled)] {
        let answer = queue.offer(0).now_or_never().unwrap();
        assert_eq!(Error::from(answer.unwrap_err()).kind(), kind);
    }
}

#[tokio::test(start_paused = true)]
async fn offers_that_wait_go_in_turn_and_nobody_jumps_the_line() {
    let (queue, probe) = start(1, Overflow::Backpressure);
    for x in 0..4 {
        let queue = queue.clone();
        tokio::spawn(async move { queue.offer(x).await.unwrap() });
        settle().await;
    }
    for x in 0..4 {
        assert!(matches!(queue.try_offer(9), Err(OfferError::Full(9))));
        probe.request(1);
        settle().await;
        assert_eq!(probe.take(), [x]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_reservation_that_loses_a_select_loses_no_element_and_no_place() {
    let (queue, probe) = start(1, Overflow::Backpressure);
    let (mut next, mut lost) = (0, 0);
    while next < 20 {
        tokio::select! {
            biased;
            permit = queue.reserve() => {
                permit.unwrap().send(next).unwrap();
                next += 1;
            }
            () = settle() => {
                lost += 1;
                probe.request(1);
            }
        }
    }
    probe.request(1);
    settle().await;
    assert_eq!((probe.take(), lost), (Vec::from_iter(0..20), 19));
    drop(queue.reserve().await.unwrap());
    queue.try_offer(20).unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_permit_for_a_queue_that_has_closed_hands_its_element_back() {
    let (queue, probe) = start(1, Overflow::Backpressure);
    let permit = queue.reserve().await.unwrap();
    queue.fail("broken");
    assert_eq!(permit.send(7).unwrap_err().into_inner(), 7);
    settle().await;
    assert_eq!(probe.status(), failed("broken"));
}

#[tokio::test(start_paused = true)]
async fn a_cancel_drops_the_elements_although_a_sender_lives_on() {
    let (token, (source, queue)) =
        (Arc::new(()), Source::queue(3, Overflow::Fail).pre_materialize());
    let probe = Probe::on(source);
    queue.try_offer(token.clone()).unwrap();
    probe.subscription().cancel();
    settle().await;
    assert_eq!(Arc::strong_count(&token), 1);
}

#[tokio::test(start_paused = true)]
async fn a_stream_may_offer_to_its_own_queue() {
    let (source, queue) = Source::queue(1, Overflow::Fail).pre_materialize();
    queue.try_offer(0).unwrap();
    let again =
        move |&x: &u64| if x < 99 { queue.try_offer(x + 1).unwrap() } else { queue.complete() };
    let all = in_time(source.inspect(again).run_collect::<Vec<_>>()).await;
    assert_eq!(all.unwrap(), Vec::from_iter(0..100));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn several_producers_each_keep_their_order() {
    for overflow in [Overflow::Backpressure, Overflow::DropNew] {
        let (queue, all) =
            Source::queue(3, overflow).to_mat(Sink::collect::<Vec<_>>(), Keep::both).run();
        let producers = [0, 1, 2, 3].map(|producer| {
            let queue = queue.clone();
            tokio::spawn(async move {
                let mut accepted = Vec::new();
                for x in 0..3_000 {
                    accepted.extend(queue.offer((producer, x)).await.map(|()| (producer, x)));
                }
                accepted
            })
        });
        let accepted = in_time(futures::future::try_join_all(producers)).await.unwrap().concat();
        queue.complete();
        let mut all = in_time(all).await.unwrap();
        all.sort_by_key(|&(producer, _)| producer);
        assert_eq!(all, accepted);
        assert!(overflow == Overflow::DropNew || all.len() == 12_000);
    }
}

#[tokio::test]
async fn a_producer_that_never_waits_still_lets_the_stream_run() {
    let (queue, probe) = start(3, Overflow::DropHead);
    probe.request(1);
    for x in 0..10_000 {
        queue.offer(x).await.unwrap();
    }
    assert_eq!(probe.take().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_direct_queue_delivers_each_offer_before_it_returns_however_slow_the_stream() {
    let is_direct = |case: &Case| !case.needs_tokio || case.name.ends_with("_timeout");
    for Case { name, flow, .. } in every_operator().into_iter().filter(is_direct) {
        let (sender, delivered) = std::sync::mpsc::channel();
        let slow = Sink::for_each(move |x| {
            std::thread::sleep(Duration::from_micros(300));
            sender.send(x).unwrap();
        });
        let queue = Source::direct_queue(1, Overflow::Fail).via(flow).to(slow).run();
        // A stream that was slow to start has moved to a task.
        settle().await;
        for x in 0..20 {
            queue.try_offer(x).unwrap();
            assert_eq!(delivered.try_recv(), Ok(x), "{name}");
        }
        queue.complete();
    }
}
