use rs_api::{Error, ErrorKind};

use super::consumer::{Consume, Consumer};
use crate::{Keep, Sink, blueprint::picture::Label};

/// The sink that makes a result `R` of its last element, if it has one.
pub type Last<T, R> = Consume<Reduce<T, fn(T, T) -> T, R>>;

pub fn last<T, R>(
    label: impl Into<Label>,
    finish: fn(Option<T>) -> Result<R, Error>,
) -> Last<T, R> {
    Consume::new(label, Reduce { accumulator: None, f: Keep::right, finish })
}

pub fn required<T>(element: Option<T>) -> Result<T, Error> {
    element.ok_or_else(|| Error::with_kind(ErrorKind::Empty, "the stream had no element"))
}

impl<T> Sink<T> {
    /// Like [`fold`](Self::fold), starting from the first element. The result of an empty stream is
    /// an [`ErrorKind::Empty`].
    ///
    /// - **Backpressures** only for as long as `f` takes.
    /// - **Cancels** if `f` panics, which fails the result.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter([2, 7, 3]).run_with(Sink::reduce(u8::max)).await?, 7);
    /// # Ok(()) }
    /// ```
    pub fn reduce<F: FnMut(T, T) -> T + Send + 'static>(f: F) -> Sink<T, Consume<Reduce<T, F, T>>> {
        Sink::from_def(Consume::new("reduce", Reduce { accumulator: None, f, finish: required }))
    }

    /// Materializes a [`Completion`](crate::Completion) of the last element. That of an empty
    /// stream is an [`ErrorKind::Empty`].
    ///
    /// - **Backpressures** never.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter(1..=3).run_with(Sink::last()).await?, 3);
    /// # Ok(()) }
    /// ```
    pub fn last() -> Sink<T, Last<T, T>> {
        Sink::from_def(last("last", required))
    }

    /// Like [`last`](Self::last), with `None` for an empty stream.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::<u8>::empty().run_with(Sink::last_option()).await?, None);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "lastOption")]
    pub fn last_option() -> Sink<T, Last<T, Option<T>>> {
        Sink::from_def(last("last_option", Ok))
    }
}

pub struct Reduce<T, F, R> {
    accumulator: Option<T>,
    f: F,
    finish: fn(Option<T>) -> Result<R, Error>,
}

/// A blueprint has no accumulator yet, so its elements need not be `Clone`.
impl<T, F: Clone, R> Clone for Reduce<T, F, R> {
    fn clone(&self) -> Self {
        Self { accumulator: None, f: self.f.clone(), finish: self.finish }
    }
}

impl<T: Send + 'static, R: Send + 'static, F: FnMut(T, T) -> T + Send + 'static> Consumer<T>
    for Reduce<T, F, R>
{
    type Output = R;

    #[inline]
    fn consume(mut self, mut items: impl Iterator<Item = T>) -> Self {
        let first = self.accumulator.or_else(|| items.next());
        self.accumulator = first.map(|first| items.fold(first, &mut self.f));
        self
    }

    fn finish(self) -> Result<R, Error> {
        (self.finish)(self.accumulator)
    }
}
