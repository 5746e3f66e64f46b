use std::{future::ready, sync::Arc};

use atomr_streams::{OverflowStrategy, Sink, Source};
use tokio::runtime::Handle;

use super::until_idle;

/// Drops what `build` makes of a silent input. Gives the inputs and the tasks that are left.
async fn left_after_drop<T>(build: impl FnOnce(Source<u8>) -> T) -> (usize, usize) {
    let (sender, receiver) = tokio::sync::mpsc::unbounded_channel();
    let subject = build(Source::from_receiver(receiver));
    until_idle().await;
    drop(subject);
    until_idle().await;
    (usize::from(!sender.is_closed()), Handle::current().metrics().num_alive_tasks())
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
