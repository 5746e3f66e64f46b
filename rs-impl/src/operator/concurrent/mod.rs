//! Operators that let work overlap.

mod async_boundary;
mod call;
mod fold_async;
mod future_set;
mod map_async;
mod map_async_by_key;
mod pump;
mod results;

use std::{hash::Hash, sync::Arc};

pub use async_boundary::{Boundary, boundary};
pub use call::Plain;
use call::{Blocking, Fallible};
use fold_async::{Accumulator, Folding};
use map_async::ordered;
pub use map_async::{Mapping, unordered};
use map_async_by_key::{MappingByKey, by_key};

use crate::{
    Operators,
    blueprint::{
        at_least_one,
        picture::{Label, Role},
    },
};

impl<B: Operators> AsyncOps for B {}

/// The [`Operators`] that let work overlap. Each runs on a Tokio task.
///
/// An operator's futures share its task, and go on while downstream has no demand. It takes an
/// element from upstream only when a call can start. For work that
/// needs other cores, let the closure spawn it, or use [`map_blocking`](Self::map_blocking).
pub trait AsyncOps: Operators {
    /// Runs upstream and downstream on separate Tokio tasks, with at most `buffer` elements between
    /// them.
    ///
    /// Costly work on the two sides runs on two cores. Cheap work stays on one, which is faster.
    /// The buffer's memory grows with use.
    ///
    /// - **Emits** when the buffer has an element.
    /// - **Backpressures** when the buffer is full, until a quarter of it is free.
    /// - **Completes** after upstream does and the buffer is empty.
    /// - **Fails** likewise.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let parsed = Source::from_iter(["1", "22"]).map(str::len).async_boundary(256);
    /// assert_eq!(parsed.map(|n| n * 10).run_collect::<Vec<_>>().await?, [10, 20]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `buffer` is 0.
    #[doc(alias("async", "publishOn", "observeOn"))]
    #[track_caller]
    fn async_boundary(self, buffer: usize) -> Self::With<Self::Item, Boundary<Self::Item>> {
        let buffer = at_least_one("async_boundary", "buffer", buffer);
        self.then(Label::new("async_boundary", Role::Boundary), boundary(buffer, None))
    }

    /// Passes each element through an asynchronous function, with up to `parallelism` calls at a
    /// time, and emits the results in the order of the elements.
    ///
    /// - **Emits** when the oldest future has finished.
    /// - **Backpressures** when `parallelism` calls are running or waiting to be emitted.
    /// - **Completes** after upstream does and the last result is out.
    /// - **Fails** after the earlier results, when upstream does, or `f` or a future panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let waited = Source::from_iter([3, 1, 2]).map_async(3, async |n| {
    ///     tokio::time::sleep(Duration::from_secs(n)).await;
    ///     n
    /// });
    /// assert_eq!(waited.run_collect::<Vec<_>>().await?, [3, 1, 2]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `parallelism` is 0.
    #[doc(alias("mapAsync", "buffered", "then"))]
    #[track_caller]
    fn map_async<F, Fut>(
        self,
        parallelism: usize,
        f: F,
    ) -> Self::With<Fut::Output, Mapping<Self::Item, Plain<F>>>
    where
        F: FnMut(Self::Item) -> Fut + Send + 'static,
        Fut: Future<Output: Send + 'static> + Send + 'static,
    {
        self.then("map_async", ordered("map_async", parallelism, Plain(f)))
    }

    /// Like [`map_async`](Self::map_async), and a future that gives an `Err` fails the stream.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let numbers = Source::from_iter(["1", "two"]).try_map_async(2, async |it| it.parse::<u8>());
    /// assert_eq!(numbers.run_collect::<Vec<_>>().await.unwrap_err().kind(), ErrorKind::User);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `parallelism` is 0.
    #[doc(alias("try_buffered", "and_then"))]
    #[track_caller]
    fn try_map_async<U, E, F, Fut>(
        self,
        parallelism: usize,
        f: F,
    ) -> Self::With<U, Mapping<Self::Item, Fallible<F>>>
    where
        U: Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
        F: FnMut(Self::Item) -> Fut + Send + 'static,
        Fut: Future<Output = Result<U, E>> + Send + 'static,
    {
        self.then("try_map_async", ordered("try_map_async", parallelism, Fallible(f)))
    }

