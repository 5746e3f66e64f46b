use std::{future::ready, pin::pin};

use futures::{
    FutureExt, SinkExt, Stream, StreamExt,
    channel::{mpsc, oneshot},
    sink, stream,
};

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
#[should_panic = "resumed after completion"]
fn with_polls_its_failed_future_on_close() {
    let inner = sink::drain::<u8>().sink_map_err(|_| ());
    let mut with = pin!(inner.with(async |_: u8| Err::<u8, ()>(())));
    assert_eq!(with.send(1).now_or_never(), Some(Err(())));
    _ = with.close().now_or_never();
}
