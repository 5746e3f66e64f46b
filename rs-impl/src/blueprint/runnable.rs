use std::marker::PhantomData;

use super::compose::MapMat;
use crate::{
    blueprint::{part::Start, picture::Draw},
    engine::Scope,
};

/// A blueprint of a whole stream, from source to sink.
#[must_use = "a stream does nothing until it is run; call `run()`"]
#[doc(alias = "RunnableGraph")]
pub struct Runnable<D> {
    pub(crate) def: D,
    _items: PhantomData<()>,
}

blueprint!(Runnable);

/// The stages of a [`Runnable`]. Name it in signatures; only this crate implements it.
pub trait RunnableDef: Draw + Send + 'static {
    /// The materialized value: what each run gives to the code that starts it.
    type Mat: Send + 'static;

    #[doc(hidden)]
    type Stream: Start;

    #[doc(hidden)]
    fn build(self) -> (Self::Stream, Self::Mat);
}

impl<D: RunnableDef> Runnable<D> {
    /// Changes the materialized value.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let counting = Source::from_iter(1..=3).to_mat(Sink::count(), Keep::right);
    /// assert_eq!(counting.map_mat(Completion::cancel_on_drop).run().await?, 3);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "mapMaterializedValue")]
    pub fn map_mat<F, M>(self, f: F) -> Runnable<MapMat<D, F>>
    where
        F: FnOnce(D::Mat) -> M + Send + 'static,
    {
        Runnable::from_def(MapMat(self.def, f))
    }

    /// Starts the stream, and returns its materialized value. The stream goes on if that is
    /// dropped.
    ///
    /// A synchronous source starts on this thread. Inside Tokio it moves to a task after about
    /// 200 µs, so this call returns. Outside Tokio it runs here until demand or input ends, and an
    /// operator that needs Tokio fails the stream with
    /// [`ErrorKind::NoRuntime`](rs_api::ErrorKind::NoRuntime).
    pub fn run(self) -> D::Mat {
        self.run_in(&Scope::default())
    }

    pub(crate) fn run_in(self, scope: &Scope) -> D::Mat {
        let (stream, mat) = self.def.build();
        stream.start(scope);
        mat
    }
}
