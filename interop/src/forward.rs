//! The one stage behind every sink that writes to something foreign.

use std::{
    pin::Pin,
    task::{self, Poll, ready},
};

use futures_util::future::BoxFuture;
use rs_impl::{prelude::*, stage::*};

pub struct Destination<K> {
    pub sink: K,
    /// The most elements to prefetch at present.
    pub prefetch: fn(&K) -> usize,
    /// Ready, with the stream's end, once nobody reads from the sink.
    pub gone: Option<BoxFuture<'static, Result<(), Error>>>,
    pub on_failure: Option<Box<dyn FnOnce(Error) + Send>>,
}

impl<K> Destination<K> {
    pub fn new(sink: K) -> Self {
        Self { sink, prefetch: |_| usize::MAX, gone: None, on_failure: None }
    }

    /// Emits one `()` once the sink is closed.
    pub fn into_stage<T>(self, input: Inlet<T>) -> Forward<T, K> {
        let Self { sink, prefetch, gone, on_failure } = self;
        let (sink, progress) = (Box::pin(sink), Progress::Flushed);
        Forward { input, sink, prefetch, gone, on_failure, progress }
    }
}

pub struct Forward<T, K> {
    input: Inlet<T>,
    sink: Pin<Box<K>>,
    prefetch: fn(&K) -> usize,
    gone: Option<BoxFuture<'static, Result<(), Error>>>,
    on_failure: Option<Box<dyn FnOnce(Error) + Send>>,
    progress: Progress,
}

#[derive(PartialEq)]
enum Progress {
    Flushed,
    Unflushed,
    Closed,
}

impl<T: Send + 'static, K: futures_util::Sink<T, Error = Error>> Forward<T, K> {
    /// Sends what has arrived. Only a step that finds nothing flushes or closes.
    fn advance(&mut self, task: &mut task::Context<'_>) -> Poll<Result<Step, Error>> {
        if self.input.len() > 0 {
            while self.input.len() > 0 {
                ready!(self.sink.as_mut().poll_ready(task))?;
                self.input.next().map_or(Ok(()), |item| self.sink.as_mut().start_send(item))?;
                self.progress = Progress::Unflushed;
            }
            return Poll::Ready(Ok(Step::Again));
        }
        if self.input.is_complete() {
            ready!(self.sink.as_mut().poll_close(task))?;
            self.progress = Progress::Closed;
            return Poll::Ready(Ok(Step::Again));
        }
        if self.progress == Progress::Unflushed {
            // Upstream's failure is the cause, and an error of the flush only follows from it.
            let flushed = ready!(self.sink.as_mut().poll_flush(task));
            flushed.or_else(|error| if self.input.is_drained() { Ok(()) } else { Err(error) })?;
            self.progress = Progress::Flushed;
        }
        Poll::Ready(Ok(self.input.outcome()))
    }
}

impl<T: Send + 'static, K> Stage for Forward<T, K>
where
    K: futures_util::Sink<T, Error = Error> + Send + 'static,
{
    type Item = ();

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<()>>) -> Result<Step, Error> {
        if self.progress == Progress::Closed {
            return Ok(if cx.emit_held(&mut Some(())) { Step::Complete } else { Step::Wait });
        }
        self.input.pull_at_most(cx, (self.prefetch)(&self.sink));
        let task = &mut task::Context::from_waker(cx.waker());
        let step = match self.advance(task)? {
            Poll::Ready(step) => step,
            Poll::Pending => self.input.wait(),
        };
        // A reader that leaves after the last element has missed nothing.
        match self
            .gone
            .as_mut()
            .filter(|_| !self.input.is_drained())
            .map(|it| it.as_mut().poll(task))
        {
            Some(Poll::Ready(end)) => end.map(|()| Step::Complete),
            _ => Ok(step),
        }
    }

    fn halted(&mut self, cause: &Error) {
        self.on_failure.take().into_iter().for_each(|tell| tell(cause.clone()));
    }

    fn home(&self) -> Home {
        Home::Task("from_sink")
    }
}
