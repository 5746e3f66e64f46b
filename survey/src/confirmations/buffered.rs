use std::{
    future::ready,
    task::{Context, Poll},
};

use futures::{FutureExt, Stream, StreamExt, channel::mpsc, stream};
use futures_buffered::{BufferedTryStreamExt, MergeUnbounded};

use super::Task;

#[test]
fn merge_unbounded_misses_its_end() {
    // The first group holds 32 streams, so the last stream is in a second one.
    let (senders, receivers): (Vec<_>, Vec<_>) = (0..33).map(|_| mpsc::unbounded()).unzip();
    let mut merge = MergeUnbounded::from_iter(receivers);
    let (task, waker) = Task::with_waker();
    let mut context = Context::from_waker(&waker);
    senders[32].unbounded_send(7).unwrap();
    assert_eq!(merge.poll_next_unpin(&mut context), Poll::Ready(Some(7)));
    drop(senders);
    assert!(task.was_woken());

    assert_eq!(merge.poll_next_unpin(&mut context), Poll::Pending);
    assert!(merge.is_empty());
    assert!(!task.was_woken());
}

#[test]
fn try_buffered_promises_too_few() {
    fn check(mut buffered: impl Stream + Unpin) {
        assert!(buffered.next().now_or_never().is_some());
        assert_eq!(buffered.size_hint(), (0, Some(0)));
        assert_eq!(buffered.count().now_or_never(), Some(2));
    }
    let input = || stream::iter(0..3).map(|it| Ok::<_, ()>(ready(Ok::<_, ()>(it))));
    check(input().try_buffered_ordered(4));
    check(input().try_buffered_unordered(4));
}
