use std::sync::{Arc, mpsc};

use futures::{FutureExt, StreamExt, TryStreamExt, executor::block_on, stream};
use rs_impl::prelude::*;
use rs_interop::stream::{from_stream, to_stream};

use crate::{eventually, in_time, outcome, then_a_snag};

#[test]
fn a_publisher_is_read_on_another_executor_and_only_so_far_ahead() {
    let (sender, reads) = mpsc::channel();
    let source = Source::from_iter(0..).inspect(move |_| sender.send(()).unwrap());
    let mut numbers = to_stream(source).read_ahead(8);
    assert_eq!(reads.try_iter().count(), 0);
    assert_eq!(
        block_on(numbers.by_ref().take(100).try_collect::<Vec<_>>()).unwrap(),
        Vec::from_iter(0..100)
    );
    assert!(reads.try_iter().count() <= 108);
    drop(numbers);
    assert_eq!(reads.try_recv(), Err(mpsc::TryRecvError::Disconnected));
}

#[test]
fn a_failure_is_the_last_item() {
    let items = block_on(to_stream(then_a_snag(vec![1])).map(|it| it.ok()).collect::<Vec<_>>());
    assert_eq!(items, [Some(1), None]);
}

#[tokio::test]
async fn a_next_that_is_dropped_loses_nothing() {
    let (source, queue) = Source::queue(1, Overflow::Backpressure).pre_materialize();
    let mut numbers = to_stream(source);
    for number in 0..50 {
        assert!(numbers.next().now_or_never().is_none());
        queue.offer(number).await.unwrap();
        assert_eq!(in_time(numbers.next()).await.unwrap().unwrap(), number);
    }
}

#[tokio::test]
async fn an_endless_stream_lets_other_tasks_run_in_both_directions() {
    let token = Arc::new(());
    let read = tokio::spawn(to_stream(Source::repeat(token.clone())).for_each(async |_| {}));
    let run = from_stream(stream::repeat(token.clone())).run_with(Sink::ignore());
    tokio::task::yield_now().await;
    read.abort();
    run.cancel();
    eventually(|| Arc::strong_count(&token) == 1).await;
}

#[tokio::test]
async fn a_stream_that_panics_fails_behind_its_elements() {
    let (seen, failure) =
        outcome(from_stream(stream::iter(0..).inspect(|x| assert!(*x < 9)))).await;
    assert_eq!((seen.len(), failure.unwrap().kind()), (9, ErrorKind::Panic));
}
