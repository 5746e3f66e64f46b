use std::{future::ready, pin::pin};

use futures::{
    AsyncReadExt, FutureExt, SinkExt, Stream, StreamExt, TryStreamExt,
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

#[test]
fn buffer_holds_no_more_than_its_capacity() {
    // The inner sink takes one element, and is then never ready.
    let inner = sink::unfold((), |(), _: u8| std::future::pending::<Result<(), ()>>());
    let mut buffer = pin!(inner.buffer(8));
    let taken = (0..100).take_while(|&it| buffer.feed(it).now_or_never().is_some()).count();
    assert_eq!(taken, 1 + 8);
}

#[test]
fn chain_gives_all_that_is_due() {
    let (sender, receiver) = mpsc::unbounded();
    let mut chain = receiver.into_async_read().chain(&b"tail"[..]);
    let mut read = || chain.read(&mut [0; 9]).now_or_never().map(Result::unwrap);
    assert_eq!(read(), None);
    sender.unbounded_send(Ok(b"ab")).unwrap();
    assert_eq!([read(), read()], [Some(2), None]);
    drop(sender);
    assert_eq!(read(), Some(4));
}
