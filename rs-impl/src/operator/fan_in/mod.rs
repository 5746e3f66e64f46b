//! Operators that join several streams into one.

mod concat;
mod concat_inputs;
mod flat_map_concat;
mod flat_map_merge;
mod interleave;
mod joined;
mod merge;
mod merge_sorted;
mod sink_and_source;
mod switch_map;
mod zip;
mod zipping;

use rs_api::Publisher;

use concat::{Concatenated, Place, concatenated};
pub use concat_inputs::ConcatInputs;
pub use flat_map_concat::{Flattened, flattened};
pub use flat_map_merge::{Inner, Merged, merged};
pub use interleave::Interleave;
use joined::{Joined, Paired, paired};
pub use merge::{Merge, Order};
use merge_sorted::MergeSorted;
use switch_map::SwitchMap;
pub use zip::{Pair, Zip, Zipper};
use zip::{ZipAll, ZipLatest};

use zipping::{Zipped, zipped};

use crate::{
    Operators, Source, SourceDef,
    blueprint::{
        at_least_one,
        picture::{Label, Role},
    },
    engine::Staged,
};

impl<B: Operators> CombineOps for B {}

/// The [`Operators`] that join several streams into one.
///
/// The materialized value of the other source is dropped. To keep it,
/// [`pre_materialize`](Source::pre_materialize) that source, or join them in a
/// [`Graph`](crate::Graph). When the joined stream ends, whatever is still running is cancelled.
///
/// The merges, the zips and `interleave` [prefetch](crate::Attributes::prefetch) up to 256 elements
/// from each input. The others ask only for what downstream has requested.
pub trait CombineOps: Operators {
    /// Emits this stream, and then `next`, which is subscribed to only then. For many streams, use
    /// [`flat_map_concat`](Self::flat_map_concat), whose stack does not grow with their number.
    ///
    /// - **Emits** when the current stream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when `next` does.
    /// - **Fails** when either does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter([1, 2]).concat(Source::single(3)).run_collect::<Vec<_>>().await?, [1, 2, 3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("chain", "concatLazy", "concatWith"))]
    fn concat<D>(self, next: Source<Self::Item, D>) -> Self::Via<Self::Item, Concatenated<D>>
    where
        D: SourceDef<Item = Self::Item>,
    {
        self.append(concatenated("concat", next, Place::Last))
    }

    /// Emits `first`, and then this stream, of which nothing is requested until then.
    ///
    /// - **Emits** when the current stream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when both have.
    /// - **Fails** when the current stream does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter([2, 3]).prepend(Source::single(1)).run_collect::<Vec<_>>().await?, [1, 2, 3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "startWith")]
    fn prepend<D>(self, first: Source<Self::Item, D>) -> Self::Via<Self::Item, Concatenated<D>>
    where
        D: SourceDef<Item = Self::Item>,
    {
        self.append(concatenated("prepend", first, Place::First).led_by_the_other())
    }

    /// Emits `fallback` if this stream completes with no element. Otherwise `fallback` is never
    /// subscribed to.
    ///
    /// - **Emits** when the current stream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when the current stream does.
    /// - **Fails** likewise.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::empty().or_else(Source::single(0)).run_collect::<Vec<_>>().await?, [0]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("orElse", "switchIfEmpty"))]
    fn or_else<D>(self, fallback: Source<Self::Item, D>) -> Self::Via<Self::Item, Concatenated<D>>
    where
        D: SourceDef<Item = Self::Item>,
    {
        self.append(concatenated("or_else", fallback, Place::IfEmpty))
    }

    /// Emits `segment` elements of this stream, then as many of `other`, and so on. When one
    /// completes, the rest of the other follows.
    ///
    /// - **Emits** when the stream whose turn it is does.
    /// - **Backpressures** the other one, and both when downstream does.
    /// - **Completes** when both have.
    /// - **Fails** when the turn comes to one that has failed.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let mixed = Source::from_iter([1, 2, 3]).interleave(Source::from_iter([10, 20]), 2);
    /// assert_eq!(mixed.run_collect::<Vec<_>>().await?, [1, 2, 10, 20, 3]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `segment` is 0.
    #[track_caller]
    fn interleave<D>(
        self,
        other: Source<Self::Item, D>,
        segment: usize,
    ) -> Self::Via<Self::Item, Paired<Self::Item, D, usize, Interleave<Self::Item>>>
    where
        D: SourceDef<Item = Self::Item>,
    {
        let segment = at_least_one("interleave", "segment", segment);
        self.append(paired("interleave", other, segment, |it, a, b| {
            Interleave::new(it, vec![a, b])
        }))
    }

