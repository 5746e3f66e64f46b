//! Sources that await their elements.

use std::fmt;

use futures_util::{FutureExt, StreamExt, TryStreamExt, future::OptionFuture, stream};
use rs_api::Error;
use tokio::{sync::oneshot, task::coop::consume_budget};

use super::polled::Polled;
use crate::{
    Source,
    blueprint::Plan,
    engine::{Driven, Home},
};

/// A source that is made of the arguments `A`.
pub type Awaiting<T, A, M = ()> = Source<T, Plan<A, Driven<Polled<T>>, M>>;

impl<T: Send + 'static> Source<T> {
    /// Emits the output of a future, and completes. The future runs on a Tokio task from the start
    /// of the stream, with or without demand. A cancel drops it.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::future(async { 1 }).run_collect::<Vec<_>>().await?, [1]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "fromFuture")]
    pub fn future<F: Future<Output = T> + Send + 'static>(future: F) -> Awaiting<T, F> {
        Source::from_def(Plan::new("future", future, |future| {
            (Polled::eager(future.map(Ok).into_stream(), Home::Task("Source::future")), ())
        }))
    }

    /// Like [`future`](Self::future), and an `Err` fails the stream.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let number = Source::try_future(async { "x".parse::<u8>() });
    /// assert_eq!(number.run_collect::<Vec<_>>().await.unwrap_err().kind(), ErrorKind::User);
    /// # Ok(()) }
    /// ```
    pub fn try_future<E, F>(future: F) -> Awaiting<T, F>
    where
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        Source::from_def(Plan::new("try_future", future, |future| {
            let item = future.map(|result| result.map_err(Error::new)).into_stream();
            (Polled::eager(item, Home::Task("Source::try_future")), ())
        }))
    }

    /// Materializes a [`MaybeSender`], which later decides on one element, none, or a failure.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (answer, first) = Source::maybe().to_mat(Sink::first_option(), Keep::both).run();
    /// answer.send(42).unwrap();
    /// assert_eq!(first.await?, Some(42));
    /// # Ok(()) }
    /// ```
    pub fn maybe() -> Awaiting<T, (), MaybeSender<T>> {
        Source::from_def(Plan::new("maybe", (), |()| {
            let (sender, decision) = oneshot::channel();
            let decision = decision.map(|it| it.unwrap_or_else(|_| Some(Err(Error::abandoned()))));
            // Tokio's budget would put off a wake-up that this stage may have no task to wait for.
            let items = tokio::task::unconstrained(decision).map(stream::iter).flatten_stream();
            (Polled::eager(items, Home::Caller), MaybeSender(sender))
        }))
    }

    /// Like [`unfold`](Self::unfold), with an asynchronous function that may fail. It is called
    /// only on demand, on a Tokio task.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let pages = Source::try_unfold_async(1, async |page| {
    ///     Ok::<_, Error>((page < 3).then(|| (format!("page {page}"), page + 1)))
    /// });
    /// assert_eq!(pages.run_collect::<Vec<_>>().await?, ["page 1", "page 2"]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("unfoldAsync", "unfold_async", "try_unfold"))]
    pub fn try_unfold_async<S, E, F, Fut>(state: S, f: F) -> Awaiting<T, (S, F)>
    where
        S: Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
        F: FnMut(S) -> Fut + Send + 'static,
        Fut: Future<Output = Result<Option<(T, S)>, E>> + Send + 'static,
    {
        Source::from_def(Plan::new("try_unfold_async", (state, f), |(state, f)| {
            let items = stream::try_unfold(state, f).map_err(Error::new);
            (Polled::on_demand(items, Home::Task("Source::try_unfold_async")), ())
        }))
    }

    /// Emits the elements of one page after another. `fetch` takes a cursor, and gives a page and
    /// the next cursor, if there is one. It runs on a Tokio task, and a cancel drops its future.
    ///
    /// - **Emits** when there is demand. A page is fetched only when an element of it is wanted.
    /// - **Completes** after the page that has no next cursor.
    /// - **Fails** after the earlier pages, if `fetch` fails or panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let numbers = Source::paginate(0, async |from| {
    ///     Ok::<_, Error>((from..from + 2, (from < 2).then_some(from + 2)))
    /// });
    /// assert_eq!(numbers.run_collect::<Vec<_>>().await?, [0, 1, 2, 3]);
    /// # Ok(()) }
    /// ```
    pub fn paginate<C, P, E, F, Fut>(first: C, fetch: F) -> Awaiting<T, (C, F)>
    where
        C: Send + 'static,
        P: IntoIterator<Item = T, IntoIter: Send + 'static> + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
        F: FnMut(C) -> Fut + Send + 'static,
        Fut: Future<Output = Result<(P, Option<C>), E>> + Send + 'static,
    {
        Source::from_def(Plan::new("paginate", (first, fetch), |(first, mut fetch)| {
            let pages = stream::try_unfold(Some(first), move |cursor| {
                OptionFuture::from(cursor.map(&mut fetch)).map(Option::transpose)
            });
            let pages = pages.map_err(Error::new).map_ok(|page| stream::iter(page).map(Ok));
            // Empty pages that are ready at once must not keep the thread.
            let items = pages.then(|page| consume_budget().map(|()| page));
            (Polled::on_demand(items.try_flatten(), Home::Task("Source::paginate")), ())
        }))
    }
}

/// Decides the stream of [`Source::maybe`]. Dropping it unused fails the stream.
#[must_use = "dropping this fails the stream"]
pub struct MaybeSender<T>(oneshot::Sender<Option<Result<T, Error>>>);

impl<T> MaybeSender<T> {
    /// Emits `item`, and completes.
    ///
    /// # Errors
    ///
    /// Hands `item` back if the stream has been cancelled.
    pub fn send(self, item: T) -> Result<(), T> {
        self.0.send(Some(Ok(item))).err().flatten().and_then(Result::ok).map_or(Ok(()), Err)
    }

    /// Completes with no element.
    pub fn complete(self) {
        _ = self.0.send(None);
    }

    /// Fails the stream.
    pub fn fail(self, error: impl Into<Box<dyn std::error::Error + Send + Sync>>) {
        _ = self.0.send(Some(Err(Error::new(error))));
    }
}

impl<T> fmt::Debug for MaybeSender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MaybeSender").finish_non_exhaustive()
    }
}
