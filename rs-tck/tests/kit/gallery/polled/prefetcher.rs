//! Prefetch on a spawned task, which a semaphore bounds.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures::stream::{FusedStream, Stream, StreamExt};
use rs_tck::Element;
use tokio::sync::{Notify, Semaphore, mpsc};
use tokio::task::JoinHandle;

use super::{super::Hoarding, BoxStream};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// Counts on a failed send to stop the task, which never comes while the input is idle.
    Detaches,
    /// The task waits for the first poll, and only a stream that was polled aborts it.
    AbortsOnlyIfPolled,
    /// The bound grows from time to time.
    Hoards(Hoarding),
}

struct Prefetcher {
    fault: Option<Fault>,
    output: mpsc::UnboundedReceiver<Element>,
    room: Arc<Semaphore>,
    task: JoinHandle<()>,
    /// Taken by the first poll.
    start: Option<Arc<Notify>>,
    done: bool,
}

pub fn prefetcher(mut input: BoxStream, fault: Option<Fault>) -> BoxStream {
    let (sender, output) = mpsc::unbounded_channel();
    let room = Arc::new(Semaphore::new(32));
    if let Some(Fault::Hoards(hoarding)) = fault {
        let room = Arc::downgrade(&room);
        hoarding.start(move |burst| room.upgrade().map(|room| room.add_permits(burst as usize)));
    }
    let start = Arc::new(Notify::new());
    let (started, free) = (start.clone(), room.clone());
    let task = tokio::spawn(async move {
        if fault == Some(Fault::AbortsOnlyIfPolled) {
            started.notified().await;
        }
        while let Some(element) = input.next().await {
            tokio::select! {
                Ok(permit) = free.acquire() => permit.forget(),
                () = sender.closed() => {}
            }
            if sender.send(element).is_err() {
                break;
            }
        }
    });
    Box::pin(Prefetcher { fault, output, room, task, start: Some(start), done: false })
}

impl Stream for Prefetcher {
    type Item = Element;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Element>> {
        if let Some(start) = self.start.take() {
            start.notify_one();
        }
        let next = ready!(self.output.poll_recv(cx));
        self.room.add_permits(1);
        self.done = next.is_none();
        Poll::Ready(next)
    }
}

impl FusedStream for Prefetcher {
    fn is_terminated(&self) -> bool {
        self.done
    }
}

impl Drop for Prefetcher {
    fn drop(&mut self) {
        match self.fault {
            Some(Fault::Detaches) => {}
            Some(Fault::AbortsOnlyIfPolled) if self.start.is_some() => {}
            _ => self.task.abort(),
        }
    }
}
