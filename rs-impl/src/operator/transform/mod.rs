//! Operators that change elements.

mod bidi;
mod enumerate;
mod intersperse;
mod log;
mod map;
mod map_concat;
mod scan;
mod stateful_map;

use std::fmt::Debug;

use enumerate::Enumerate;
use intersperse::Intersperse;
use log::Log;
pub use map::Map;
use map::{Inspect, TryMap};
use map_concat::MapConcat;
use scan::Scan;
use stateful_map::StatefulMap;

use crate::{
    Operators,
    blueprint::{part::Chain, picture::Label},
    engine::{Arbitrated, Hooked, Inline},
};

impl<B: Operators> TransformOps for B {}

/// The [`Operators`] that change elements.
pub trait TransformOps: Operators {
    /// Passes each element through `f`. A future that `f` returns is not run: that is
    /// [`map_async`](crate::AsyncOps::map_async).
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
        self.then("map", Inline(Map(f)))
    }

    /// Passes each element through a function that may fail.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or `f` fails.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let numbers = Source::from_iter(["1", "two"]).try_map(str::parse::<u8>);
    /// assert_eq!(numbers.run_collect::<Vec<_>>().await.unwrap_err().to_string(), "invalid digit found in string");
    /// # Ok(()) }
    /// ```
    fn try_map<U, E, F>(self, f: F) -> Self::With<U, Inline<TryMap<F>>>
    where
        U: Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
        F: FnMut(Self::Item) -> Result<U, E> + Send + 'static,
    {
        self.then("try_map", Inline(TryMap(f)))
    }

    /// Shows each element to `f`, and passes it on.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or `f` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let checked = Source::from_iter(1..=2).inspect(|x| assert!(*x > 0));
    /// assert_eq!(checked.run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("doOnNext", "tap"))]
    fn inspect<F>(self, f: F) -> Self::With<Self::Item, Inline<Inspect<F>>>
    where
        F: FnMut(&Self::Item) + Send + 'static,
    {
        self.then("inspect", Inline(Inspect(f)))
    }

    /// Pairs each element with its index, from 0.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter(['a', 'b']).enumerate().run_collect::<Vec<_>>().await?, [(0, 'a'), (1, 'b')]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("zipWithIndex", "index"))]
    fn enumerate(self) -> Self::With<(u64, Self::Item), Inline<Enumerate>> {
        self.then("enumerate", Inline(Enumerate(0)))
    }

    /// Turns each element into any number of elements. The iterators are read only on demand.
    ///
    /// - **Emits** when the current iterator has an element.
    /// - **Backpressures** while it has more.
    /// - **Completes** after upstream does and the last iterator has ended.
    /// - **Fails** likewise, or when `f` or an iterator panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let letters = Source::from_iter(["ab", "", "c"]).map_concat(str::chars);
    /// assert_eq!(letters.run_collect::<Vec<_>>().await?, ['a', 'b', 'c']);
    /// # Ok(()) }
    /// ```
    #[doc(alias("mapConcat", "flat_map", "flatMapIterable"))]
    fn map_concat<C, F>(self, f: F) -> Self::With<C::Item, Arbitrated<F, MapConcat<F, C::IntoIter>>>
    where
        F: FnMut(Self::Item) -> C + Send + 'static,
        C: IntoIterator<Item: Send + 'static, IntoIter: Send + 'static>,
    {
        self.then("map_concat", Arbitrated(f, |f| MapConcat { f, current: None }))
    }

    /// Emits `initial`, and then the result of folding in each element.
    ///
    /// - **Emits** `initial` at once, and then when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** after upstream does and `initial` is out.
    /// - **Fails** likewise, or when `f` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let sums = Source::from_iter(1..=3).scan(0, |sum, x| sum + x);
    /// assert_eq!(sums.run_collect::<Vec<_>>().await?, [0, 1, 3, 6]);
    /// # Ok(()) }
    /// ```
    fn scan<A, F>(self, initial: A, f: F) -> Self::With<A, Arbitrated<Scan<A, F>, Scan<A, F>>>
    where
        A: Clone + Send + 'static,
        F: FnMut(A, Self::Item) -> A + Send + 'static,
    {
        self.then(Label::seeding("scan"), Arbitrated::of(Scan::new(initial, f)))
    }

    /// Passes each element through `f`, with a state that `create` makes for each run. When
    /// upstream ends, either way, `finish` may make one more element of the state.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** after upstream does and that element is out.
    /// - **Fails** likewise, or when a closure panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let count = |count: &mut u8, word: &str| {
    ///     *count += 1;
    ///     word.to_owned()
    /// };
    /// let total = |count| Some(format!("{count} words"));
    /// let words = Source::from_iter(["a", "b"]).stateful_map(|| 0, count, total);
    /// assert_eq!(words.run_collect::<Vec<_>>().await?, ["a", "b", "2 words"]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "statefulMap")]
    fn stateful_map<S, U, C, F, E>(
        self,
        create: C,
        f: F,
        finish: E,
    ) -> Self::With<U, Arbitrated<(C, F, E), StatefulMap<S, C, F, E>>>
    where
        S: Send + 'static,
        U: Send + 'static,
        C: FnMut() -> S + Send + 'static,
        F: FnMut(&mut S, Self::Item) -> U + Send + 'static,
        E: FnOnce(S) -> Option<U> + Send + 'static,
    {
        self.then("stateful_map", Arbitrated((create, f, finish), StatefulMap::new))
    }

    /// Puts `separator` between each two elements. For brackets,
    /// [`prepend`](crate::CombineOps::prepend) and [`concat`](crate::CombineOps::concat) them.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** after upstream does and the last element is out.
    /// - **Fails** likewise.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let list = Source::from_iter(["a", "b"]).intersperse(", ");
    /// assert_eq!(list.run_collect::<String>().await?, "a, b");
    /// # Ok(()) }
    /// ```
    fn intersperse(
        self,
        separator: Self::Item,
    ) -> Self::With<Self::Item, Arbitrated<Self::Item, Intersperse<Self::Item>>>
    where
        Self::Item: Clone,
    {
        self.then("intersperse", Arbitrated(separator, Intersperse::new))
    }

    /// Logs each element and the end of the stream through `tracing`, with the field `log` set to
    /// `name`. The level is `DEBUG` unless [`log_level`](crate::Attributes::log_level) says
    /// otherwise. A failure is logged as an error.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter(1..=2).log("numbers").run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    fn log(self, name: &str) -> Self::With<Self::Item, Chain<Inline<Log>, Hooked<Log>>>
    where
        Self::Item: Debug,
    {
        let log = Log::new(name);
        self.then("log", Chain(Inline(log.clone()), Hooked(log)))
    }
}
