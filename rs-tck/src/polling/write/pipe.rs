//! The sink that the kit gives to a sink adaptor.

use std::{
    collections::VecDeque,
    fmt, io, mem,
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll, Waker, ready},
};

use futures_core::Stream;
use futures_sink::Sink;

use crate::{
    Rule,
    harness::lock,
    polling::{Gates, input::Gate},
};

/// The inner sink of an [adaptor](crate::SinkTck::adaptor). It holds a few elements, and passes
/// them on only while it is being flushed. It fails when a check needs it to.
pub struct Pipe<T> {
    shared: Arc<Mutex<Shared<T>>>,
    buffer: VecDeque<T>,
    capacity: usize,
    gate: Gate,
}

/// The far end. It ends when the pipe is closed, and not when it is merely dropped.
#[expect(missing_debug_implementations, reason = "users never hold one")]
pub struct PipeReader<T>(Arc<Mutex<Shared<T>>>);

struct Shared<T> {
    passing: Option<T>,
    is_closed: bool,
    is_broken: bool,
    /// The two ends never wait at the same time.
    waiter: Option<Waker>,
}

impl<T> Pipe<T> {
    pub(crate) fn new(capacity: usize, gates: &Arc<Gates>) -> (Self, PipeReader<T>) {
        let shared = Shared { passing: None, is_closed: false, is_broken: false, waiter: None };
        let (shared, gate) = (Arc::new(Mutex::new(shared)), Gate::new(gates));
        let pipe = Self { shared: shared.clone(), buffer: VecDeque::new(), capacity, gate };
        (pipe, PipeReader(shared))
    }

    /// Passes elements on until it has only `kept`.
    fn drain(&mut self, kept: usize, cx: &Context<'_>) -> Poll<io::Result<()>> {
        while self.buffer.len() > kept {
            let (waker, mut shared) = (cx.waker().clone(), lock(&self.shared));
            if shared.is_broken {
                break;
            }
            if shared.passing.is_some() {
                let _earlier = shared.waiter.replace(waker);
                drop(shared);
                return Poll::Pending;
            }
            drop(shared);
            ready!(self.gate.poll_pass(cx));
            change(&self.shared, |shared| shared.passing = self.buffer.pop_front());
        }
        let is_broken = lock(&self.shared).is_broken;
        let broken = || Err(io::ErrorKind::BrokenPipe.into());
        Poll::Ready(if is_broken { broken() } else { self.gate.gates.attempt() })
    }

    /// As `start_send`, and it cannot fail. `size` is 1, or a number of bytes.
    pub(crate) fn push(&mut self, item: T, size: usize) {
        self.gate.gates.count_pulled(size as u64);
        if self.buffer.len() >= self.capacity {
            let message = "it called `start_send` on an inner sink that was not ready";
            self.gate.gates.fail("the inner sink is full", Rule::WithinDemand, message);
        }
        self.buffer.push_back(item);
    }
}

fn change<T>(shared: &Mutex<Shared<T>>, change: impl FnOnce(&mut Shared<T>)) {
    let mut shared = lock(shared);
    change(&mut shared);
    let waiter = shared.waiter.take();
    drop(shared);
    waiter.into_iter().for_each(Waker::wake);
}

impl<T> Unpin for Pipe<T> {}

impl<T> Sink<T> for Pipe<T> {
    type Error = io::Error;

    fn poll_ready(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let kept = self.capacity - 1;
        self.drain(kept, cx)
    }

    fn start_send(mut self: Pin<&mut Self>, item: T) -> io::Result<()> {
        self.gate.gates.attempt().map(|()| self.push(item, 1))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.drain(0, cx)
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.drain(0, cx).map_ok(|()| change(&self.shared, |shared| shared.is_closed = true))
    }
}

impl<T> fmt::Debug for Pipe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipe").field("held", &self.buffer.len()).finish_non_exhaustive()
    }
}

impl<T> Stream for PipeReader<T> {
    type Item = T;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        let (waker, mut shared) = (cx.waker().clone(), lock(&self.0));
        let mut answer = Poll::Pending;
        if shared.passing.is_some() || shared.is_closed {
            answer = Poll::Ready(shared.passing.take());
        }
        let writer = mem::replace(&mut shared.waiter, answer.is_pending().then_some(waker));
        drop(shared);
        writer.filter(|_| answer.is_ready()).into_iter().for_each(Waker::wake);
        answer
    }
}

impl<T> Drop for PipeReader<T> {
    fn drop(&mut self) {
        let mut unread = None;
        change(&self.0, |shared| (shared.is_broken, unread) = (true, shared.passing.take()));
    }
}
