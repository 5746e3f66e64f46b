//! An inlet that a future reads, and no stage.

use std::{
    pin::pin,
    sync::Arc,
    task::{self, Poll, Wake, ready},
};

use futures_util::task::AtomicWaker;
use rs_api::Error;

use crate::engine::{Feeder, Inlet};

pub struct Reader<T> {
    inlet: Inlet<T>,
    prefetch: usize,
    task: Arc<Task>,
}

/// An inlet keeps one waker for good, and the reader may move between tasks.
#[derive(Default)]
struct Task(AtomicWaker);

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.0.wake();
    }
}

impl<T: Send + 'static> Reader<T> {
    /// It prefetches from the start.
    pub fn new(prefetch: usize) -> (Feeder<T>, Self) {
        let ((feeder, mut inlet), task) = (Inlet::new(), Arc::<Task>::default());
        inlet.listen(task.clone().into());
        inlet.refill(prefetch);
        (feeder, Self { inlet, prefetch, task })
    }

    #[inline]
    pub fn poll_next(&mut self, cx: &mut task::Context<'_>) -> Poll<Result<Option<T>, Error>> {
        match self.inlet.next() {
            Some(item) => Poll::Ready(Ok(Some(item))),
            None => self.poll_refilled(cx),
        }
    }

    #[cold]
    fn poll_refilled(&mut self, cx: &mut task::Context<'_>) -> Poll<Result<Option<T>, Error>> {
        // A synchronous source always has more, and this task would never yield.
        ready!(pin!(tokio::task::coop::consume_budget()).poll(cx));
        self.task.0.register(cx.waker());
        self.inlet.refill(self.prefetch);
        match (self.inlet.next(), self.inlet.end()) {
            (Some(item), _) => Poll::Ready(Ok(Some(item))),
            (None, Some(end)) => Poll::Ready(end.clone().map(|()| None)),
            (None, None) => Poll::Pending,
        }
    }
}
