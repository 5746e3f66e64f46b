use std::marker::PhantomData;

use rs_api::{Publisher, Subscriber};

use super::{
    Flow, FlowDef, Keep, Runnable, Sink, SinkDef,
    compose::{Append, Join, MapMat, Then},
    keep::KeepLeft,
};
use crate::{
    Operators,
    blueprint::picture::{Draw, Label},
    engine::{ScopedPublisher, Stepped},
};

/// A blueprint with one output, of elements of type `T`.
///
/// It does nothing until it is run, or subscribed to as a [`Publisher`]. It is `Clone` when its
/// parts are, and each run has fresh state. Its operators are those of [`Operators`].
///
/// `D` describes the stages. A function names it with `impl`, or erases it with
/// [`boxed`](Self::boxed):
///
/// ```
/// use rs_impl::prelude::*;
///
/// fn names() -> Source<String, impl SourceDef<Item = String, Mat = ()> + Clone> {
///     Source::from_iter(["ada", "grace"]).map(str::to_uppercase)
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let names = names();
/// assert_eq!(names.clone().run_collect::<Vec<_>>().await?, ["ADA", "GRACE"]);
/// assert_eq!(names.run_fold(0, |count, _| count + 1).await?, 2);
/// # Ok(()) }
/// ```
#[must_use = "a source does nothing until it is run; await `run_with(sink)` or `run_for_each(..)`"]
pub struct Source<T, D = super::AddImplDefOrUseABox> {
    pub(crate) def: D,
    _items: PhantomData<fn() -> T>,
}

blueprint!(Source, T);

/// The stages of a [`Source`]. Name it in signatures; only this crate implements it.
pub trait SourceDef: Draw + Send + 'static {
    /// The type of the elements.
    type Item: Send + 'static;
    /// The materialized value: what each run gives to the code that starts it.
    type Mat: Send + 'static;
    /// The publisher of one run.
    type Publisher: Publisher<Item = Self::Item> + ScopedPublisher;

    #[doc(hidden)]
    fn build(self) -> (Self::Publisher, Self::Mat);
}

impl<T: Send + 'static, D: SourceDef<Item = T>> Source<T, D> {
    /// Appends a flow, and keeps this source's materialized value.
    pub fn via<U, F>(self, flow: Flow<T, U, F>) -> Source<U, Join<D, F, KeepLeft<D::Mat, F::Mat>>>
    where
        F: FlowDef<T, Item = U>,
    {
        self.via_mat(flow, Keep::left as _)
    }

    /// Appends a flow, and combines the two materialized values, for instance with [`Keep`].
    #[doc(alias = "viaMat")]
    pub fn via_mat<U, F, C, M>(self, flow: Flow<T, U, F>, combine: C) -> Source<U, Join<D, F, C>>
    where
        F: FlowDef<T, Item = U>,
        C: FnOnce(D::Mat, F::Mat) -> M + Send + 'static,
    {
        Source::from_def(Join(self.def, flow.def, combine))
    }

    /// Connects a sink, and keeps this source's materialized value.
    pub fn to<K>(self, sink: Sink<T, K>) -> Runnable<Join<D, K, KeepLeft<D::Mat, K::Mat>>>
    where
        K: SinkDef<T>,
    {
        self.to_mat(sink, Keep::left as _)
    }

    /// Connects a sink, and combines the two materialized values, for instance with [`Keep`].
    #[doc(alias = "toMat")]
    pub fn to_mat<K, C, M>(self, sink: Sink<T, K>, combine: C) -> Runnable<Join<D, K, C>>
    where
        K: SinkDef<T>,
        C: FnOnce(D::Mat, K::Mat) -> M + Send + 'static,
    {
        Runnable::from_def(Join(self.def, sink.def, combine))
    }

    /// Changes the materialized value.
    #[doc(alias = "mapMaterializedValue")]
    pub fn map_mat<F, M>(self, f: F) -> Source<T, MapMat<D, F>>
    where
        F: FnOnce(D::Mat) -> M + Send + 'static,
    {
        Source::from_def(MapMat(self.def, f))
    }

    /// Builds one run, and returns its publisher with its materialized value.
    pub fn into_publisher(self) -> (D::Publisher, D::Mat) {
        self.def.build()
    }

    /// Starts the stream into `sink`, and returns the sink's materialized value.
    ///
    /// The stream goes on if that value is dropped. See [`Runnable::run`] for where it runs.
    #[doc(alias = "runWith")]
    pub fn run_with<K: SinkDef<T>>(self, sink: Sink<T, K>) -> K::Mat {
        self.to_mat(sink, Keep::right).run()
    }
}

impl<T: Send + 'static, D> Operators for Source<T, D> {
    type Item = T;
    type With<U: Send + 'static, Op> = Source<U, Then<D, Op>>;
    type Via<U: Send + 'static, F> = Source<U, Append<D, F>>;

    fn then<U: Send + 'static, Op>(
        self,
        label: impl Into<Label>,
        operator: Op,
    ) -> Self::With<U, Op> {
        Source::from_def(Then(self.def, operator, label.into()))
    }

    fn append<U: Send + 'static, F>(self, junction: F) -> Self::Via<U, F> {
        Source::from_def(Append(self.def, junction))
    }
}

/// Drops the materialized value; [`Source::into_publisher`] keeps it.
impl<T: Send + 'static, D: SourceDef<Item = T>> Publisher for Source<T, D> {
    type Item = T;
    const IS_AT_HAND: bool = D::Publisher::IS_AT_HAND;

    #[inline]
    fn into_steps(self) -> impl Iterator<Item = Stepped<T>> + Send + 'static {
        self.def.build().0.into_steps()
    }

    fn subscribe<S: Subscriber<T>>(self, subscriber: S) {
        self.def.build().0.subscribe(subscriber);
    }
}
