//! A stream that can never move again fails, and one that is slow or idle does not.

use std::time::Duration;

use futures::executor::block_on;
use rs_impl::prelude::*;
use tokio::time::{Instant, sleep};

use crate::support::{Case, Probe, Status, every_operator, in_time, outcome, settle};

/// Emits its input, and then what `later` makes of that.
fn twice(later: BoxFlow<u64, u64>) -> BoxFlow<u64, u64> {
    let graph = Graph::build_once(|g| {
        let (fork, [a, b]) = g.broadcast(["a", "b"]);
        let ([first, then], all) = g.concat(["first", "then"]);
        g.add(a.to(first));
        g.add(b.via(later).to(then));
        (fork, all, ())
    });
    graph.unwrap().boxed()
}

fn zipped(branch: BoxFlow<u64, u64>) -> BoxFlow<u64, u64> {
    let graph = Graph::build_once(|g| {
        let (fork, [a, b]) = g.broadcast(["a", "b"]);
        (fork, a.zip(b.via(branch)).map(|pair| pair.1), ())
    });
    graph.unwrap().boxed()
}

fn message_of(status: Status) -> String {
    let Status::Failed(ErrorKind::Stalled, message) = status else { panic!("{status:?}") };
    message
}

#[test]
fn a_broadcast_into_a_concat_fails_and_names_both_and_the_remedy() {
    let all = Source::from_iter(0..10).via(twice(Flow::new().boxed())).run_with(Sink::count());
    let message = message_of(Status::failed(&block_on(all).unwrap_err()));
    for part in [&format!("`broadcast` at {}", file!()), "`concat` at", "`buffer`"] {
        assert!(message.contains(part), "{message}");
    }
    let roomy = twice(Flow::new().buffer(10, Overflow::Backpressure).boxed());
    assert_eq!(block_on(Source::from_iter(0..10).via(roomy).run_with(Sink::count())).unwrap(), 20);
}

async fn check_rings_through_every_operator() {
    for Case { name, flow, .. } in every_operator().into_iter().filter(|it| !it.has_a_deadline()) {
        let (_, status) = outcome(Source::from_iter(0..).via(twice(flow.clone().boxed()))).await;
        assert_eq!(status.kind(), Some(ErrorKind::Stalled), "{name}");
        let groups = flow.grouped(10).map(|group| group[0]).boxed();
        let (_, status) = outcome(Source::from_iter(0..).via(zipped(groups))).await;
        assert!(message_of(status).contains("`grouped`"), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_ring_fails_whatever_operator_is_in_it() {
    check_rings_through_every_operator().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_ring_fails_on_two_threads() {
    check_rings_through_every_operator().await;
}

#[tokio::test(start_paused = true)]
async fn more_groups_than_are_read_fail_at_once_though_the_source_is_quiet() {
    let start = Instant::now();
    let groups = Source::from_iter(0..500).concat(Source::never()).group_by(500, |&x: &u64| x);
    let message = message_of(outcome(groups.flat_map_merge(128, |(_, group)| group)).await.1);
    for part in ["`group_by`", "`flat_map_merge`", "`merge_substreams`"] {
        assert!(message.contains(part), "{message}");
    }
    assert_eq!(start.elapsed(), Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn a_diamond_that_is_full_is_not_failed_while_its_source_may_still_end() {
    for goes_on in [false, true] {
        let (source, queue) = Source::queue(8, Overflow::Fail).pre_materialize();
        let probe =
            Probe::on(source.via(twice(Flow::new().buffer(3, Overflow::Backpressure).boxed())));
        probe.request(100);
        (0..3).for_each(|x| queue.try_offer(x).unwrap());
        sleep(Duration::from_secs(3_600)).await;
        assert_eq!(probe.status(), Status::Open);
        if goes_on {
            (3..6).for_each(|x| queue.try_offer(x).unwrap());
        }
        queue.complete();
        settle().await;
        assert_eq!(probe.status().kind(), goes_on.then_some(ErrorKind::Stalled));
        assert_ne!(probe.status(), Status::Open);
    }
}

#[tokio::test(start_paused = true)]
async fn a_ring_that_a_timer_or_a_future_frees_is_not_failed() {
    let hour = Duration::from_secs(3_600);
    let flow = Flow::<u64>::new;
    let slow = [
        flow()
            .map_async(1, move |x| async move {
                sleep(hour).await;
                x
            })
            .boxed(),
        flow().delay(hour).boxed(),
        flow().initial_delay(hour).boxed(),
        flow().throttle(1, hour).boxed(),
        flow().grouped_within(1_000, hour).map_concat(|group| group).boxed(),
        flow().flat_map_concat(move |x| Source::single(x).delay(hour)).boxed(),
    ];
    for branch in slow {
        let count = Source::from_iter(0..300).via(zipped(branch)).run_with(Sink::count());
        assert_eq!(count.await.unwrap(), 300);
    }
    let leaving = twice(flow().take_within(Duration::from_secs(1)).boxed());
    assert_eq!(
        in_time(Source::from_iter(0..9).via(leaving).run_with(Sink::count())).await.unwrap(),
        9
    );
}

#[tokio::test(start_paused = true)]
async fn a_diamond_whose_reader_pauses_is_not_failed() {
    let probe = Probe::on(Source::from_iter(0..1_000).via(zipped(Flow::new().skip(10).boxed())));
    for _ in 0..11 {
        assert_eq!(probe.status(), Status::Open);
        probe.request(99);
        settle().await;
        if probe.take().contains(&999) {
            break;
        }
    }
    assert_eq!(probe.status(), Status::Completed);
}
