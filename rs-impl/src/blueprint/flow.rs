use std::marker::PhantomData;

use rs_api::{Processor, Subscriber};

use super::{
    Keep, Sink, SinkDef,
    compose::{Append, Join, MapMat, Ready, Then},
    keep::KeepLeft,
};
use crate::{
    Operators,
    blueprint::{
        part::{Chain, Identity},
        picture::{Draw, Label},
    },
    engine::{Feeder, Inlet, Operator, Scope, Stopping},
};

/// A blueprint with one input of type `I` and one output of type `O`.
///
/// It does nothing until it is run as part of a stream, or split as a [`Processor`]. It is `Clone`
/// when its parts are, and each run has fresh state. Its operators are those of [`Operators`].
///
/// ```
/// use rs_impl::prelude::*;
///
/// fn lengths() -> Flow<String, usize, impl FlowDef<String, Item = usize, Mat = ()>> {
///     Flow::<String>::new().map(|word| word.len())
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let words = Source::from_iter(["a", "tree"]).map(String::from);
/// assert_eq!(words.via(lengths()).run_collect::<Vec<_>>().await?, [1, 4]);
/// # Ok(()) }
/// ```
#[must_use = "a flow does nothing until it is run"]
pub struct Flow<I, O = I, D = Ready<Identity>> {
    pub(crate) def: D,
    _items: PhantomData<fn(I) -> O>,
}

blueprint!(Flow, I, O);

/// The stages of a [`Flow`] from `I`. Name it in signatures; only this crate implements it.
pub trait FlowDef<I>: Draw + Send + 'static {
    /// The type of the elements that come out.
    type Item: Send + 'static;
    /// The materialized value: what each run gives to the code that starts it.
    type Mat: Send + 'static;
    #[doc(hidden)]
    type Operator: Operator<I, Item = Self::Item>;

    #[doc(hidden)]
    fn build(self) -> (Self::Operator, Self::Mat);
}

impl<I: Send + 'static> Flow<I> {
    /// The flow that passes everything on, to append operators to.
    #[doc(alias = "identity")]
    pub fn new() -> Self {
        Self::from_def(Ready(Label::UNSEEN, Identity))
    }

    /// Passes the stream through any [`Processor`].
    ///
    /// ```
    /// use rs_impl::prelude::*;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let processor = rs_api::BoxProcessor::new(Flow::<i32>::new().map(|x| -x));
    /// let negated = Source::from_iter(1..=2).via(Flow::from_processor(processor));
    /// assert_eq!(negated.run_collect::<Vec<_>>().await?, [-1, -2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "fromProcessor")]
    pub fn from_processor<P>(processor: P) -> Flow<I, P::Item, Ready<Foreign<P>>>
    where
        P: Processor<I> + Send + 'static,
    {
        Flow::from_def(Ready(Label::seeding("from_processor"), Foreign(processor)))
    }
}

impl<I: Send + 'static> Default for Flow<I> {
    fn default() -> Self {
        Self::new()
    }
}

impl<I, O: Send + 'static, D: FlowDef<I, Item = O>> Flow<I, O, D> {
    /// Appends a flow, and keeps this one's materialized value.
    pub fn via<U, F>(self, flow: Flow<O, U, F>) -> Flow<I, U, Join<D, F, KeepLeft<D::Mat, F::Mat>>>
    where
        F: FlowDef<O, Item = U>,
    {
        self.via_mat(flow, Keep::left as _)
    }

    /// Appends a flow, and combines the two materialized values, for instance with [`Keep`].
    #[doc(alias = "viaMat")]
    pub fn via_mat<U, F, C, M>(self, flow: Flow<O, U, F>, combine: C) -> Flow<I, U, Join<D, F, C>>
    where
        F: FlowDef<O, Item = U>,
        C: FnOnce(D::Mat, F::Mat) -> M + Send + 'static,
    {
        Flow::from_def(Join(self.def, flow.def, combine))
    }

    /// Connects a sink, which makes a sink, and keeps this flow's materialized value.
    pub fn to<K>(self, sink: Sink<O, K>) -> Sink<I, Join<D, K, KeepLeft<D::Mat, K::Mat>>>
    where
        K: SinkDef<O>,
    {
        self.to_mat(sink, Keep::left as _)
    }

    /// Connects a sink, and combines the two materialized values, for instance with [`Keep`].
    #[doc(alias = "toMat")]
    pub fn to_mat<K, C, M>(self, sink: Sink<O, K>, combine: C) -> Sink<I, Join<D, K, C>>
    where
        K: SinkDef<O>,
        C: FnOnce(D::Mat, K::Mat) -> M + Send + 'static,
    {
        Sink::from_def(Join(self.def, sink.def, combine))
    }

    /// Changes the materialized value.
    #[doc(alias = "mapMaterializedValue")]
    pub fn map_mat<F, M>(self, f: F) -> Flow<I, O, MapMat<D, F>>
    where
        F: FnOnce(D::Mat) -> M + Send + 'static,
    {
        Flow::from_def(MapMat(self.def, f))
    }

    /// Builds one run, and returns it as a [`Processor`] with its materialized value.
    #[doc(alias = "toProcessor")]
    pub fn into_processor(self) -> (Flow<I, O, Ready<D::Operator>>, D::Mat) {
        let (operator, mat) = self.def.build();
        (Flow::from_def(Ready(Label::seeding("into_processor"), operator)), mat)
    }
}

impl<I, O: Send + 'static, D> Operators for Flow<I, O, D> {
    type Item = O;
    type With<U: Send + 'static, Op> = Flow<I, U, Then<D, Op>>;
    type Via<U: Send + 'static, F> = Flow<I, U, Append<D, F>>;

    fn then<U: Send + 'static, Op>(
        self,
        label: impl Into<Label>,
        operator: Op,
    ) -> Self::With<U, Op> {
        Flow::from_def(Then(self.def, operator, label.into()))
    }

    fn append<U: Send + 'static, F>(self, junction: F) -> Self::Via<U, F> {
        Flow::from_def(Append(self.def, junction))
    }
}

/// Drops the materialized value; [`Flow::into_processor`] keeps it.
impl<I: Send + 'static, O: Send + 'static, D: FlowDef<I, Item = O>> Processor<I> for Flow<I, O, D> {
    type Item = O;
    type Input = Feeder<I>;
    type Output = Chain<Inlet<I>, D::Operator>;

    fn split(self) -> (Self::Input, Self::Output) {
        // The inlet keeps what upstream says until the other half is connected.
        let (feeder, input) = Inlet::new();
        (feeder, Chain(input, self.def.build().0))
    }
}

/// A processor as an operator.
#[derive(Clone)]
pub struct Foreign<P>(P);

impl<I, P: Processor<I> + Send + 'static> Operator<I> for Foreign<P> {
    type Item = P::Item;
    type Input<S: Subscriber<P::Item>> = P::Input;

    fn wrap<S: Subscriber<P::Item>>(self, downstream: S, scope: &Scope) -> P::Input {
        let (input, output) = self.0.split();
        scope.subscribe_or_log(output, downstream, Stopping::Never);
        input
    }
}
