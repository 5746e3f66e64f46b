use std::{
    panic::AssertUnwindSafe,
    task::{self, Poll},
};

use futures_buffered::FuturesOrdered;
use futures_util::{FutureExt, StreamExt, future::CatchUnwind};
use rs_api::{Error, Subscriber};

use crate::engine::{
    Context, Feeder, Home, Inlet, Operator, Queue, READ_AHEAD, Stage, Step, start_flow,
};

#[derive(Clone)]
pub struct MapAsync<F> {
    pub parallelism: usize,
    pub f: F,
}

impl<T, F, Fut> Operator<T> for MapAsync<F>
where
    T: Send + 'static,
    F: FnMut(T) -> Fut + Send + 'static,
    Fut: Future<Output: Send + 'static> + Send + 'static,
{
    type Item = Fut::Output;
    type Input<S: Subscriber<Fut::Output>> = Feeder<T>;

    fn wrap<S: Subscriber<Fut::Output>>(self, downstream: S) -> Feeder<T> {
        start_flow(downstream, Home::Task("map_async"), |input| Mapping {
            input,
            map: self,
            running: FuturesOrdered::new(),
            finished: Queue::new(),
        })
    }
}

struct Mapping<T, F, Fut: Future> {
    input: Inlet<T>,
    map: MapAsync<F>,
    /// With `finished`, at most `parallelism`.
    running: FuturesOrdered<CatchUnwind<AssertUnwindSafe<Fut>>>,
    finished: Queue<Fut::Output>,
}

impl<T, F, Fut> Stage for Mapping<T, F, Fut>
where
    T: Send + 'static,
    F: FnMut(T) -> Fut + Send + 'static,
    Fut: Future<Output: Send + 'static> + Send + 'static,
{
    type Item = Fut::Output;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Fut::Output>>) -> Result<Step, Error> {
        self.input.pull(cx, READ_AHEAD);
        let mut started = false;
        while self.running.len() + self.finished.len() < self.map.parallelism
            && let Some(future) = self.input.next_with(&mut self.map.f)
        {
            self.running.push_back(AssertUnwindSafe(future).catch_unwind());
            started = true;
        }

        // Started work goes on whether or not there is demand.
        let mut task = task::Context::from_waker(cx.waker());
        while let Poll::Ready(Some(result)) = self.running.poll_next_unpin(&mut task) {
            match result {
                Ok(output) => self.finished.push(output),
                Err(panic) => {
                    self.input.fail(Error::from_panic(panic));
                    self.running = FuturesOrdered::new();
                }
            }
        }

        cx.emit_from(&mut self.finished);
        match (started, self.running.is_empty() && self.finished.is_empty()) {
            (true, _) => Ok(Step::Again),
            (false, true) => self.input.outcome(),
            (false, false) => Ok(Step::Wait),
        }
    }
}
