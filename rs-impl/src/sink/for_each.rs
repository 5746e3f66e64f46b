use rs_api::Error;

use super::consumer::{Consume, Consumer};
use crate::{
    Sink,
    blueprint::Before,
    engine::{Hooked, Inline},
    operator::{
        concurrent::{Mapping, Plain, unordered},
        select::Take,
        transform::Map,
    },
    running::OnEnd,
};

type Ignoring<T, Op> = Sink<T, Before<Op, Consume<Ignore>>>;

fn ignoring<T, Op>(name: &'static str, operator: Op) -> Ignoring<T, Op> {
    Sink::from_def(Before(operator, Consume::new(name, Ignore)))
}

impl<T> Sink<T> {
    /// Calls `f` with every element. Materializes a [`Completion`](crate::Completion) of `()`.
    ///
    /// - **Backpressures** only for as long as `f` takes.
    /// - **Cancels** if `f` panics, which fails the result.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// Source::from_iter(1..=3).run_with(Sink::for_each(move |x| sender.send(x).unwrap())).await?;
    /// assert_eq!(Vec::from_iter(receiver), [1, 2, 3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "foreach")]
    pub fn for_each<F: FnMut(T) + Send + 'static>(f: F) -> Ignoring<T, Inline<Map<F>>> {
        ignoring("for_each", Inline(Map(f)))
    }

    /// Calls an asynchronous function with every element, with up to `parallelism` calls at a time.
    /// Materializes a [`Completion`](crate::Completion) of `()`, which waits for them all. For
    /// calls that can fail, put `try_map_async_unordered` before [`ignore`](Self::ignore).
    ///
    /// - **Backpressures** while `parallelism` calls are running.
    /// - **Cancels** if `f` or a future panics, which fails the result.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let pause = Sink::for_each_async(4, async |n| tokio::time::sleep(Duration::from_secs(n)).await);
    /// Source::from_iter(1..=3).run_with(pause).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `parallelism` is 0.
    #[doc(alias("foreachAsync", "for_each_concurrent"))]
    #[track_caller]
    pub fn for_each_async<F, Fut>(parallelism: usize, f: F) -> Ignoring<T, Mapping<T, Plain<F>>>
    where
        T: Send + 'static,
        F: FnMut(T) -> Fut + Send + 'static,
        Fut: Future<Output = ()> + Send + 'static,
    {
        ignoring("for_each_async", unordered("for_each_async", parallelism, Plain(f)))
    }

    /// Drops every element. Materializes a [`Completion`](crate::Completion) of `()`.
    ///
    /// - **Backpressures** never.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// Source::from_iter(1..=3).run_with(Sink::ignore()).await?;
    /// # Ok(()) }
    /// ```
    #[doc(alias = "drain")]
    pub fn ignore() -> Sink<T, Consume<Ignore>> {
        Sink::from_def(Consume::new("ignore", Ignore))
    }

    /// Cancels at once. Materializes a [`Completion`](crate::Completion) of `()`.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// Source::from_iter(1..).run_with(Sink::cancelled()).await?;
    /// # Ok(()) }
    /// ```
    pub fn cancelled() -> Ignoring<T, Inline<Take>> {
        ignoring("cancelled", Inline(Take { left: 0 }))
    }

    /// Drops every element, and calls `f` with how the stream ended. Materializes a
    /// [`Completion`](crate::Completion) of the same.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let report = Sink::on_complete(|end| assert!(end.is_ok()));
    /// Source::from_iter(1..=3).run_with(report).await?;
    /// # Ok(()) }
    /// ```
    #[doc(alias = "onComplete")]
    pub fn on_complete<F: FnOnce(Result<(), Error>) + Send + 'static>(
        f: F,
    ) -> Ignoring<T, Hooked<OnEnd<F>>> {
        ignoring("on_complete", Hooked(OnEnd(f)))
    }

    /// Counts the elements. Materializes a [`Completion`](crate::Completion) of the count.
    ///
    /// - **Backpressures** never.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter("tree".chars()).run_with(Sink::count()).await?, 4);
    /// # Ok(()) }
    /// ```
    pub fn count() -> Sink<T, Consume<Count>> {
        Sink::from_def(Consume::new("count", Count(0)))
    }
}

#[derive(Clone)]
pub struct Ignore;

impl<T> Consumer<T> for Ignore {
    type Output = ();

    #[inline]
    fn consume(self, items: impl Iterator<Item = T>) -> Self {
        items.for_each(drop);
        self
    }

    fn finish(self) -> Result<(), Error> {
        Ok(())
    }
}

#[derive(Clone)]
pub struct Count(u64);

impl<T> Consumer<T> for Count {
    type Output = u64;

    #[inline]
    fn consume(self, items: impl Iterator<Item = T>) -> Self {
        Self(self.0 + items.count() as u64)
    }

    fn finish(self) -> Result<u64, Error> {
        Ok(self.0)
    }
}
