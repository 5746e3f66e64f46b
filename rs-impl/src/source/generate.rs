//! Sources that are iterators.

use std::iter::{self, Cycle, Once, Repeat};

use super::{FromIter, iterating};
use crate::{
    Attributes, Source,
    running::{Relocated, Within},
};

impl<T: Send + 'static> Source<T> {
    /// Emits one element, and completes.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::single('a').run_collect::<Vec<_>>().await?, ['a']);
    /// # Ok(()) }
    /// ```
    #[doc(alias("just", "once"))]
    pub fn single(item: T) -> Source<T, FromIter<Once<T>>> {
        iterating("single", iter::once(item))
    }

    /// Emits copies of an element, without end.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::repeat('a').take(2).run_collect::<Vec<_>>().await?, ['a', 'a']);
    /// # Ok(()) }
    /// ```
    pub fn repeat(item: T) -> Source<T, FromIter<Repeat<T>>>
    where
        T: Clone,
    {
        iterating("repeat", iter::repeat(item))
    }

    /// Emits the elements of `items` over and over. If there are none, it completes.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::cycle([1, 2]).take(3).run_collect::<Vec<_>>().await?, [1, 2, 1]);
    /// # Ok(()) }
    /// ```
    pub fn cycle<I>(items: I) -> Source<T, FromIter<Cycle<I::IntoIter>>>
    where
        I: IntoIterator<Item = T, IntoIter: Clone + Send + 'static>,
    {
        iterating("cycle", items.into_iter().cycle())
    }

    /// Emits `first`, and then what `next` makes of each element, without end. `next` is called
    /// only on demand.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::iterate(1, |x| x * 2).take(4).run_collect::<Vec<_>>().await?, [1, 2, 4, 8]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "successors")]
    pub fn iterate<F>(first: T, next: F) -> Source<T, FromIter<Successors<T, F>>>
    where
        T: Clone,
        F: FnMut(&T) -> T + Send + 'static,
    {
        iterating("iterate", Successors { last: first, started: false, next })
    }

    /// Emits the elements that `f` gives, each with the next state, until it gives `None`.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let fibonacci = Source::unfold((0, 1), |(a, b)| (a < 5).then_some((a, (b, a + b))));
    /// assert_eq!(fibonacci.run_collect::<Vec<_>>().await?, [0, 1, 1, 2, 3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "generate")]
    pub fn unfold<S, F>(state: S, f: F) -> Source<T, FromIter<Unfold<S, F>>>
    where
        S: Send + 'static,
        F: FnMut(S) -> Option<(T, S)> + Send + 'static,
    {
        iterating("unfold", Unfold { state: Some(state), f })
    }

    /// Emits the elements of an iterator that may block, which runs on Tokio's blocking pool. It
    /// [prefetches](crate::Attributes::prefetch) up to 64 elements. A cancel cannot interrupt
    /// a call of `next`; the iterator is dropped when that returns.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// std::thread::spawn(move || sender.send("from a thread"));
    /// assert_eq!(Source::from_blocking_iter(receiver).run_collect::<Vec<_>>().await?, ["from a thread"]);
    /// # Ok(()) }
    /// ```
    pub fn from_blocking_iter<I>(items: I) -> Source<T, Within<FromIter<I>, Relocated>>
    where
        I: IntoIterator<Item = T, IntoIter: Send + 'static> + Send + 'static,
    {
        iterating("from_blocking_iter", items).on_blocking_pool()
    }
}

/// The standard one works one element ahead, and so panics one element early.
#[derive(Clone)]
pub struct Successors<T, F> {
    last: T,
    started: bool,
    next: F,
}

impl<T: Clone, F: FnMut(&T) -> T> Iterator for Successors<T, F> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        if std::mem::replace(&mut self.started, true) {
            self.last = (self.next)(&self.last);
        }
        Some(self.last.clone())
    }
}

#[derive(Clone)]
pub struct Unfold<S, F> {
    state: Option<S>,
    f: F,
}

impl<T, S, F: FnMut(S) -> Option<(T, S)>> Iterator for Unfold<S, F> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let (item, state) = (self.f)(self.state.take()?)?;
        self.state = Some(state);
        Some(item)
    }
}