    /// Pairs each element with one of `other`.
    ///
    /// - **Emits** when both have an element.
    /// - **Backpressures** the faster one, and both when downstream does.
    /// - **Completes** when either has and its elements are used up.
    /// - **Fails** likewise.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let numbered = Source::from_iter(['a', 'b']).zip(Source::from_iter(1..));
    /// assert_eq!(numbered.run_collect::<Vec<_>>().await?, [('a', 1), ('b', 2)]);
    /// # Ok(()) }
    /// ```
    fn zip<R, D>(self, other: Source<R, D>) -> Self::Via<(Self::Item, R), Zipped<D, Pair>>
    where
        R: Send + 'static,
        D: SourceDef<Item = R>,
    {
        self.append(zipped("zip", other, Pair))
    }

    /// Like [`zip`](Self::zip), and passes each pair through `f`.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let sums = Source::from_iter([1, 2]).zip_with(Source::from_iter([10, 20]), |a, b| a + b);
    /// assert_eq!(sums.run_collect::<Vec<_>>().await?, [11, 22]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "zipWith")]
    fn zip_with<R, D, U, F>(self, other: Source<R, D>, f: F) -> Self::Via<U, Zipped<D, F>>
    where
        R: Send + 'static,
        D: SourceDef<Item = R>,
        U: Send + 'static,
        F: FnMut(Self::Item, R) -> U + Send + 'static,
    {
        self.append(zipped("zip_with", other, f))
    }

    /// Like [`zip`](Self::zip), and goes on until both have completed. `left` and `right` stand in
    /// for the elements of the one that completes first.
    ///
    /// - **Emits** when each has an element or has completed.
    /// - **Backpressures** the faster one, and both when downstream does.
    /// - **Completes** when both have.
    /// - **Fails** when either has and its elements are used up, or with
    ///   [`Stopped`](rs_api::ErrorKind::Stopped) if a graceful stop has made one the shorter.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let padded = Source::from_iter([1, 2]).zip_all(Source::single('a'), 0, '-');
    /// assert_eq!(padded.run_collect::<Vec<_>>().await?, [(1, 'a'), (2, '-')]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("zipAll", "zip_longest"))]
    fn zip_all<R, D>(
        self,
        other: Source<R, D>,
        left: Self::Item,
        right: R,
    ) -> Self::Via<(Self::Item, R), Paired<Self::Item, D, (Self::Item, R), ZipAll<Self::Item, R>>>
    where
        R: Clone + Send + 'static,
        D: SourceDef<Item = R>,
        Self::Item: Clone,
    {
        self.append(paired(Label::new("zip_all", Role::Zips), other, (left, right), ZipAll))
    }

    /// Pairs each element of either stream with the latest of the other. Every element is in at
    /// least one pair, so the first waits for the other stream's first.
    ///
    /// - **Emits** when either does, once both have.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when both have, or one has with no element.
    /// - **Fails** when either has and its elements are used up.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let priced = Source::from_iter([1, 2]).zip_latest(Source::single("EUR"));
    /// assert_eq!(priced.run_collect::<Vec<_>>().await?, [(1, "EUR"), (2, "EUR")]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("zipLatest", "combineLatest"))]
    fn zip_latest<R, D>(
        self,
        other: Source<R, D>,
    ) -> Self::Via<(Self::Item, R), Paired<Self::Item, D, (), ZipLatest<Self::Item, R>>>
    where
        R: Clone + Send + 'static,
        D: SourceDef<Item = R>,
        Self::Item: Clone,
    {
        self.append(paired(Label::new("zip_latest", Role::Zips), other, (), ZipLatest::new))
    }

