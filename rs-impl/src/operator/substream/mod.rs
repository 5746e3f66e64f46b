//! Operators that turn a stream into a stream of streams, and back.

mod backlog;
mod group_by;
mod parent;
mod prefix_and_tail;
mod split;

use std::hash::Hash;

use group_by::group_by;
use parent::Parent;
pub use parent::Substream;
use prefix_and_tail::prefix_and_tail;
use rs_api::Publisher;
use split::{Cut, Split, split};

use crate::{
    Operators,
    blueprint::at_least_one,
    operator::fan_in::{Flattened, Inner, Merged, flattened, merged},
};

impl<B: Operators> SubstreamOps for B {}

/// The [`Operators`] that turn a stream into [`Substream`]s, and back.
///
/// The substreams end as upstream does. They go on if the stream of substreams is cancelled, and
/// upstream is cancelled once they all are too. If one fails, so do the rest, with the stream of
/// substreams, unless it [recovers](crate::FailureOps). Then it only leaves, as if cancelled.
///
/// These operators [prefetch](crate::Attributes::prefetch) up to 256 elements from upstream.
pub trait SubstreamOps: Operators {
    /// Emits a substream for each key, with that key. Each has the elements for which `key` returns
    /// it.
    ///
    /// Elements for a substream that has been cancelled are dropped, and its key still counts.
    /// Only the key is kept of it.
    ///
    /// - **Emits** when an element has a new key.
    /// - **Backpressures** while the substream of an element is full, or 256 substreams wait for
    ///   demand.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, there are more than `max_keys` keys, or a substream is [not
    ///   read](Substream).
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let words = Source::from_iter(["ant", "bee", "ape"]);
    /// let counts = words.group_by(26, |word| word.chars().next()).merge_substreams(|(initial, words)| {
    ///     words.fold(0, |count, _| count + 1).map(move |count| (initial, count))
    /// });
    /// let counts: std::collections::HashMap<_, _> = counts.run_collect().await?;
    /// assert_eq!((counts[&Some('a')], counts[&Some('b')]), (2, 1));
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `max_keys` is 0.
    #[doc(alias = "groupBy")]
    #[track_caller]
    fn group_by<K, F>(
        self,
        max_keys: usize,
        key: F,
    ) -> Self::With<
        (K, Substream<Self::Item>),
        Parent<Self::Item, (usize, F), (K, Substream<Self::Item>)>,
    >
    where
        K: Clone + Eq + Hash + Send + 'static,
        F: FnMut(&Self::Item) -> K + Send + 'static,
    {
        let max_keys = at_least_one("group_by", "max_keys", max_keys);
        self.then("group_by", group_by(max_keys, key))
    }

    /// Cuts the stream into substreams, before each element for which `starts` is true. None is
    /// empty.
    ///
    /// - **Emits** when an element starts a substream.
    /// - **Backpressures** while the current substream is full.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or a substream is [not read](Substream).
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let lines = Source::from_iter(["# a", "1", "2", "# b", "3"]);
    /// let chapters = lines.split_when(|line| line.starts_with('#'));
    /// let lengths = chapters.concat_substreams(|chapter| chapter.fold(0, |count, _| count + 1));
    /// assert_eq!(lengths.run_collect::<Vec<_>>().await?, [3, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "splitWhen")]
    fn split_when<F>(
        self,
        starts: F,
    ) -> Self::With<Substream<Self::Item>, Parent<Self::Item, Split<F>, Substream<Self::Item>>>
    where
        F: FnMut(&Self::Item) -> bool + Send + 'static,
    {
        self.then("split_when", split(Cut::Before, starts))
    }

    /// Like [`split_when`](Self::split_when), and cuts after each element for which `ends` is true.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let sentences = Source::from_iter("No. Yes.".chars()).split_after(|&it| it == '.');
    /// let sentences = sentences.concat_substreams(|it| it.grouped(80).map(String::from_iter));
    /// assert_eq!(sentences.run_collect::<Vec<_>>().await?, ["No.", " Yes."]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "splitAfter")]
    fn split_after<F>(
        self,
        ends: F,
    ) -> Self::With<Substream<Self::Item>, Parent<Self::Item, Split<F>, Substream<Self::Item>>>
    where
        F: FnMut(&Self::Item) -> bool + Send + 'static,
    {
        self.then("split_after", split(Cut::After, ends))
    }

    /// Emits one pair: the first `n` elements, or all if there are fewer, and a substream of the
    /// rest. To drop that substream cancels upstream, and is no failure.
    ///
    /// - **Emits** when it has `n` elements, or upstream completes.
    /// - **Backpressures** while the substream is full.
    /// - **Completes** once it has emitted.
    /// - **Fails** when upstream does before that.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let table = Source::from_iter(["name", "ada", "grace"]).prefix_and_tail(1);
    /// let cells = table.concat_substreams(|(header, rows)| rows.map(move |row| format!("{}: {row}", header[0])));
    /// assert_eq!(cells.run_collect::<Vec<_>>().await?, ["name: ada", "name: grace"]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "prefixAndTail")]
    fn prefix_and_tail(
        self,
        n: usize,
    ) -> Self::With<
        (Vec<Self::Item>, Substream<Self::Item>),
        Parent<Self::Item, usize, (Vec<Self::Item>, Substream<Self::Item>)>,
    > {
        self.then("prefix_and_tail", prefix_and_tail(n))
    }

    /// Passes each substream through `f`, and merges the results. It is
    /// [`flat_map_merge`](crate::CombineOps::flat_map_merge) with no limit on the breadth, so that
    /// no open substream waits for another to end.
    ///
    /// No new one starts while [256](crate::Attributes::prefetch) have elements that wait for demand,
    /// or as many are closed and their streams have not yet been emitted whole.
    #[doc(alias = "mergeSubstreams")]
    fn merge_substreams<F, P>(self, f: F) -> Self::With<P::Item, Merged<Self::Item, F, P::Item>>
    where
        F: FnMut(Self::Item) -> P + Send + 'static,
        P: Publisher,
    {
        self.then("merge_substreams", merged(Inner::Substreams, usize::MAX, f))
    }

    /// Passes each substream through `f`, and emits the results one after another. It is
    /// [`flat_map_concat`](crate::CombineOps::flat_map_concat).
    ///
    /// The groups of a [`group_by`](Self::group_by) all end together. So this suits them only while
    /// each but the first fits in its buffer, and there are at most 256 others.
    #[doc(alias = "concatSubstreams")]
    fn concat_substreams<F, P>(self, f: F) -> Self::With<P::Item, Flattened<Self::Item, F>>
    where
        F: FnMut(Self::Item) -> P + Send + 'static,
        P: Publisher,
    {
        self.then("concat_substreams", flattened(f))
    }
}
