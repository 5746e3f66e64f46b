//! Each finding, shown without the kit. A test that fails here means that a crate has changed.

use std::{
    future::ready,
    pin::pin,
    sync::Arc,
    task::{Context, Poll, Waker},
    time::Duration,
};

use atomr_streams::{OverflowStrategy, Sink, Source};
use futures::{
    FutureExt, SinkExt, Stream, StreamExt,
    channel::{mpsc, oneshot},
    stream,
};
use tokio::runtime::Handle;

fn context() -> Context<'static> {
    Context::from_waker(Waker::noop())
}

/// Returns once no task can run: only then does a paused clock move.
async fn until_idle() {
    tokio::time::sleep(Duration::from_secs(3600)).await;
}

/// Drops what `build` makes of a silent input. Gives the inputs and the tasks that are left.
async fn left_after_drop<T>(build: impl FnOnce(Source<u8>) -> T) -> (usize, usize) {
    let (sender, receiver) = tokio::sync::mpsc::unbounded_channel();
    let subject = build(Source::from_receiver(receiver));
    until_idle().await;
    drop(subject);
    until_idle().await;
    (usize::from(!sender.is_closed()), Handle::current().metrics().num_alive_tasks())
}

#[test]
fn scan_promises_too_many() {
    let scan = stream::iter(0..3).scan((), |(), it| ready((it < 2).then_some(it)));
    assert_eq!(scan.size_hint(), (3, Some(3)));
    assert_eq!(scan.count().now_or_never(), Some(2));
}

#[test]
fn take_until_promises_too_many() {
    let (stop, stopped) = oneshot::channel();
    let taken = stream::iter(0..3).take_until(stopped);
    assert_eq!(taken.size_hint(), (3, Some(3)));
    stop.send(()).unwrap();
    assert_eq!(taken.count().now_or_never(), Some(0));
}

#[test]
fn unbounded_sender_never_waits() {
    let (mut sender, _receiver) = mpsc::unbounded();
    assert!((0..100_000).all(|it| sender.send(it).now_or_never() == Some(Ok(()))));
}

#[test]
fn kanal_recv_loses_an_element() {
    let (sender, receiver) = kanal::bounded_async(4);
    {
        let mut recv = pin!(receiver.recv());
        assert!(recv.as_mut().poll(&mut context()).is_pending());
        assert_eq!(sender.try_send(1), Ok(true));
    }
    assert_eq!(sender.try_send(2), Ok(true));
    assert_eq!(receiver.try_recv(), Ok(Some(2)));
}

#[test]
fn kanal_stream_repeats_an_element() {
    let (sender, receiver) = kanal::bounded_async::<u64>(4);
    // Never freed, because the channel is left pointing at it.
    let stream = Box::leak(Box::new(Box::leak(Box::new(receiver)).stream()));
    let mut poll = || stream.poll_next_unpin(&mut context());
    assert_eq!(poll(), Poll::Pending);
    assert_eq!(sender.try_send(7), Ok(true));
    assert_eq!(poll(), Poll::Ready(Some(7)));
    assert_eq!(poll(), Poll::Pending);
    assert_eq!(poll(), Poll::Ready(Some(7)));
}

#[tokio::test(start_paused = true)]
async fn atomr_map_async_leaves_nothing() {
    assert_eq!(left_after_drop(|it| it.map_async(4, ready)).await, (0, 0));
}

#[tokio::test(start_paused = true)]
async fn atomr_async_boundary_outlives_its_drop() {
    assert_eq!(left_after_drop(|it| it.async_boundary(4)).await, (1, 1));
}

#[tokio::test(start_paused = true)]
async fn atomr_buffer_outlives_its_drop() {
    assert_eq!(left_after_drop(|it| it.buffer(4, OverflowStrategy::Backpressure)).await, (1, 1));

    // Even an input that ends does not release it, once it is full.
    let element = Arc::new(());
    drop(Source::from_iter(vec![element.clone(); 9]).buffer(4, OverflowStrategy::Backpressure));
    until_idle().await;
    assert_eq!(Arc::strong_count(&element), 1 + 9);
}

#[tokio::test(start_paused = true)]
async fn atomr_queue_outlives_its_drop() {
    assert_eq!(left_after_drop(Sink::queue).await, (1, 1));
}

#[tokio::test(start_paused = true)]
async fn atomr_queue_reads_everything() {
    let mut elements = 0..100_000;
    let (unread, watch) = tokio::sync::watch::channel(elements.len());
    let input = std::iter::from_fn(move || {
        elements.next().inspect(|_| _ = unread.send_replace(elements.len()))
    });
    let _queue = Sink::queue(Source::from_iter(input));
    until_idle().await;
    assert_eq!(*watch.borrow(), 0);
}
