//! The sink that the kit gives to a sink adaptor.

use std::{
    collections::VecDeque,
    fmt, io, mem,
    pin::Pin,
    sync::{
        Arc, Mutex, Weak,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    task::{Context, Poll, Waker},
};

use futures_core::Stream;
use futures_sink::Sink;

use super::sink_driver::SinkCall;
use crate::{
    Rule,
    harness::{Recorder, lock},
    oracle::Breach,
};

/// How a pipe behaves.
#[derive(Clone)]
pub struct PipeConfig {
    pub capacity: usize,
    /// The call that fails, once. A later failure would hide that the first was swallowed.
    pub fails_at: Option<SinkCall>,
    pub has_failed: Arc<AtomicBool>,
}

impl Default for PipeConfig {
    fn default() -> Self {
        Self { capacity: 4, fails_at: None, has_failed: Arc::default() }
    }
}

/// The inner sink of an [adaptor](crate::SinkTck::adaptor). It holds a few elements, and passes
/// them on only while it is being flushed. It fails when a check needs it to.
pub struct Pipe<T> {
    shared: Arc<Mutex<Shared<T>>>,
    buffer: VecDeque<T>,
    config: PipeConfig,
    recorder: Weak<Recorder>,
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
    pub(super) fn new(config: PipeConfig, recorder: &Arc<Recorder>) -> (Self, PipeReader<T>) {
        let shared = Shared { passing: None, is_closed: false, is_broken: false, waiter: None };
        let shared = Arc::new(Mutex::new(shared));
        (
            Self {
                shared: shared.clone(),
                buffer: VecDeque::new(),
                config,
                recorder: Arc::downgrade(recorder),
            },
            PipeReader(shared),
        )
    }

    /// Passes on as many elements as `call` must.
    fn drain(&mut self, call: SinkCall, cx: &Context<'_>) -> Poll<io::Result<()>> {
        self.recorder.upgrade().inspect(|recorder| recorder.threads.register());
        let PipeConfig { capacity, fails_at, has_failed } = &self.config;
        if *fails_at == Some(call) && !has_failed.swap(true, SeqCst) {
            return Poll::Ready(Err(io::Error::other("the kit's sink has failed")));
        }
        let kept = if call == SinkCall::Ready { capacity - 1 } else { 0 };
        let (waker, mut shared) = (cx.waker().clone(), lock(&self.shared));
        if shared.is_broken {
            return Poll::Ready(Err(io::ErrorKind::BrokenPipe.into()));
        }
        let mut reader = None;
        if self.buffer.len() > kept && shared.passing.is_none() {
            (shared.passing, reader) = (self.buffer.pop_front(), shared.waiter.take());
        }
        let is_drained = self.buffer.len() <= kept;
        let _earlier = (!is_drained).then(|| shared.waiter.replace(waker));
        drop(shared);
        reader.into_iter().for_each(Waker::wake);
        if is_drained { Poll::Ready(Ok(())) } else { Poll::Pending }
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
        self.drain(SinkCall::Ready, cx)
    }

    fn start_send(mut self: Pin<&mut Self>, item: T) -> io::Result<()> {
        if let Some(recorder) =
            self.recorder.upgrade().filter(|_| self.buffer.len() >= self.config.capacity)
        {
            let message = "it called `start_send` on an inner sink that was not ready";
            recorder.fail_at("the inner sink is full", Breach::new(Rule::WithinDemand, message));
        }
        self.buffer.push_back(item);
        Ok(())
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.drain(SinkCall::Flush, cx)
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.drain(SinkCall::Close, cx)
            .map_ok(|()| change(&self.shared, |shared| shared.is_closed = true))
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
        let mut answer = Poll::Pending;
        let mut shared = lock(&self.0);
        if shared.passing.is_some() || shared.is_closed {
            answer = Poll::Ready(shared.passing.take());
        }
        let writer =
            mem::replace(&mut shared.waiter, answer.is_pending().then(|| cx.waker().clone()));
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
