use rs_api::Error;

use super::consumer::{Consume, Consumer};
use crate::Sink;

impl<T> Sink<T> {
    /// Folds every element into an accumulator. Materializes a [`Completion`](crate::Completion)
    /// of the last one.
    ///
    /// - **Backpressures** only for as long as `f` takes.
    /// - **Cancels** if `f` panics, which fails the result.
    ///
    /// ```
    /// use rs_impl::prelude::*;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let product = Source::from_iter(1..=5).run_with(Sink::fold(1, |product, x| product * x));
    /// assert_eq!(product.await?, 120);
    /// # Ok(()) }
    /// ```
    pub fn fold<A, F>(initial: A, f: F) -> Sink<T, Consume<Fold<A, F>>>
    where
        A: Send + 'static,
        F: FnMut(A, T) -> A + Send + 'static,
    {
        Sink::from_def(Consume::new("fold", Fold { accumulator: initial, f }))
    }
}

#[derive(Clone)]
pub struct Fold<A, F> {
    pub accumulator: A,
    pub f: F,
}

impl<T, A: Send + 'static, F: FnMut(A, T) -> A + Send + 'static> Consumer<T> for Fold<A, F> {
    type Output = A;

    #[inline]
    fn consume(mut self, items: impl Iterator<Item = T>) -> Self {
        self.accumulator = items.fold(self.accumulator, &mut self.f);
        self
    }

    fn finish(self) -> Result<A, Error> {
        Ok(self.accumulator)
    }
}
