//! Prefetch on a spawned task, through a bounded channel.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures::stream::{FusedStream, Stream, StreamExt};
use rs_tck::Element;
use tokio::sync::{Notify, mpsc};
use tokio::task::JoinHandle;

use super::BoxStream;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// Counts on a failed send to stop the task, which never comes while the input is idle.
    Detaches,
    /// The task waits for the first poll, and only a stream that was polled aborts it.
    AbortsOnlyIfPolled,
}

struct Prefetcher {
    fault: Option<Fault>,
    output: mpsc::Receiver<Element>,
    task: JoinHandle<()>,
    /// Taken by the first poll.
    start: Option<Arc<Notify>>,
    done: bool,
}

pub fn prefetcher(mut input: BoxStream, fault: Option<Fault>) -> BoxStream {
    let (sender, output) = mpsc::channel(32);
    let start = Arc::new(Notify::new());
    let started = start.clone();
    let task = tokio::spawn(async move {
        if fault == Some(Fault::AbortsOnlyIfPolled) {
            started.notified().await;
        }
        while let Some(element) = input.next().await {
            if sender.send(element).await.is_err() {
                break;
            }
        }
    });
    Box::pin(Prefetcher { fault, output, task, start: Some(start), done: false })
}

impl Stream for Prefetcher {
    type Item = Element;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Element>> {
        if let Some(start) = self.start.take() {
            start.notify_one();
        }
        let next = ready!(self.output.poll_recv(cx));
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
