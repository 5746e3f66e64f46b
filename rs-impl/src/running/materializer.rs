use std::{fmt, sync::Arc, time::Duration};

use rs_api::{Error, ErrorKind};
use tokio::runtime::Handle;

use crate::{
    Runnable, RunnableDef,
    blueprint::at_least_one,
    engine::{Executor, Scope, Shutdown},
    running::kill_switch::abort_after,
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

    /// Stops every stream gracefully: its sources take in nothing new, and all that was accepted
    /// goes through. The future is ready when every stream has ended.
    ///
    /// | part | what it does |
    /// |---|---|
    /// | a queue or a channel | closes, and gives up what it holds |
    /// | a file, a socket or a body | fails with [`Stopped`](ErrorKind::Stopped); `lines` and `decode_frames` then complete after the last whole one |
    /// | any other source | completes |
    /// | a publisher from elsewhere | is cancelled |
    /// | a stream made of an element, as by `flat_map_merge` | runs to its end |
    /// | a loop | runs until nothing goes round, and fails with `Stopped` if 100,000 elements still do |
    /// | a hub with no consumer | lets upstream finish, and fails a consumer that comes later |
    ///
    /// As at any completion, a `zip` drops the elements that have no partner. Work that was accepted
    /// may take any time, which [`shutdown_within`](Self::shutdown_within) limits.
    pub fn shutdown(&self) -> impl Future<Output = ()> + Send + use<> {
        self.shutdown.drain.trigger(Ok(()));
        self.ended()
    }

    /// Like [`shutdown`](Self::shutdown). If some stream has not ended after `limit`, the future
    /// [aborts](Self::abort) them and gives [`TimedOut`](ErrorKind::TimedOut). Await it inside Tokio.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::{future::pending, time::Duration};
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
    /// let materializer = Materializer::new();
    /// let stuck = Source::single(1).map_async(1, |_| pending::<()>());
    /// let done = materializer.run(stuck.to_mat(Sink::ignore(), Keep::right));
    /// # tokio::task::yield_now().await;
    /// let late = materializer.shutdown_within(Duration::from_secs(10)).await.unwrap_err();
    /// assert_eq!((late.kind(), done.await.unwrap_err().kind()), (ErrorKind::TimedOut, ErrorKind::Aborted));
    /// # }
    /// ```
    pub fn shutdown_within(
        &self,
        limit: Duration,
    ) -> impl Future<Output = Result<(), Error>> + Send + use<> {
        self.shutdown.drain.trigger(Ok(()));
        abort_after(self.shutdown.abort.clone(), limit)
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
        async move { shutdown.abort.idle().await }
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
