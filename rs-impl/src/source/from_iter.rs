use crate::{
    Source, SourceDef,
    blueprint::picture::{Draw, Label, Picture},
    engine::{Driven, Iterate},
};

impl<T: Send + 'static> Source<T> {
    /// Emits the elements of an iterator that does not block.
    ///
    /// - **Emits** when there is demand. It never prefetches.
    /// - **Completes** when the iterator ends. Unless its `size_hint` says so, finding that out
    ///   takes one more request.
    /// - **Fails** if the iterator panics.
    ///
    /// ```
    /// use rs_impl::prelude::*;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter(1..=3).run_collect::<Vec<_>>().await?, [1, 2, 3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("iter", "fromIterator", "fromIterable"))]
    #[expect(clippy::should_implement_trait, reason = "`FromIterator` cannot keep the iterator")]
    pub fn from_iter<I>(items: I) -> Source<T, FromIter<I>>
    where
        I: IntoIterator<Item = T, IntoIter: Send + 'static> + Send + 'static,
    {
        iterating("from_iter", items)
    }
}

pub fn iterating<T, I: IntoIterator<Item = T>>(
    label: impl Into<Label>,
    items: I,
) -> Source<T, FromIter<I>> {
    Source::from_def(FromIter(items, label.into()))
}

#[derive(Clone)]
pub struct FromIter<I>(I, Label);

impl<I> Draw for FromIter<I> {
    fn draw(&self, picture: &mut Picture) {
        picture.step(self.1);
    }
}

impl<I> SourceDef for FromIter<I>
where
    I: IntoIterator<Item: Send + 'static, IntoIter: Send + 'static> + Send + 'static,
{
    type Item = I::Item;
    type Mat = ();
    type Publisher = Driven<Iterate<I::IntoIter>>;

    fn build(self) -> (Self::Publisher, ()) {
        (Driven(Iterate::new(self.0)), ())
    }
}
