//! Recovery, retries and restarts, on Tokio's paused clock.

use std::{
    sync::mpsc,
    time::{Duration, Instant as RealInstant},
};

use rs_impl::prelude::*;
use tokio::time::{Instant, sleep};

use crate::support::{Log, Probe, Status, Tap, every_closure, failed, outcome, settle};

const SECOND: Duration = Duration::from_secs(1);

fn backoff() -> Backoff {
    Backoff::new(SECOND, SECOND * 4)
}

fn one_then(error: &'static str) -> BoxCloneSource<u64> {
    Source::single(1).concat(Source::failed(error)).boxed_clone()
}

#[tokio::test(start_paused = true)]
async fn when_the_retries_run_out_the_last_error_surfaces_and_the_others_are_logged() {
    let log = Log::start();
    let retried = outcome(one_then("retried twice").retry(2)).await;
    assert_eq!(retried, (vec![1; 3], failed("retried twice")));
    assert_eq!(log.mentions("is recovered retried twice"), 2);

    let replaced = one_then("first").recover_with(2, |_| Some(one_then("fallback")));
    assert_eq!(outcome(replaced).await, (vec![1; 3], failed("fallback")));
    assert_eq!(outcome(one_then("first").retry(0)).await, (vec![1], failed("first")));
}

#[tokio::test(start_paused = true)]
async fn a_fallback_waits_for_demand() {
    let sources = [
        one_then("no").recover(|_| Some(2)).boxed(),
        one_then("no").recover_with(1, |_| Some(Source::single(2))).boxed(),
    ];
    for source in sources {
        let probe = Probe::on(source);
        probe.request(1);
        assert_eq!((probe.take(), probe.status()), (vec![1], Status::Open));
        probe.request(1);
        assert_eq!((probe.take(), probe.status()), (vec![2], Status::Completed));
    }
}

#[tokio::test(start_paused = true)]
async fn invalid_demand_and_an_abort_are_not_handled() {
    let never = Source::<u64>::never;
    let sources = [
        never().map_error(|_| "mapped").boxed_clone(),
        never().recover(|_| Some(0)).boxed_clone(),
        never().retry(9).boxed_clone(),
        Source::restart(backoff(), never).boxed_clone(),
        never().via(Flow::restart(backoff(), Flow::new)).boxed_clone(),
    ];
    for source in sources {
        let (probe, materializer) = (Probe::on(source.clone()), Materializer::new());
        let result = materializer.run(source.to_mat(Sink::ignore(), Keep::right));
        settle().await;
        probe.request(0);
        materializer.abort().await;
        assert_eq!(result.await.unwrap_err().kind(), ErrorKind::Aborted);
        settle().await;
        assert_eq!(probe.status().kind(), Some(ErrorKind::InvalidDemand));
    }
}

#[tokio::test(start_paused = true)]
async fn a_panic_in_a_handler_is_the_failure() {
    let sources = [
        one_then("no").map_error(|_| -> Error { panic!("clumsy") }).boxed(),
        one_then("no").recover(|_| panic!("clumsy")).boxed(),
        one_then("no").recover_with(9, |_| -> Option<BoxSource<u64>> { panic!("clumsy") }).boxed(),
    ];
    for source in sources {
        let (items, end) = outcome(source).await;
        assert_eq!((items, end.kind()), (vec![1], Some(ErrorKind::Panic)));
    }
}

/// The second at which each run starts, when the runs last as long as `lengths` say.
async fn starts(
    backoff: Backoff,
    lengths: &'static [u32],
    end: Result<(), &'static str>,
) -> Vec<f64> {
    let (start, mut lengths) = (Instant::now(), lengths.iter());
    let runs = Source::restart(backoff, move || {
        let length = sleep(SECOND * lengths.next().copied().unwrap_or(0));
        let run = Source::try_future(async move {
            length.await;
            end.map(|()| None)
        });
        run.prepend(Source::single(Some(start.elapsed().as_secs_f64()))).filter_map(|it| it)
    });
    let (starts, status) = outcome(runs).await;
    assert_eq!(status, end.map_or_else(failed, |()| Status::Completed));
    starts
}

#[tokio::test(start_paused = true)]
async fn the_waits_double_up_to_the_longest_and_begin_again_after_a_long_run() {
    let (log, five) = (Log::start(), backoff().max_restarts(5));
    assert_eq!(starts(five, &[], Err("down again")).await, [0., 1., 3., 7., 11., 15.]);
    assert_eq!(log.mentions("is restarted down again"), 5);
    let five = five.healthy_after(Duration::MAX);
    assert_eq!(starts(five, &[0, 3, 4], Err("no")).await, [0., 1., 6., 11., 13., 17.]);
}

#[tokio::test(start_paused = true)]
async fn restarts_are_counted_from_the_last_healthy_run() {
    let two = Backoff::new(SECOND * 2, SECOND * 9).max_restarts(2);
    assert_eq!(starts(two, &[1, 1, 1], Err("no")).await.len(), 3);
    assert_eq!(starts(two, &[0, 0, 2, 0, 2], Err("no")).await.len(), 7);
    assert_eq!(starts(two.healthy_after(SECOND * 3), &[0, 0, 2], Err("no")).await.len(), 3);
    assert_eq!(starts(two.max_restarts(0), &[9], Err("no")).await.len(), 1);

    let slow = Source::from_iter(0..200).throttle(1, SECOND);
    let (items, end) = outcome(slow.via(Flow::restart(two, || picky(Duration::ZERO)))).await;
    assert_eq!((items.len(), end), (196, Status::Completed));
}

