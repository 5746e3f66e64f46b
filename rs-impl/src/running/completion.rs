use std::{
    fmt,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use rs_api::{Error, ErrorKind, Subscription};
use tokio::sync::oneshot;

use crate::engine::Upstream;

/// The result of a running stream, as a future. It works on any executor.
///
/// Like a `JoinHandle`, it detaches when dropped: the stream goes on, and a failure that nobody
/// looks at is logged through `tracing`.
///
/// ```
/// use rs_impl::prelude::*;
///
/// # #[tokio::main] async fn main() {
/// let endless = Source::from_iter(0_u64..).run_with(Sink::for_each(drop));
/// endless.cancel();
/// assert_eq!(endless.await.unwrap_err().kind(), ErrorKind::Cancelled);
/// # }
/// ```
pub struct Completion<T> {
    result: oneshot::Receiver<Result<T, Unseen>>,
    upstream: Arc<Upstream>,
    detaches: bool,
}

impl<T> Completion<T> {
    /// Cancels the stream. Unless it ends first, the result is an [`ErrorKind::Cancelled`], which
    /// comes once the stream has let go of its sink.
    pub fn cancel(&self) {
        self.upstream.cancel();
    }

    /// Makes a drop of this handle cancel the stream.
    #[must_use = "dropping this cancels the stream"]
    pub fn cancel_on_drop(mut self) -> Self {
        self.detaches = false;
        self
    }
}

impl<T> Future for Completion<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.result).poll(cx).map(|result| match result {
            Ok(result) => result.map_err(Unseen::see),
            Err(_) => Err(cancelled()),
        })
    }
}

impl<T> Drop for Completion<T> {
    fn drop(&mut self) {
        if !self.detaches {
            self.cancel();
        }
    }
}

impl<T> fmt::Debug for Completion<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Completion").finish_non_exhaustive()
    }
}

pub fn cancelled() -> Error {
    Error::with_kind(ErrorKind::Cancelled, "the stream was cancelled")
}

/// The sink's side of a [`Completion`].
pub struct Promise<T> {
    result: Option<oneshot::Sender<Result<T, Unseen>>>,
    pub upstream: Arc<Upstream>,
}

impl<T> Promise<T> {
    pub fn new() -> (Self, Completion<T>) {
        Self::requesting(0)
    }

    /// Its subscription is asked for `demand` as soon as it comes.
    pub fn requesting(demand: u64) -> (Self, Completion<T>) {
        let (sender, result) = oneshot::channel();
        let upstream = Arc::new(Upstream::requesting(demand));
        let promise = Self { result: Some(sender), upstream: upstream.clone() };
        (promise, Completion { result, upstream, detaches: true })
    }

    /// The first result stands.
    pub fn keep(&mut self, result: Result<T, Error>) {
        if let Some(sender) = self.result.take() {
            _ = sender.send(result.map_err(|error| Unseen { error, seen: false }));
        }
    }
}

impl<T> Drop for Promise<T> {
    fn drop(&mut self) {
        // R1. After a cancel nothing is sent, which the other side reads as "cancelled".
        if self.result.is_some() && self.upstream.disconnect() {
            self.keep(Err(Error::abandoned()));
        }
    }
}

/// A failure that logs itself unless somebody takes it.
struct Unseen {
    error: Error,
    seen: bool,
}

impl Unseen {
    fn see(mut self) -> Error {
        self.seen = true;
        self.error.clone()
    }
}

impl Drop for Unseen {
    fn drop(&mut self) {
        if !self.seen {
            tracing::error!(error = %self.error, "a stream failed, and nobody awaited its result");
        }
    }
}
