//! Operators that make one element of many.

mod fold;
mod grouped;
mod sliding;

use fold::{Fold, Reduce};
use grouped::{Grouped, Weighted};
use sliding::Sliding;

use crate::{Operators, blueprint::at_least_one, engine::Arbitrated};

impl<B: Operators> GatherOps for B {}

/// The [`Operators`] that make one element of many.
pub trait GatherOps: Operators {
    /// Folds every element into an accumulator, and emits the last one. A panic in `f` takes the
    /// accumulator with it, so it is not [supervised](crate::Attributes::supervised); `scan` is.
    ///
    /// - **Emits** when upstream completes.
    /// - **Backpressures** until downstream has requested.
    /// - **Completes** after the result is out.
    /// - **Fails** when upstream does, or `f` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let sum = Source::from_iter(1..=4).fold(0, |sum, x| sum + x);
    /// assert_eq!(sum.run_collect::<Vec<_>>().await?, [10]);
    /// # Ok(()) }
    /// ```
    fn fold<A, F>(self, initial: A, f: F) -> Self::With<A, Arbitrated<Fold<A, F>, Fold<A, F>>>
    where
        A: Send + 'static,
        F: FnMut(A, Self::Item) -> A + Send + 'static,
    {
        self.then("fold", Arbitrated::of(Fold { accumulator: Some(initial), f }))
    }

    /// Like [`fold`](Self::fold), starting from the first element. An empty stream stays empty.
    ///
    /// - **Emits** when upstream completes.
    /// - **Backpressures** until downstream has requested.
    /// - **Completes** after the result is out.
    /// - **Fails** when upstream does, or `f` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter([2, 7, 3]).reduce(u8::max).run_collect::<Vec<_>>().await?, [7]);
    /// # Ok(()) }
    /// ```
    fn reduce<F>(self, f: F) -> Self::With<Self::Item, Arbitrated<F, Reduce<Self::Item, F>>>
    where
        F: FnMut(Self::Item, Self::Item) -> Self::Item + Send + 'static,
    {
        self.then("reduce", Arbitrated(f, |f| Reduce { accumulator: None, f }))
    }

    /// Gathers elements into groups of `size`. The last may be smaller.
    ///
    /// - **Emits** when a group is full, or upstream has ended. No group is empty.
    /// - **Backpressures** when downstream does.
    /// - **Completes** after upstream does and the last group is out.
    /// - **Fails** likewise.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter(1..=3).grouped(2).run_collect::<Vec<_>>().await?, [vec![1, 2], vec![3]]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    #[doc(alias = "chunks")]
    #[track_caller]
    fn grouped(
        self,
        size: usize,
    ) -> Self::With<Vec<Self::Item>, Arbitrated<usize, Grouped<Self::Item>>> {
        let size = at_least_one("grouped", "size", size);
        self.then("grouped", Arbitrated(size, |size| Grouped { size, group: Vec::new() }))
    }

    /// Gathers elements into groups, and closes each once their weights add up to `weight` or more.
    /// Elements that weigh nothing never close a group.
    ///
    /// - **Emits** when a group is heavy enough, or upstream has ended. No group is empty.
    /// - **Backpressures** when downstream does.
    /// - **Completes** after upstream does and the last group is out.
    /// - **Fails** likewise, or when `weigh` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let words = Source::from_iter(["a", "bcd", "e"]).grouped_weighted(3, |word| word.len() as u64);
    /// assert_eq!(words.run_collect::<Vec<_>>().await?, [vec!["a", "bcd"], vec!["e"]]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `weight` is 0.
    #[doc(alias = "groupedWeighted")]
    #[track_caller]
    fn grouped_weighted<F>(
        self,
        weight: u64,
        weigh: F,
    ) -> Self::With<Vec<Self::Item>, Arbitrated<(u64, F), Weighted<Self::Item, F>>>
    where
        F: FnMut(&Self::Item) -> u64 + Send + 'static,
    {
        let weight = at_least_one("grouped_weighted", "weight", weight);
        self.then("grouped_weighted", Arbitrated((weight, weigh), Weighted::new))
    }

    /// Emits windows of `size` elements, each `step` elements after the last. At the end, a shorter
    /// window is emitted if it has an element that no other had.
    ///
    /// - **Emits** when a window is full, or upstream has ended.
    /// - **Backpressures** when downstream does.
    /// - **Completes** after upstream does and the last window is out.
    /// - **Fails** likewise.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let pairs = Source::from_iter(1..=3).sliding(2, 1);
    /// assert_eq!(pairs.run_collect::<Vec<_>>().await?, [[1, 2], [2, 3]]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `size` or `step` is 0.
    #[doc(alias = "windows")]
    #[track_caller]
    fn sliding(
        self,
        size: usize,
        step: usize,
    ) -> Self::With<Vec<Self::Item>, Arbitrated<(usize, usize), Sliding<Self::Item>>>
    where
        Self::Item: Clone,
    {
        let size = at_least_one("sliding", "size", size);
        let step = at_least_one("sliding", "step", step);
        self.then("sliding", Arbitrated((size, step), Sliding::new))
    }
}
