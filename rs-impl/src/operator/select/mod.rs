//! Operators that keep some elements and drop the rest.

mod dedup;
mod filter;
mod limit;
mod skip;
mod take;

use dedup::Dedup;
use filter::{Filter, FilterMap};
use limit::Limit;
use skip::{Skip, SkipWhile};
pub use take::Take;
use take::TakeWhile;

use crate::{Operators, engine::Inline};

impl<B: Operators> SelectOps for B {}

/// The [`Operators`] that keep some elements and drop the rest.
pub trait SelectOps: Operators {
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
        self.then("filter", Inline(Filter(keep)))
    }

    /// Passes each element through `f`, and keeps the results that are `Some`.
    ///
    /// - **Emits** when `f` gives an element.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or `f` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let digits = Source::from_iter("a1b2".chars()).filter_map(|c| c.to_digit(10));
    /// assert_eq!(digits.run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("collect", "mapNotNull"))]
    fn filter_map<U, F>(self, f: F) -> Self::With<U, Inline<FilterMap<F>>>
    where
        U: Send + 'static,
        F: FnMut(Self::Item) -> Option<U> + Send + 'static,
    {
        self.then("filter_map", Inline(FilterMap(f)))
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
        self.then("take", Inline(Take { left: n }))
    }

    /// Keeps elements until one fails the test. That one is dropped.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does, or when `keep` is false, and then cancels upstream.
    /// - **Fails** when upstream does, or `keep` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let small = Source::from_iter(1..).take_while(|x| *x < 3);
    /// assert_eq!(small.run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "takeWhile")]
    fn take_while<F>(self, keep: F) -> Self::With<Self::Item, Inline<TakeWhile<F>>>
    where
        F: FnMut(&Self::Item) -> bool + Send + 'static,
    {
        self.then("take_while", Inline(TakeWhile(keep)))
    }

    /// Drops the first `n` elements.
    ///
    /// - **Emits** when upstream does, after the first `n`.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter(1..=4).skip(2).run_collect::<Vec<_>>().await?, [3, 4]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "drop")]
    fn skip(self, n: u64) -> Self::With<Self::Item, Inline<Skip>> {
        self.then("skip", Inline(Skip { left: n }))
    }

    /// Drops elements until one fails the test. That one and all after it are kept.
    ///
    /// - **Emits** when upstream does, once `skip` has been false.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or `skip` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let rest = Source::from_iter([1, 5, 2]).skip_while(|x| *x < 3);
    /// assert_eq!(rest.run_collect::<Vec<_>>().await?, [5, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("dropWhile", "skipWhile"))]
    fn skip_while<F>(self, skip: F) -> Self::With<Self::Item, Inline<SkipWhile<F>>>
    where
        F: FnMut(&Self::Item) -> bool + Send + 'static,
    {
        self.then("skip_while", Inline(SkipWhile(Some(skip))))
    }

    /// Fails a stream that has more than `n` elements. Put it before whatever collects them.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or with [`LimitExceeded`](rs_api::ErrorKind::LimitExceeded)
    ///   at element `n + 1`.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let error = Source::from_iter(0..).limit(100).run_collect::<Vec<_>>().await.unwrap_err();
    /// assert_eq!(error.to_string(), "the stream has more than its limit of 100 elements");
    /// # Ok(()) }
    /// ```
    fn limit(self, n: u64) -> Self::With<Self::Item, Inline<Limit>> {
        self.then("limit", Inline(Limit { most: n, seen: 0 }))
    }

    /// Drops each element that equals the one before it.
    ///
    /// - **Emits** when upstream emits an element that differs from the last.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter([1, 1, 2, 1]).dedup().run_collect::<Vec<_>>().await?, [1, 2, 1]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("dropRepeated", "distinctUntilChanged"))]
    fn dedup(self) -> Self::With<Self::Item, Inline<Dedup<Self::Item>>>
    where
        Self::Item: Clone + PartialEq,
    {
        self.then("dedup", Inline(Dedup(None)))
    }
}
