//! Operators for when upstream and downstream go at different speeds.

mod batch;
mod buffer;
mod expand;
mod throttle;

use std::{convert::identity, time::Duration};

use batch::{Batch, Batching};
pub use buffer::{Buffering, buffering};
use expand::Expand;
pub use throttle::Rate;
use throttle::{Throttle, Throttled};

use crate::{
    Operators, Overflow,
    blueprint::at_least_one,
    engine::{Arbitrated, Staged},
};

impl<B: Operators> RateOps for B {}

/// The [`Operators`] for when upstream and downstream go at different speeds.
///
/// They see that downstream is slow only when it has no demand. A sink that is slow because its
/// closure takes long needs an [`async_boundary`](crate::AsyncOps::async_boundary) before it.
pub trait RateOps: Operators {
    /// Holds up to `size` elements that downstream has not requested. `overflow` says what happens
    /// to one more. The buffer's memory grows with use.
    ///
    /// - **Emits** when the buffer has an element.
    /// - **Backpressures** when the buffer is full, with [`Overflow::Backpressure`], and otherwise
    ///   never.
    /// - **Completes** after upstream does and the buffer is empty.
    /// - **Fails** likewise, also after an overflow with [`Overflow::Fail`].
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let latest = Source::from_iter(1..=9).buffer(2, Overflow::DropHead).initial_delay(Duration::from_secs(1));
    /// assert_eq!(latest.run_collect::<Vec<_>>().await?, [8, 9]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    #[doc(alias = "onBackpressureBuffer")]
    #[track_caller]
    fn buffer(
        self,
        size: usize,
        overflow: Overflow,
    ) -> Self::With<Self::Item, Buffering<Self::Item>> {
        self.then("buffer", buffering(at_least_one("buffer", "size", size), overflow))
    }

    /// While downstream has no demand, combines the elements that arrive into one.
    ///
    /// - **Emits** when there is demand and an element.
    /// - **Backpressures** never.
    /// - **Completes** after upstream does and the last element is out.
    /// - **Fails** likewise, or when `combine` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let sums = Source::from_iter(1..=4).conflate(|sum, x| sum + x).initial_delay(Duration::from_secs(1));
    /// assert_eq!(sums.run_collect::<Vec<_>>().await?, [10]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "onBackpressureLatest")]
    fn conflate<F>(
        self,
        combine: F,
    ) -> Self::With<Self::Item, Batching<Self::Item, Self::Item, fn(Self::Item) -> Self::Item, F>>
    where
        F: FnMut(Self::Item, Self::Item) -> Self::Item + Send + 'static,
    {
        self.then("conflate", Staged((u64::MAX, identity as _, combine), Batch::new))
    }

    /// While downstream has no demand, gathers up to `max` elements into one. `seed` starts a
    /// batch, and `add` extends it. With a `max` of `u64::MAX`, this is `conflate` into another
    /// type.
    ///
    /// - **Emits** when there is demand and a batch.
    /// - **Backpressures** when a batch has `max` elements.
    /// - **Completes** after upstream does and the last batch is out.
    /// - **Fails** likewise, or when a closure panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let batches = Source::from_iter(1..=3).batch(2, |x| vec![x], |all, x| [all, vec![x]].concat());
    /// assert_eq!(batches.initial_delay(Duration::from_secs(1)).run_collect::<Vec<_>>().await?, [vec![1, 2], vec![3]]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `max` is 0.
    #[doc(alias("conflateWithSeed", "ready_chunks"))]
    #[track_caller]
    fn batch<A, S, F>(
        self,
        max: u64,
        seed: S,
        add: F,
    ) -> Self::With<A, Batching<Self::Item, A, S, F>>
    where
        A: Send + 'static,
        S: FnMut(Self::Item) -> A + Send + 'static,
        F: FnMut(A, Self::Item) -> A + Send + 'static,
    {
        self.then("batch", Staged((at_least_one("batch", "max", max), seed, add), Batch::new))
    }

    /// Turns each element into an iterator, and emits its first element. While upstream has nothing
    /// newer, further demand is met from the rest of it.
    ///
    /// - **Emits** when there is demand, and the current iterator has an element.
    /// - **Backpressures** until the first of the current iterator is out.
    /// - **Completes** after upstream does and that first one is out.
    /// - **Fails** likewise, or when `f` or an iterator panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let readings = Source::single(7).concat(Source::never());
    /// assert_eq!(readings.expand(std::iter::repeat).take(3).run_collect::<Vec<_>>().await?, [7, 7, 7]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "extrapolate")]
    fn expand<C, F>(
        self,
        f: F,
    ) -> Self::With<C::Item, Staged<Self::Item, F, Expand<Self::Item, F, C::IntoIter>>>
    where
        F: FnMut(Self::Item) -> C + Send + 'static,
        C: IntoIterator<Item: Send + 'static, IntoIter: Send + 'static>,
    {
        self.then("expand", Staged(f, Expand::new))
    }

    /// Slows the stream to `elements` in each `period`, evenly spaced. The first passes at once. It
    /// needs a Tokio runtime.
    ///
    /// - **Emits** when upstream does and the rate allows.
    /// - **Backpressures** while an element waits.
    /// - **Completes** after upstream does and the last element is out.
    /// - **Fails** likewise.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let start = tokio::time::Instant::now();
    /// Source::from_iter(0..3).throttle(1, Duration::from_secs(1)).run_for_each(drop).await?;
    /// assert_eq!(start.elapsed().as_secs(), 2);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `elements` or `period` is 0.
    #[track_caller]
    fn throttle(
        self,
        elements: u64,
        period: Duration,
    ) -> Self::With<Self::Item, Throttled<Self::Item, fn(&Self::Item) -> u64>> {
        assert!(!period.is_zero(), "`throttle` needs a period longer than 0");
        let elements = at_least_one("throttle", "number of elements", elements);
        self.then("throttle", Arbitrated((Rate::new(elements, period), None), Throttle::new))
    }

    /// Like [`throttle`](Self::throttle), where each element has a cost, and the [`Rate`] may allow
    /// bursts or be enforced.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let rate = Rate::new(4, Duration::from_secs(1)).enforcing();
    /// let words = Source::from_iter(["abc", "de"]).throttle_with(rate, |word| word.len() as u64);
    /// assert_eq!(words.run_collect::<Vec<_>>().await.unwrap_err().kind(), ErrorKind::LimitExceeded);
    /// # Ok(()) }
    /// ```
    fn throttle_with<F>(
        self,
        rate: Rate,
        cost: F,
    ) -> Self::With<Self::Item, Throttled<Self::Item, F>>
    where
        F: FnMut(&Self::Item) -> u64 + Send + 'static,
    {
        self.then("throttle_with", Arbitrated((rate, Some(cost)), Throttle::new))
    }
}
