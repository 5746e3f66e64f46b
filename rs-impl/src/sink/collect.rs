use rs_api::Error;

use super::consumer::{Consume, Consumer};
use crate::Sink;

impl<T> Sink<T> {
    /// Gathers every element into a collection. Materializes a [`Completion`](crate::Completion)
    /// of it.
    ///
    /// - **Backpressures** never, so bound a stream of unknown length first.
    ///
    /// ```
    /// use rs_impl::prelude::*;
    /// use std::collections::BTreeSet;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let set: BTreeSet<_> = Source::from_iter([3, 1, 3]).run_with(Sink::collect()).await?;
    /// assert_eq!(set, BTreeSet::from([1, 3]));
    /// # Ok(()) }
    /// ```
    #[doc(alias("seq", "collection"))]
    pub fn collect<C>() -> Sink<T, Consume<Collect<C>>>
    where
        C: Default + Extend<T> + Send + 'static,
    {
        Sink::from_def(Consume::new("collect", Collect(C::default())))
    }
}

#[derive(Default)]
pub struct Collect<C>(C);

/// A blueprint's collection is still empty, so its elements need not be `Clone`.
impl<C: Default> Clone for Collect<C> {
    fn clone(&self) -> Self {
        Self(C::default())
    }
}

impl<T, C: Extend<T> + Send + 'static> Consumer<T> for Collect<C> {
    type Output = C;

    #[inline]
    fn consume(mut self, items: impl Iterator<Item = T>) -> Self {
        self.0.extend(items);
        self
    }

    fn finish(self) -> Result<C, Error> {
        Ok(self.0)
    }
}
