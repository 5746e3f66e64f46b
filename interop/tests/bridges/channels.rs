use std::sync::Arc;

use rs_impl::prelude::*;
use rs_interop::{broadcast, mpsc, watch};
use tokio::sync;

use crate::{eventually, in_time, one_thread, outcome, then_a_snag};

#[tokio::test]
async fn receivers_that_leave_cancel_an_idle_stream() {
    let token = Arc::new(());
    let idle = || {
        Source::never().prepend(Source::single(0)).map({
            let token = token.clone();
            move |x: u8| x + Arc::strong_count(&token) as u8
        })
    };
    let receivers = (
        mpsc::to_receiver(idle(), 1),
        broadcast::to_receiver(idle(), 1),
        watch::to_receiver(idle(), 0),
    );
    let (a, b, c) = (sync::mpsc::channel(1), sync::broadcast::channel(1), sync::watch::channel(0));
    let results = [
        idle().run_with(mpsc::from_sender(a.0)),
        idle().run_with(broadcast::from_sender(b.0)),
        idle().run_with(watch::from_sender(c.0)),
    ];
    tokio::task::yield_now().await;
    drop((receivers, a.1, b.1, c.1));
    for result in results {
        assert_eq!(in_time(result).await.unwrap_err().to_string(), "the channel has no receiver");
    }
    eventually(|| Arc::strong_count(&token) == 1).await;
}

#[tokio::test]
async fn lag_is_an_error_unless_it_is_allowed() {
    let (sender, receiver) = sync::broadcast::channel(2);
    let lossy = broadcast::from_receiver_lossy(sender.subscribe());
    Source::from_iter(0..5).run_with(broadcast::from_sender(sender)).await.unwrap();
    let failure = outcome(broadcast::from_receiver(receiver)).await.1.unwrap();
    assert_eq!(failure.downcast_ref(), Some(&sync::broadcast::error::RecvError::Lagged(3)));
    assert!(matches!(outcome(lossy).await, (seen, None) if seen == [3, 4]));
}

#[tokio::test]
async fn a_watch_ends_on_its_last_value_or_its_failure() {
    let (seen, failure) =
        outcome(watch::from_receiver(watch::to_receiver(Source::from_iter(1..=99), 0))).await;
    assert!(matches!((seen.last(), failure), (Some(Ok(99)), None)));
    let (seen, _) =
        outcome(watch::from_receiver(watch::to_receiver(then_a_snag(vec![1]), 0))).await;
    assert!(seen.last().unwrap().is_err());
}

#[test]
fn a_full_channel_still_learns_of_a_shutdown() {
    let runtime = one_thread();
    let mut receiver = runtime.block_on(async {
        let receiver = mpsc::to_receiver(Source::repeat(0), 2);
        eventually(|| receiver.len() == 2).await;
        receiver
    });
    drop(runtime);
    let messages =
        std::iter::from_fn(|| receiver.blocking_recv()).map(|it| it.map_err(|error| error.kind()));
    assert_eq!(Vec::from_iter(messages), [Ok(0), Ok(0), Err(ErrorKind::Abandoned)]);
}
