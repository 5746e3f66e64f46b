//! An inlet that a future reads, and no stage.

use std::{
    sync::Arc,
    task::{self, Poll, Wake},
};

use futures_util::task::AtomicWaker;
use rs_api::Error;

use super::{Feeder, Inlet};

pub struct Reader<T> {
    inlet: Inlet<T>,
    window: usize,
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
    /// It reads `window` elements ahead from the start.
    pub fn new(window: usize) -> (Feeder<T>, Self) {
        let ((feeder, mut inlet), task) = (Inlet::new(), Arc::<Task>::default());
        inlet.listen(task.clone().into());
        inlet.refill(window);
        (feeder, Self { inlet, window, task })
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.inlet.len() == 0
    }

    #[inline]
    pub fn poll_next(&mut self, cx: &mut task::Context<'_>) -> Poll<Result<Option<T>, Error>> {
        if self.is_empty() {
            self.task.0.register(cx.waker());
            self.inlet.refill(self.window);
        }
        match (self.inlet.next(), self.inlet.end()) {
            (Some(item), _) => Poll::Ready(Ok(Some(item))),
            (None, Some(end)) => Poll::Ready(end.clone().map(|()| None)),
            (None, None) => Poll::Pending,
        }
    }
}
