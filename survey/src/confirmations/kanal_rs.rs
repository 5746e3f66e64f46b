use std::{
    pin::pin,
    task::{Context, Poll},
};

use futures::StreamExt;

use super::{Task, context};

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

#[test]
fn kanal_send_wakes_its_first_waker() {
    let (sender, receiver) = kanal::bounded_async(0);
    let [(first, first_waker), (latest, latest_waker)] = [Task::with_waker(), Task::with_waker()];
    let mut send = pin!(sender.send(1));
    assert!(send.as_mut().poll(&mut Context::from_waker(&first_waker)).is_pending());
    assert!(send.as_mut().poll(&mut Context::from_waker(&latest_waker)).is_pending());
    assert_eq!(receiver.try_recv(), Ok(Some(1)));
    assert!(first.was_woken());
    assert!(!latest.was_woken());
}
