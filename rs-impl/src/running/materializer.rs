use std::{fmt, sync::Arc};

use rs_api::{Error, ErrorKind};
use tokio::runtime::Handle;

use crate::{
    Runnable, RunnableDef,
    blueprint::at_least_one,
    engine::{Executor, Scope, Shutdown},
};

/// Runs streams with settings in common, and can shut them all down. Clones share the streams.
/// Dropping it leaves them running.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let materializer = Materializer::new();
/// let (events, count) = materializer.run(Source::queue(8, Overflow::Backpressure).to_mat(Sink::count(), Keep::both));
/// events.offer("started").await?;
/// materializer.shutdown().await;
/// assert_eq!(count.await?, 1);
/// # Ok(()) }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Materializer {
    scope: Scope,
    shutdown: Arc<Shutdown>,
}

impl Materializer {
    /// Runs each stream as [`Runnable::run`] does.
    pub fn new() -> Self {
        let shutdown = Arc::<Shutdown>::default();
        Self { scope: Scope::default().with(|it| it.shutdown = Some(shutdown.clone())), shutdown }
    }

    /// Runs the streams on the tasks of `runtime`, from whichever thread they are started.
    pub fn runtime(self, runtime: Handle) -> Self {
        let scope =
            self.scope.with(|it| (it.runtime, it.executor) = (Some(runtime), Executor::Runtime));
        Self { scope, ..self }
    }

    /// Sets the [`prefetch`](crate::Attributes::prefetch) of its streams.
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    #[track_caller]
    pub fn buffer(self, size: usize) -> Self {
        let size = at_least_one("Materializer::buffer", "size", size);
        Self { scope: self.scope.with(|it| (it.buffer, it.prefetch) = (size, size)), ..self }
    }

    /// Starts a stream, and returns its materialized value. After a shutdown or an abort, the
    /// stream ends at once, in that way.
    pub fn run<D: RunnableDef>(&self, stream: Runnable<D>) -> D::Mat {
        stream.run_in(&self.scope)
    }

    /// Completes every source now. The future is ready when the elements that were accepted have
    /// gone through, and every stream has ended.
    ///
    /// A queue is closed and gives up what it holds. As at any completion, a `zip` drops the elements
    /// that have no partner. A publisher from elsewhere is cancelled. The
    /// streams that `flat_map_merge` and its like make of elements run to their end, so if one may
    /// be endless, follow this with [`abort`](Self::abort) after a time. A loop drops what is still
    /// going round, and its input too if it has had no first element yet. A hub with no consumer drops what it holds, and fails any that comes later.
    pub fn shutdown(&self) -> impl Future<Output = ()> + Send + use<> {
        self.shutdown.drain.trigger(Ok(()));
        self.ended()
    }

    /// Fails every stream now, with [`ErrorKind::Aborted`], and drops the elements that they hold.
    /// The future is ready when they have all ended.
    pub fn abort(&self) -> impl Future<Output = ()> + Send + use<> {
        let error = Error::with_kind(ErrorKind::Aborted, "the stream's materializer was aborted");
        self.shutdown.abort.trigger(Err(error));
        self.ended()
    }

    fn ended(&self) -> impl Future<Output = ()> + Send + use<> {
        let shutdown = self.shutdown.clone();
        async move { shutdown.idle().await }
    }
}

impl Default for Materializer {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Materializer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Materializer").finish_non_exhaustive()
    }
}