#[tokio::test(start_paused = true)]
async fn a_completion_is_restarted_only_if_asked() {
    let two = backoff().max_restarts(2);
    assert_eq!(starts(two, &[], Ok(())).await, [0.]);
    assert_eq!(starts(two.also_on_completion(), &[], Ok(())).await, [0., 1., 3.]);
}

#[tokio::test(start_paused = true)]
async fn jitter_adds_up_to_the_length_of_each_wait() {
    let starts =
        starts(Backoff::new(SECOND, SECOND).jitter().max_restarts(20), &[], Err("no")).await;
    let waits = Vec::from_iter(starts.windows(2).map(|pair| pair[1] - pair[0]));
    assert!(waits.iter().all(|wait| (0.999..2.002).contains(wait)), "{waits:?}");
    assert!(waits.iter().any(|&wait| wait > 1.1), "{waits:?}");
}

#[tokio::test(start_paused = true)]
async fn a_cancel_during_the_wait_starts_nothing_more() {
    let (sender, runs) = mpsc::channel();
    let probe = Probe::on(Source::restart(backoff(), move || {
        sender.send(()).unwrap();
        Source::<u64>::failed("no")
    }));
    settle().await;
    probe.subscription().cancel();
    sleep(SECOND * 9).await;
    assert_eq!((runs.try_iter().count(), probe.status()), (1, Status::Dropped));
}

/// Refuses every fiftieth element. It takes `work` for those just before, more of them each time.
fn picky(work: Duration) -> BoxFlow<u64, u64> {
    let check = move |x| {
        let start = RealInstant::now();
        while x % 50 + x / 50 >= 45 && start.elapsed() < work {}
        if x % 50 == 45 { Err("a five") } else { Ok(x) }
    };
    Flow::new().try_map(check).boxed()
}

#[tokio::test(start_paused = true)]
async fn a_restarted_flow_or_sink_loses_only_the_element_that_failed() {
    // The second is longer than a stage may keep its thread.
    for work in [Duration::ZERO, Duration::from_micros(300)] {
        let expected = Vec::from_iter((0..1_000).filter(|x| x % 50 != 45));
        let flow = Flow::restart(backoff(), move || picky(work));
        let passed = Source::from_iter(0..1_000).via(flow).run_collect::<Vec<_>>().await;
        assert_eq!(passed.unwrap(), expected, "{work:?}");

        let (sender, received) = mpsc::channel();
        let sink = Sink::restart(backoff(), move || {
            let sender = sender.clone();
            picky(work)
                .inspect(move |&x| sender.send(x).unwrap())
                .to_mat(Sink::count(), Keep::right)
        });
        assert_eq!(Source::from_iter(0..1_000).run_with(sink).await.unwrap(), 4, "{work:?}");
        assert_eq!(Vec::from_iter(received.try_iter()), expected, "{work:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_flow_that_gives_up_tells_both_sides_and_upstreams_failure_is_not_restarted() {
    let tap = Tap::default();
    tap.send(44..120);
    let flow = || Flow::restart(backoff().max_restarts(1), || picky(Duration::ZERO));
    let (items, end) = outcome(tap.source().via(flow())).await;
    assert_eq!((items.len(), end), (50, failed("a five")));
    assert_eq!(tap.cause_text().as_deref(), Some("a five"));

    let start = Instant::now();
    assert_eq!(outcome(one_then("upstream").via(flow())).await, (vec![1], failed("upstream")));
    assert_eq!(start.elapsed(), Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn a_restart_loses_only_the_element_that_failed_whatever_works_on_it() {
    fn refuse_thirds(x: &u64) {
        if x.is_multiple_of(3) {
            std::panic::resume_unwind(Box::new("a third"));
        }
    }
    let one_at_a_time = Flow::<u64>::new().try_map_async(1, async |x| {
        tokio::task::yield_now().await;
        if x % 3 == 0 { Err("a third") } else { Ok(x) }
    });
    let blocking = Flow::<u64>::new().inspect(refuse_thirds).on_blocking_pool().boxed_clone();
    let exact = every_closure(refuse_thirds).into_iter().filter(|it| !it.prefetches);
    let flows = exact
        .map(|it| (it.name, it.flow))
        .chain([("try_map_async", one_at_a_time.boxed_clone()), ("on_blocking_pool", blocking)]);
    for (name, flow) in flows {
        for last in [6, 7, 1_000] {
            let (flow, expected) =
                (flow.clone(), Vec::from_iter((1..=last).filter(|x| x % 3 != 0)));
            let brief = Backoff::new(Duration::from_millis(1), Duration::from_millis(1));
            let source =
                Source::from_iter(1..=last).via(Flow::restart(brief, move || flow.clone()));
            assert_eq!(outcome(source).await, (expected, Status::Completed), "{name}");
        }
    }
}
