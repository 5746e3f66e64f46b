//! Sinks that cancel once they know their result.

use rs_api::Error;

use super::reduce::{Last, last, required};
use crate::{
    Sink,
    blueprint::Before,
    engine::{Inline, Transform, Verdict},
    operator::select::Take,
};

impl<T> Sink<T> {
    /// Materializes a [`Completion`](crate::Completion) of the first element. That of an empty
    /// stream is an [`ErrorKind::Empty`](rs_api::ErrorKind::Empty).
    ///
    /// - **Cancels** after the first element, which is the only one that it requests.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter(1..).run_with(Sink::first()).await?, 1);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "head")]
    pub fn first() -> Sink<T, Before<Inline<Take>, Last<T, T>>> {
        Sink::from_def(Before(Inline(Take { left: 1 }), last("first", required)))
    }

    /// Like [`first`](Self::first), with `None` for an empty stream.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::<u8>::empty().run_with(Sink::first_option()).await?, None);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "headOption")]
    pub fn first_option() -> Sink<T, Before<Inline<Take>, Last<T, Option<T>>>> {
        Sink::from_def(Before(Inline(Take { left: 1 }), last("first_option", Ok)))
    }

    /// Materializes a [`Completion`](crate::Completion) of whether any element passes `test`.
    ///
    /// - **Backpressures** only for as long as `test` takes.
    /// - **Cancels** at the first that does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert!(Source::from_iter(1..).run_with(Sink::any(|x| x > 9)).await?);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "exists")]
    pub fn any<F: FnMut(T) -> bool + Send + 'static>(
        test: F,
    ) -> Sink<T, Before<Inline<Find<F>>, Last<(), bool>>> {
        Sink::from_def(Before(
            Inline(Find { test, sought: true }),
            last("any", |found| Ok(found.is_some())),
        ))
    }

    /// Materializes a [`Completion`](crate::Completion) of whether every element passes `test`.
    ///
    /// - **Backpressures** only for as long as `test` takes.
    /// - **Cancels** at the first that does not.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert!(!Source::from_iter(1..).run_with(Sink::all(|x| x < 9)).await?);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "forall")]
    pub fn all<F: FnMut(T) -> bool + Send + 'static>(
        test: F,
    ) -> Sink<T, Before<Inline<Find<F>>, Last<(), bool>>> {
        Sink::from_def(Before(
            Inline(Find { test, sought: false }),
            last("all", |found| Ok(found.is_none())),
        ))
    }
}

#[derive(Clone)]
pub struct Find<F> {
    test: F,
    sought: bool,
}

impl<T, F: FnMut(T) -> bool + Send + 'static> Transform<T> for Find<F> {
    type Item = ();

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<()>, Error> {
        Ok(if (self.test)(item) == self.sought { Verdict::Last(()) } else { Verdict::Skip })
    }
}
