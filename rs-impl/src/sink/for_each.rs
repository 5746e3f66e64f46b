use super::consumer::{Consume, Consumer};
use crate::Sink;

impl<T> Sink<T> {
    /// Calls `f` with every element. Materializes a [`Completion`](crate::Completion) of `()`.
    ///
    /// - **Backpressures** only for as long as `f` takes.
    /// - **Cancels** if `f` panics, which fails the result.
    ///
    /// ```
    /// use rs_impl::prelude::*;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// Source::from_iter(1..=3).run_with(Sink::for_each(move |x| sender.send(x).unwrap())).await?;
    /// assert_eq!(Vec::from_iter(receiver), [1, 2, 3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "foreach")]
    pub fn for_each<F>(f: F) -> Sink<T, Consume<ForEach<F>>>
    where
        F: FnMut(T) + Send + 'static,
    {
        Sink::from_def(Consume(ForEach(f)))
    }
}

#[derive(Clone)]
pub struct ForEach<F>(F);

impl<T, F: FnMut(T) + Send + 'static> Consumer<T> for ForEach<F> {
    type Output = ();

    #[inline]
    fn consume(mut self, items: impl Iterator<Item = T>) -> Self {
        items.for_each(&mut self.0);
        self
    }

    fn finish(self) {}
}