    /// Like [`map_async`](Self::map_async), and emits each result as soon as it is ready.
    ///
    /// - **Emits** when any future has finished.
    /// - **Backpressures** when `parallelism` calls are running or waiting to be emitted.
    /// - **Completes** after upstream does and the last result is out.
    /// - **Fails** after upstream does and the last result is out. If a future panics, the others
    ///   are dropped, and the failure follows the results that were ready.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let waited = Source::from_iter([3, 1, 2]).map_async_unordered(3, async |n| {
    ///     tokio::time::sleep(Duration::from_secs(n)).await;
    ///     n
    /// });
    /// assert_eq!(waited.run_collect::<Vec<_>>().await?, [1, 2, 3]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `parallelism` is 0.
    #[doc(alias("mapAsyncUnordered", "buffer_unordered"))]
    #[track_caller]
    fn map_async_unordered<F, Fut>(
        self,
        parallelism: usize,
        f: F,
    ) -> Self::With<Fut::Output, Mapping<Self::Item, Plain<F>>>
    where
        F: FnMut(Self::Item) -> Fut + Send + 'static,
        Fut: Future<Output: Send + 'static> + Send + 'static,
    {
        self.then("map_async_unordered", unordered("map_async_unordered", parallelism, Plain(f)))
    }

    /// Like [`map_async_unordered`](Self::map_async_unordered), and a future that gives an `Err`
    /// fails the stream.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let numbers = Source::from_iter(["1"]).try_map_async_unordered(2, async |it| it.parse::<u8>());
    /// assert_eq!(numbers.run_collect::<Vec<_>>().await?, [1]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `parallelism` is 0.
    #[doc(alias = "try_buffer_unordered")]
    #[track_caller]
    fn try_map_async_unordered<U, E, F, Fut>(
        self,
        parallelism: usize,
        f: F,
    ) -> Self::With<U, Mapping<Self::Item, Fallible<F>>>
    where
        U: Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
        F: FnMut(Self::Item) -> Fut + Send + 'static,
        Fut: Future<Output = Result<U, E>> + Send + 'static,
    {
        self.then(
            "try_map_async_unordered",
            unordered("try_map_async_unordered", parallelism, Fallible(f)),
        )
    }

    /// Like [`map_async`](Self::map_async), and of the elements with one key, only one at a time is
    /// worked on, in their order. Those that wait for their key count towards `parallelism`.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let deposits = Source::from_iter([("ann", 5), ("bo", 1), ("ann", 2)]);
    /// let booked = deposits.map_async_by_key(8, |(account, _)| *account, async |(_, sum)| sum);
    /// assert_eq!(booked.run_collect::<Vec<_>>().await?, [5, 1, 2]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `parallelism` is 0.
    #[doc(alias = "mapAsyncPartitioned")]
    #[track_caller]
    fn map_async_by_key<K, G, F, Fut>(
        self,
        parallelism: usize,
        key: G,
        f: F,
    ) -> Self::With<Fut::Output, MappingByKey<Self::Item, K, G, Plain<F>>>
    where
        K: Clone + Eq + Hash + Send + 'static,
        G: FnMut(&Self::Item) -> K + Send + 'static,
        F: FnMut(Self::Item) -> Fut + Send + 'static,
        Fut: Future<Output: Send + 'static> + Send + 'static,
    {
        self.then("map_async_by_key", by_key("map_async_by_key", parallelism, key, Plain(f)))
    }

