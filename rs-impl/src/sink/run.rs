//! Streams that are run into a sink and awaited.

use rs_api::Error;

use crate::{Sink, Source, SourceDef};

impl<T: Send + 'static, D: SourceDef<Item = T>> Source<T, D> {
    /// Runs the stream into [`Sink::fold`]. It starts when polled, and is cancelled when dropped.
    #[doc(alias = "runFold")]
    pub async fn run_fold<A, F>(self, initial: A, f: F) -> Result<A, Error>
    where
        A: Send + 'static,
        F: FnMut(A, T) -> A + Send + 'static,
    {
        self.run_with(Sink::fold(initial, f)).cancel_on_drop().await
    }

    /// Runs the stream into [`Sink::collect`]. It starts when polled, and is cancelled when
    /// dropped.
    pub async fn run_collect<C>(self) -> Result<C, Error>
    where
        C: Default + Extend<T> + Send + 'static,
    {
        self.run_with(Sink::collect()).cancel_on_drop().await
    }

    /// Runs the stream into [`Sink::for_each`]. It starts when polled, and is cancelled when
    /// dropped.
    #[doc(alias = "runForeach")]
    pub async fn run_for_each<F>(self, f: F) -> Result<(), Error>
    where
        F: FnMut(T) + Send + 'static,
    {
        self.run_with(Sink::for_each(f)).cancel_on_drop().await
    }
}