    /// Emits the elements of both streams as they come. They take turns, and each keeps its own
    /// order. For more streams, see [`Source::merge_all`](crate::Source::merge_all).
    ///
    /// - **Emits** when either does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when both have.
    /// - **Fails** when either does: the other is cancelled, and the elements that have arrived go
    ///   out first.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let slow = Source::single(2).initial_delay(Duration::from_secs(1));
    /// assert_eq!(slow.merge(Source::single(1)).run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("select", "mergeWith"))]
    fn merge<D>(
        self,
        other: Source<Self::Item, D>,
    ) -> Self::Via<Self::Item, Paired<Self::Item, D, (), Merge<Self::Item>>>
    where
        D: SourceDef<Item = Self::Item>,
    {
        self.append(paired(Label::new("merge", Role::Merges), other, (), |(), a, b| {
            Merge::new(Order::Fair, vec![a, b])
        }))
    }

    /// Merges two sorted streams into one. Of two equal elements, this stream's goes first.
    ///
    /// - **Emits** when each has an element or has completed.
    /// - **Backpressures** the one with the greater element, and both when downstream does.
    /// - **Completes** when both have.
    /// - **Fails** when either has and its elements are used up.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let sorted = Source::from_iter([1, 4]).merge_sorted(Source::from_iter([2, 3]));
    /// assert_eq!(sorted.run_collect::<Vec<_>>().await?, [1, 2, 3, 4]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "mergeSorted")]
    fn merge_sorted<D>(
        self,
        other: Source<Self::Item, D>,
    ) -> Self::Via<Self::Item, Paired<Self::Item, D, (), MergeSorted<Self::Item>>>
    where
        D: SourceDef<Item = Self::Item>,
        Self::Item: Ord,
    {
        self.append(paired(Label::new("merge_sorted", Role::Zips), other, (), |(), a, b| {
            MergeSorted(a, b)
        }))
    }

    /// Turns each element into a stream, and emits those one after another.
    ///
    /// - **Emits** when the current stream does.
    /// - **Backpressures** while a stream is running.
    /// - **Completes** after upstream and the last stream do.
    /// - **Fails** when a stream does, or after the last one when upstream does or `f` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let counts = Source::from_iter([2, 3]).flat_map_concat(|n| Source::from_iter(0..n));
    /// assert_eq!(counts.run_collect::<Vec<_>>().await?, [0, 1, 0, 1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("flatMapConcat", "concatMap", "flatten"))]
    fn flat_map_concat<F, P>(self, f: F) -> Self::With<P::Item, Flattened<Self::Item, F>>
    where
        F: FnMut(Self::Item) -> P + Send + 'static,
        P: Publisher,
    {
        self.then("flat_map_concat", flattened(f))
    }

    /// Turns each element into a stream, runs up to `breadth` of those at a time, and merges their
    /// elements as they come. The streams take turns, and each keeps its own order. They start in
    /// the Tokio runtime that the merge started in, whichever thread brings their element.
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
    fn flat_map_merge<F, P>(
        self,
        breadth: usize,
        f: F,
    ) -> Self::With<P::Item, Merged<Self::Item, F, P::Item>>
    where
        F: FnMut(Self::Item) -> P + Send + 'static,
        P: Publisher,
    {
        let breadth = at_least_one("flat_map_merge", "breadth", breadth);
        self.then("flat_map_merge", merged(Inner::Elements, breadth, f))
    }

    /// Turns each element into a stream, and emits only the latest one. A new element cancels the
    /// stream of the one before.
    ///
    /// - **Emits** when the latest stream does.
    /// - **Backpressures** the latest stream when downstream does, and upstream never.
    /// - **Completes** after upstream and the latest stream do.
    /// - **Fails** when either does, or `f` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let search = |query| Source::single(format!("about {query}")).initial_delay(Duration::from_secs(1));
    /// let results = Source::from_iter(["r", "rust"]).switch_map(search);
    /// assert_eq!(results.run_collect::<Vec<_>>().await?, ["about rust"]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("switchMap", "flatMapLatest"))]
    fn switch_map<F, P>(
        self,
        f: F,
    ) -> Self::With<P::Item, Staged<Self::Item, F, SwitchMap<Self::Item, F, P::Item>>>
    where
        F: FnMut(Self::Item) -> P + Send + 'static,
        P: Publisher,
    {
        self.then("switch_map", Staged(f, |f, input| SwitchMap { input, f, latest: None }))
    }
}
