//! Streams that are run into a sink and awaited.

use std::{
    future::poll_fn,
    mem,
    ops::ControlFlow::{self, Break, Continue},
    task::Poll,
};

use rs_api::{Error, Publisher};

use super::{
    collect::Collect,
    consumer::{Consume, Consumer},
    fold::Fold,
    for_each::Ignore,
};
use crate::{
    Sink, Source, SourceDef, TransformOps,
    engine::{Lap, Runner, Steps, TimeBudget, discard, guarded},
};

/// A look at the clock costs more than a short stream, so this many steps are not timed.
const FIRST_LAP: usize = 256;

impl<T: Send + 'static, D: SourceDef<Item = T>> Source<T, D> {
    /// Runs the stream into [`Sink::fold`]. It starts when polled, and is cancelled when dropped.
    ///
    /// A stream that is [at hand](Publisher::IS_AT_HAND) runs on the task that awaits it, as one
    /// iterator. After its first 256 steps it yields every 200 µs, on any executor. The same goes for
    /// [`run_collect`](Self::run_collect) and [`run_for_each`](Self::run_for_each).
    #[doc(alias = "runFold")]
    pub fn run_fold<A, F>(self, initial: A, f: F) -> impl Future<Output = Result<A, Error>> + Send
    where
        A: Send + 'static,
        F: FnMut(A, T) -> A + Send + 'static,
    {
        self.consume(Fold { accumulator: initial, f })
    }

    /// Runs the stream into [`Sink::collect`]. It starts when polled, and is cancelled when
    /// dropped.
    pub async fn run_collect<C>(self) -> Result<C, Error>
    where
        C: Default + Extend<T> + Send + 'static,
    {
        self.consume(Collect::default()).await
    }

    /// Runs the stream into [`Sink::for_each`]. It starts when polled, and is cancelled when
    /// dropped.
    #[doc(alias = "runForeach")]
    pub async fn run_for_each<F>(self, f: F) -> Result<(), Error>
    where
        F: FnMut(T) + Send + 'static,
    {
        self.map(f).consume(Ignore).await
    }

    #[inline]
    async fn consume<C: Consumer<T>>(self, consumer: C) -> Result<C::Output, Error> {
        if const { !Self::IS_AT_HAND } {
            let sink = Sink::from_def(Consume::new("run", consumer));
            return self.run_with(sink).cancel_on_drop().await;
        }
        match lap(self.into_steps(), consumer, FIRST_LAP) {
            Break(result) => result,
            Continue((steps, consumer)) => Box::pin(keep_time(steps, consumer)).await,
        }
    }
}

/// Gives `consumer` the elements of at most `limit` steps. All goes by value, so that the compiler
/// can keep it in registers.
#[inline]
fn lap<T, S: Steps<T>, C: Consumer<T>>(
    mut steps: S,
    consumer: C,
    limit: usize,
) -> ControlFlow<Result<C::Output, Error>, (S, C)> {
    let mut end = None;
    let lap = Lap { steps: &mut steps, left: limit, end: &mut end };
    match (guarded(|| consumer.consume(lap)), end) {
        (Ok(consumer), None) => Continue((steps, consumer)),
        (Ok(consumer), Some(end)) => {
            Break(end.and(discard(steps)).and_then(|()| guarded(|| consumer.finish())?))
        }
        (Err(panic), _) => Break(Err(panic)),
    }
}

/// Runs laps, and yields to the executor whenever the time budget is spent.
async fn keep_time<T, C: Consumer<T>>(
    mut steps: impl Steps<T>,
    mut consumer: C,
) -> Result<C::Output, Error> {
    let mut budget = TimeBudget::default();
    loop {
        let limit = budget.batch_limit();
        (steps, consumer) = match lap(steps, consumer, limit) {
            Break(result) => return result,
            Continue(parts) => parts,
        };
        if !budget.step(limit) {
            budget.pause();
            yield_now().await;
            budget.resume(Runner::Task);
        }
    }
}

async fn yield_now() {
    let mut has_yielded = false;
    poll_fn(|cx| {
        if mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