    /// Like [`map_async_by_key`](Self::map_async_by_key), and a future that gives an `Err` fails
    /// the stream. The later elements of its key are not started.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let words = Source::from_iter(["1", "22"]);
    /// let numbers = words.try_map_async_by_key(8, |it| it.len(), async |it| it.parse::<u8>());
    /// assert_eq!(numbers.run_collect::<Vec<_>>().await?, [1, 22]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `parallelism` is 0.
    #[track_caller]
    fn try_map_async_by_key<K, U, E, G, F, Fut>(
        self,
        parallelism: usize,
        key: G,
        f: F,
    ) -> Self::With<U, MappingByKey<Self::Item, K, G, Fallible<F>>>
    where
        K: Clone + Eq + Hash + Send + 'static,
        U: Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
        G: FnMut(&Self::Item) -> K + Send + 'static,
        F: FnMut(Self::Item) -> Fut + Send + 'static,
        Fut: Future<Output = Result<U, E>> + Send + 'static,
    {
        self.then(
            "try_map_async_by_key",
            by_key("try_map_async_by_key", parallelism, key, Fallible(f)),
        )
    }

    /// Like [`map_async`](Self::map_async), with each call of `f` on Tokio's blocking pool. A call
    /// costs some microseconds, so group elements that take less. A cancel does not stop the calls
    /// that have started.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let sums = Source::from_iter([10, 100]).map_blocking(2, |n: u64| (1..=n).sum::<u64>());
    /// assert_eq!(sums.run_collect::<Vec<_>>().await?, [55, 5050]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `parallelism` is 0.
    #[track_caller]
    fn map_blocking<U, F>(
        self,
        parallelism: usize,
        f: F,
    ) -> Self::With<U, Mapping<Self::Item, Blocking<F>>>
    where
        U: Send + 'static,
        F: Fn(Self::Item) -> U + Send + Sync + 'static,
    {
        self.then("map_blocking", ordered("map_blocking", parallelism, Blocking(Arc::new(f))))
    }

    /// Like [`scan`](crate::TransformOps::scan), with an asynchronous function.
    ///
    /// - **Emits** `initial` at once, and then when a future has finished.
    /// - **Backpressures** while a future runs or a result waits.
    /// - **Completes** after upstream does and the last result is out.
    /// - **Fails** likewise, or when `f` or a future panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let sums = Source::from_iter(1..=3).scan_async(0, async |sum, x| sum + x);
    /// assert_eq!(sums.run_collect::<Vec<_>>().await?, [0, 1, 3, 6]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "scanAsync")]
    fn scan_async<A, F, Fut>(
        self,
        initial: A,
        f: F,
    ) -> Self::With<A, Folding<Self::Item, A, F, Fut>>
    where
        A: Clone + Send + 'static,
        F: FnMut(A, Self::Item) -> Fut + Send + 'static,
        Fut: Future<Output = A> + Send + 'static,
    {
        self.then(Label::seeding("scan_async"), Accumulator::scanning(initial, f).staged())
    }

    /// Like [`fold`](crate::GatherOps::fold), with an asynchronous function.
    ///
    /// - **Emits** when upstream has completed and the last future has finished.
    /// - **Backpressures** while a future runs.
    /// - **Completes** after the result is out.
    /// - **Fails** when upstream does, or `f` or a future panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let sum = Source::from_iter(1..=3).fold_async(0, async |sum, x| sum + x);
    /// assert_eq!(sum.run_collect::<Vec<_>>().await?, [6]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "foldAsync")]
    fn fold_async<A, F, Fut>(
        self,
        initial: A,
        f: F,
    ) -> Self::With<A, Folding<Self::Item, A, F, Fut>>
    where
        A: Send + 'static,
        F: FnMut(A, Self::Item) -> Fut + Send + 'static,
        Fut: Future<Output = A> + Send + 'static,
    {
        self.then("fold_async", Accumulator::folding(initial, f).staged())
    }
}
