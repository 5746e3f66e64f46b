//! The blueprint of a user's transform.

use super::custom::label;
use crate::{
    Flow,
    blueprint::Ready,
    engine::{Arbitrated, Transform},
};

impl<I: Send + 'static> Flow<I> {
    /// Passes the stream through a [`Transform`]. The flow is `Clone` when the transform is.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// use rs_impl::stage::{Transform, Verdict};
    ///
    /// /// Emits each element twice.
    /// struct Twice(Option<u8>);
    ///
    /// impl Transform<u8> for Twice {
    ///     type Item = u8;
    ///
    ///     fn apply(&mut self, item: u8) -> Result<Verdict<u8>, Error> {
    ///         Ok(Verdict::Emit(*self.0.insert(item)))
    ///     }
    ///
    ///     fn more(&mut self) -> Result<Option<u8>, Error> {
    ///         Ok(self.0.take())
    ///     }
    /// }
    ///
    /// let twice = Source::from_iter(1..=2).via(Flow::from_transform(Twice(None)));
    /// assert_eq!(twice.run_collect::<Vec<_>>().await?, [1, 1, 2, 2]);
    /// # Ok(()) }
    /// ```
    pub fn from_transform<X: Transform<I>>(
        transform: X,
    ) -> Flow<I, X::Item, Ready<Arbitrated<X, X>>> {
        Flow::from_def(Ready(label::<X>(), Arbitrated::of(transform)))
    }
}
