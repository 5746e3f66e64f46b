use std::time::Duration;

use rs_api::Publisher;

use crate::{
    concurrent::{AsyncBoundary, MapAsync},
    engine::Inline,
    fan_in::FlatMapMerge,
    time::GroupedWithin,
    transform::{Filter, Map, Take},
};

/// The operators of [`Source`](crate::Source) and [`Flow`](crate::Flow).
///
/// What holds for all of them is in the [crate's documentation](crate#what-every-operator-does).
pub trait Operators: Sized {
    /// The type of the elements at this point of the stream.
    type Item: Send + 'static;
    /// This blueprint with the operator `Op` appended, which emits `U`.
    type With<U: Send + 'static, Op>: Operators<Item = U>;

    #[doc(hidden)]
    fn then<U: Send + 'static, Op>(self, operator: Op) -> Self::With<U, Op>;

    /// Passes each element through `f`.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or `f` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let squares = Source::from_iter(1..=3).map(|x| x * x);
    /// assert_eq!(squares.run_collect::<Vec<_>>().await?, [1, 4, 9]);
    /// # Ok(()) }
    /// ```
    fn map<U, F>(self, f: F) -> Self::With<U, Inline<Map<F>>>
    where
        U: Send + 'static,
        F: FnMut(Self::Item) -> U + Send + 'static,
    {
        self.then(Inline(Map(f)))
    }

    /// Keeps the elements for which `keep` is true.
    ///
    /// - **Emits** when upstream emits an element to keep.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or `keep` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let even = Source::from_iter(1..=5).filter(|x| x % 2 == 0);
    /// assert_eq!(even.run_collect::<Vec<_>>().await?, [2, 4]);
    /// # Ok(()) }
    /// ```
    fn filter<F>(self, keep: F) -> Self::With<Self::Item, Inline<Filter<F>>>
    where
        F: FnMut(&Self::Item) -> bool + Send + 'static,
    {
        self.then(Inline(Filter(keep)))
    }

    /// Keeps the first `n` elements. Upstream is never asked for more than that.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does, or after `n` elements, and then cancels upstream.
    /// - **Fails** when upstream does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter(1..).take(2).run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    fn take(self, n: u64) -> Self::With<Self::Item, Inline<Take>> {
        self.then(Inline(Take { left: n }))
    }

    /// Runs upstream and downstream on separate Tokio tasks, with at most `buffer` elements
    /// between them.
    ///
    /// Costly work on the two sides runs on two cores. Cheap work stays on one, which is faster.
    /// The buffer's memory grows with use.
    ///
    /// - **Emits** when the buffer has an element.
    /// - **Backpressures** when the buffer is full, until a quarter of it is free.
    /// - **Completes** after upstream does and the buffer is empty.
    /// - **Fails** after upstream does and the buffer is empty.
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
    fn async_boundary(self, buffer: usize) -> Self::With<Self::Item, AsyncBoundary> {
        assert!(buffer > 0, "`async_boundary` needs a buffer of at least 1");
        self.then(AsyncBoundary { buffer })
    }

    /// Passes each element through an asynchronous function, with up to `parallelism` calls at a
    /// time, and emits the results in the order of the elements.
    ///
    /// The futures share one Tokio task, and go on while downstream has no demand. For work that
    /// needs other cores, let `f` spawn it.
    ///
    /// - **Emits** when the oldest future has finished.
    /// - **Backpressures** when `parallelism` calls are running or waiting to be emitted.
    /// - **Completes** after upstream does and the last result is out.
    /// - **Fails** after the earlier results, when upstream does, or `f` or a future panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let waited = Source::from_iter([3, 1, 2]).map_async(3, |millis| async move {
    ///     tokio::time::sleep(Duration::from_millis(millis)).await;
    ///     millis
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
    fn map_async<F, Fut>(self, parallelism: usize, f: F) -> Self::With<Fut::Output, MapAsync<F>>
    where
        F: FnMut(Self::Item) -> Fut + Send + 'static,
        Fut: Future<Output: Send + 'static> + Send + 'static,
    {
        assert!(parallelism > 0, "`map_async` needs a parallelism of at least 1");
        self.then(MapAsync { parallelism, f })
    }

    /// Turns each element into a stream, runs up to `breadth` of those at a time, and merges their
    /// elements as they come. The streams take turns, and each keeps its own order. They start
    /// in the Tokio runtime that the merge started in, whichever thread brings their element.
    ///
    /// - **Emits** when any of the streams does.
    /// - **Backpressures** when `breadth` streams are running.
    /// - **Completes** after upstream and all the streams do.
    /// - **Fails** when one of the streams does: the rest are cancelled, and the elements that have
    ///   arrived go out first. If upstream fails or `f` panics, the streams of the earlier elements
    ///   run to their end first.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let words = Source::from_iter(["ab", "c"]);
    /// let letters = words.flat_map_merge(2, |word| Source::from_iter(word.chars()));
    /// let mut letters: Vec<_> = letters.run_collect().await?;
    /// letters.sort();
    /// assert_eq!(letters, ['a', 'b', 'c']);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `breadth` is 0.
    #[doc(alias("flatMapMerge", "flatMap", "flat_map_unordered"))]
    #[track_caller]
    fn flat_map_merge<F, P>(self, breadth: usize, f: F) -> Self::With<P::Item, FlatMapMerge<F>>
    where
        F: FnMut(Self::Item) -> P + Send + 'static,
        P: Publisher,
    {
        assert!(breadth > 0, "`flat_map_merge` needs a breadth of at least 1");
        self.then(FlatMapMerge { breadth, f })
    }

    /// Gathers elements into groups of at most `size`, and closes a group early once `wait` has
    /// passed since its first element. It runs on a Tokio task.
    ///
    /// - **Emits** when a group is full or its time is up. No group is empty.
    /// - **Backpressures** when a closed group is waiting for demand.
    /// - **Completes** after upstream does and the last group is out.
    /// - **Fails** after upstream does and the last group is out.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let pairs = Source::from_iter(1..=3).grouped_within(2, Duration::from_secs(60));
    /// assert_eq!(pairs.run_collect::<Vec<_>>().await?, [vec![1, 2], vec![3]]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    #[doc(alias("groupedWithin", "bufferTimeout", "chunks_timeout"))]
    #[track_caller]
    fn grouped_within(
        self,
        size: usize,
        wait: Duration,
    ) -> Self::With<Vec<Self::Item>, GroupedWithin> {
        assert!(size > 0, "`grouped_within` needs a size of at least 1");
        self.then(GroupedWithin { size, wait })
    }
}
