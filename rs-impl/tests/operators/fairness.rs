//! Batches are bounded and shrink, so that other tasks and a cancel get their turn.

use std::{
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use rs_impl::prelude::*;

use crate::support::{Case, PATIENCE, Probe, every_operator, one_thread, settle};

/// Longer than the time for a batch, and than a stage's whole budget.
const SLOW: Duration = Duration::from_micros(300);

/// Work that takes at least `time`. A slow machine only makes it slower.
fn work(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {}
}

/// Runs an endless stream on one thread beside a task that cancels it. A stream that kept the
/// thread would also keep that runtime's timers from firing, so the limit is set from outside.
fn cancel_from_the_same_thread(name: &str, source: BoxSource<u64>) {
    let (sender, outcome) = mpsc::channel();
    thread::spawn(move || {
        one_thread().block_on(async {
            let result = source.run_with(Sink::for_each(drop));
            for _ in 0..10 {
                tokio::spawn(tokio::task::yield_now()).await.unwrap();
            }
            result.cancel();
            sender.send(result.await.map_err(|error| error.kind())).unwrap();
        });
    });
    assert_eq!(outcome.recv_timeout(PATIENCE), Ok(Err(ErrorKind::Cancelled)), "{name}");
}

#[test]
fn an_endless_stream_that_emits_nothing_lets_other_tasks_run() {
    for Case { name, flow, .. } in every_operator() {
        let endless = || Source::from_iter(0_u64..);
        cancel_from_the_same_thread(name, endless().filter(|_| false).via(flow.clone()).boxed());
        cancel_from_the_same_thread(name, endless().via(flow.clone()).filter(|_| false).boxed());
        let hollow = endless().via(flow).flat_map_merge(4, |_| Source::empty());
        cancel_from_the_same_thread(name, hollow.boxed());
    }
}

#[test]
fn an_endless_stream_into_an_operator_that_never_backpressures_lets_other_tasks_run() {
    let endless = || Source::from_iter(0_u64..);
    let unread =
        |source: BoxSource<u64>| source.zip_with(Source::<()>::never(), Keep::left).boxed();
    let sources = [
        ("fold", endless().fold(0, Keep::right).boxed()),
        ("fold_async", endless().fold_async(0, async |_, x| x).boxed()),
        ("map_concat", endless().map_concat(|_| None).boxed()),
        ("debounce", endless().debounce(Duration::MAX).boxed()),
        ("switch_map", endless().switch_map(|_| Source::never()).boxed()),
        ("paginate", Source::paginate((), async |()| Ok::<_, Error>((None, Some(())))).boxed()),
        ("retry", Source::failed("again").retry(u64::MAX).boxed()),
        ("conflate", unread(endless().conflate(Keep::right).boxed())),
        ("buffer", unread(endless().buffer(1, Overflow::DropHead).boxed())),
        ("expand", Source::single(0).concat(Source::never()).expand(|x| x..).boxed()),
    ];
    sources.into_iter().for_each(|(name, source)| cancel_from_the_same_thread(name, source));
}

#[tokio::test]
async fn a_task_that_reads_an_endless_stream_from_a_queue_lets_other_tasks_run() {
    // So small that the source never runs long enough to move to a task.
    let (mut queue, other) = (Source::repeat(()).run_with(Sink::queue(1)), tokio::spawn(async {}));
    for _ in 0..1_000 {
        queue.next().await.unwrap();
    }
    assert!(other.is_finished());
}

#[test]
fn a_future_that_always_wakes_itself_lets_other_tasks_run() {
    let restless = |_| {
        std::future::poll_fn(|cx| {
            cx.waker().wake_by_ref();
            std::task::Poll::Pending
        })
    };
    let source = Source::from_iter(0..4).map_async(4, restless);
    cancel_from_the_same_thread("map_async", source.boxed());
}

#[tokio::test(start_paused = true)]
async fn no_batch_is_longer_than_1024() {
    for Case { name, flow, .. } in every_operator() {
        let probe = Probe::on(Source::from_iter(0..5_000).async_boundary(5_000).via(flow));
        settle().await;
        probe.request(u64::MAX);
        settle().await;
        assert_eq!(probe.take().len(), 5_000, "{name}");
        assert!(probe.batches().iter().all(|&length| length <= 1024), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn slow_elements_travel_one_by_one() {
    // That row filters its separators out, so only half of its elements are slow.
    for Case { name, flow, .. } in
        every_operator().into_iter().filter(|it| it.name != "intersperse")
    {
        let probe = Probe::on(Source::from_iter(0..100).via(flow).map(|_| work(SLOW)));
        probe.request(u64::MAX);
        settle().await;
        let batches = Vec::from_iter(probe.batches().into_iter().filter(|&length| length > 0));
        assert!(batches.ends_with(&[1; 50]), "{name}: {batches:?}");
    }
}

#[tokio::test]
async fn a_stage_that_turns_slow_and_emits_nothing_yields_sooner() {
    let (sender, slow_calls) = mpsc::channel();
    // Quick elements make the batch large. Quick empty streams follow, and then slow ones.
    let inner = move |x: u64| {
        if x > 5_000 {
            work(SLOW);
            sender.send(()).unwrap();
        }
        Source::from_iter(0..if x == 0 { 100_000 } else { 0 })
    };
    let source = Source::from_iter(0..).flat_map_merge(1, inner);
    let _running = source.run_with(Sink::for_each(drop)).cancel_on_drop();

    let mut calls_between_turns = Vec::new();
    while calls_between_turns.len() < 5 {
        tokio::spawn(async {}).await.unwrap();
        calls_between_turns.extend(Some(slow_calls.try_iter().count()).filter(|&calls| calls > 0));
    }
    assert!(calls_between_turns[4] < 4, "{calls_between_turns:?}");
}
