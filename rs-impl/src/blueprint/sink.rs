use std::marker::PhantomData;

use rs_api::Subscriber;

use super::compose::{MapMat, Ready};
use crate::{
    blueprint::{
        part::{Exit, SinkPart},
        picture::Draw,
    },
    engine::Scope,
};

/// A blueprint with one input, of elements of type `T`.
///
/// It does nothing until it is run. It is `Clone` when its parts are, and each run has fresh state.
/// A sink that stands alone may need its input type written:
///
/// ```
/// use rs_impl::prelude::*;
///
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let letters = Sink::<&str>::fold(0, |count, word| count + word.len());
/// assert_eq!(Source::from_iter(["a", "tree"]).run_with(letters.clone()).await?, 5);
/// assert_eq!(Source::empty().run_with(letters).await?, 0);
/// # Ok(()) }
/// ```
#[must_use = "a sink does nothing until it is run"]
pub struct Sink<T, D = super::AddImplDefOrUseABox> {
    pub(crate) def: D,
    _items: PhantomData<fn(T)>,
}

blueprint!(Sink, T);

/// The stages of a [`Sink`] of `T`. Name it in signatures; only this crate implements it.
pub trait SinkDef<T>: Draw + Send + 'static {
    /// The materialized value: what each run gives to the code that starts it.
    type Mat: Send + 'static;
    /// The subscriber of one run.
    type Subscriber: Subscriber<T>;

    #[doc(hidden)]
    type Part: SinkPart<T, Subscriber = Self::Subscriber>;

    #[doc(hidden)]
    fn build(self) -> (Self::Part, Self::Mat);
}

impl<T> Sink<T> {
    /// Hands the stream to any [`Subscriber`], with no buffer in between.
    ///
    /// ```
    /// use rs_impl::prelude::*;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (subscriber, text) = Sink::<char>::collect::<String>().into_subscriber();
    /// Source::from_iter(['o', 'k']).run_with(Sink::from_subscriber(subscriber));
    /// assert_eq!(text.await?, "ok");
    /// # Ok(()) }
    /// ```
    #[doc(alias = "fromSubscriber")]
    pub fn from_subscriber<S: Subscriber<T>>(subscriber: S) -> Sink<T, Ready<Exit<S>>> {
        Sink::from_def(Ready("from_subscriber".into(), Exit(subscriber)))
    }
}

impl<T, D: SinkDef<T>> Sink<T, D> {
    /// Changes the materialized value.
    #[doc(alias = "mapMaterializedValue")]
    pub fn map_mat<F, M>(self, f: F) -> Sink<T, MapMat<D, F>>
    where
        F: FnOnce(D::Mat) -> M + Send + 'static,
    {
        Sink::from_def(MapMat(self.def, f))
    }

    /// Builds one run, and returns its subscriber with its materialized value.
    pub fn into_subscriber(self) -> (D::Subscriber, D::Mat) {
        let (sink, mat) = self.def.build();
        (sink.into_subscriber(&Scope::default()), mat)
    }
}
