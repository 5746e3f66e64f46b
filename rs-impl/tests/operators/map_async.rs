use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use rs_impl::prelude::*;
use tokio::time::{Instant, sleep};

use crate::support::{Probe, Status, settle};

async fn wait(seconds: u64) -> u64 {
    sleep(Duration::from_secs(seconds)).await;
    seconds
}

#[tokio::test(start_paused = true)]
async fn futures_overlap_and_results_keep_their_order() {
    for (parallelism, seconds) in [(1, 10), (2, 6), (4, 4)] {
        let start = Instant::now();
        let results = Source::from_iter([4, 3, 2, 1]).map_async(parallelism, wait);
        assert_eq!(results.run_collect::<Vec<_>>().await.unwrap(), [4, 3, 2, 1]);
        assert_eq!(start.elapsed().as_secs(), seconds);
    }
}

#[tokio::test(start_paused = true)]
async fn started_work_finishes_without_demand_and_no_more_starts() {
    let (sender, finished) = mpsc::channel();
    let _probe = Probe::on(Source::from_iter(1..).map_async(3, move |x| {
        let sender = sender.clone();
        async move { sender.send(wait(x).await).unwrap() }
    }));
    wait(100).await;
    assert_eq!(Vec::from_iter(finished.try_iter()), [1, 2, 3]);
}

#[tokio::test(start_paused = true)]
async fn an_early_panic_waits_for_the_results_before_it() {
    let probe = Probe::on(Source::from_iter([5, 0, 1]).map_async(3, |x| async move {
        assert!(x > 0, "no time");
        wait(x).await
    }));
    probe.request(10);
    wait(100).await;
    assert_eq!((probe.take(), probe.status().kind()), (vec![5], Some(ErrorKind::Panic)));
}

#[tokio::test(start_paused = true)]
async fn a_cancel_drops_the_futures() {
    let token = Arc::new(());
    let probe = Probe::on(Source::from_iter(vec![token.clone(); 3]).map_async(3, async |token| {
        std::future::pending::<()>().await;
        token
    }));
    settle().await;
    assert_eq!(Arc::strong_count(&token), 4);
    probe.subscription().cancel();
    settle().await;
    assert_eq!((Arc::strong_count(&token), probe.status()), (1, Status::Dropped));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn wake_ups_from_other_tasks_are_not_lost() {
    let results = Source::from_iter(0..5_000).map_async(200, |x| tokio::spawn(async move { x }));
    let results = crate::support::in_time(results.map(Result::unwrap).run_collect::<Vec<_>>());
    assert_eq!(results.await.unwrap(), Vec::from_iter(0..5_000));
}

#[tokio::test(start_paused = true)]
async fn a_wake_up_of_a_future_that_has_finished_hides_no_later_one() {
    let restless = async |x| {
        if x == 0 {
            let waker = std::future::poll_fn(|cx| std::task::Poll::Ready(cx.waker().clone())).await;
            waker.wake();
        } else {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        }
    };
    let count = Source::from_iter(0..2).map_async(1, restless).run_with(Sink::count());
    assert_eq!(crate::support::in_time(count).await.unwrap(), 2);
}
