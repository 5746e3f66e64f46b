//! The four blueprints that a graph can be.

use rs_api::{Publisher, Subscriber};

use super::{
    Mats,
    assembly::{Assemble, GraphDef},
};
use crate::{
    Flow, FlowDef, Runnable, RunnableDef, Sink, SinkDef, Source, SourceDef,
    blueprint::{
        part::{Chain, Exit, Halves, Section, SinkPart, Start, Starter},
        picture::Draw,
    },
    engine::{Scope, ScopedPublisher, subscribe_in_its_scope},
};

/// What the closure of [`Graph::build`](super::Graph::build) returns: the ends that stay open, and
/// the [`Mats`] to keep.
///
/// | it returns | the graph is a |
/// |---|---|
/// | `mats` | [`Runnable`] |
/// | `(source, mats)` | [`Source`] of what `source` emits |
/// | `(sink, mats)` | [`Sink`] that feeds `sink` |
/// | `(sink, source, mats)` | [`Flow`] |
///
/// The source and the sink are ports, perhaps with operators. They may have no materialized value
/// of their own.
#[diagnostic::on_unimplemented(
    message = "a graph's closure cannot return `{Self}`",
    note = "it returns `mats`, `(source, mats)`, `(sink, mats)` or `(sink, source, mats)`",
    note = "`mats` is `()`, a result of `Graph::add`, or a tuple of those"
)]
pub trait Shape: Send + 'static {
    /// The kind of blueprint, with the stages `D`.
    type Blueprint<D>;

    #[doc(hidden)]
    fn blueprint<D>(def: D) -> Self::Blueprint<D>;

    /// The open input, and the open output.
    #[doc(hidden)]
    fn ends(&self) -> (Option<&dyn Draw>, Option<&dyn Draw>);
}

impl<M: Mats> Shape for M {
    type Blueprint<G> = Runnable<G>;

    fn blueprint<G>(def: G) -> Runnable<G> {
        Runnable::from_def(def)
    }

    fn ends(&self) -> (Option<&dyn Draw>, Option<&dyn Draw>) {
        (None, None)
    }
}

impl<T: 'static, D: SourceDef<Item = T, Mat = ()>, M: Mats> Shape for (Source<T, D>, M) {
    type Blueprint<G> = Source<T, G>;

    fn blueprint<G>(def: G) -> Source<T, G> {
        Source::from_def(def)
    }

    fn ends(&self) -> (Option<&dyn Draw>, Option<&dyn Draw>) {
        (None, Some(&self.0.def))
    }
}

impl<T: 'static, K: SinkDef<T, Mat = ()>, M: Mats> Shape for (Sink<T, K>, M) {
    type Blueprint<G> = Sink<T, G>;

    fn blueprint<G>(def: G) -> Sink<T, G> {
        Sink::from_def(def)
    }

    fn ends(&self) -> (Option<&dyn Draw>, Option<&dyn Draw>) {
        (Some(&self.0.def), None)
    }
}

impl<I: 'static, O: 'static, K, D, M: Mats> Shape for (Sink<I, K>, Source<O, D>, M)
where
    K: SinkDef<I, Mat = ()>,
    D: SourceDef<Item = O, Mat = ()>,
{
    type Blueprint<G> = Flow<I, O, G>;

    fn blueprint<G>(def: G) -> Flow<I, O, G> {
        Flow::from_def(def)
    }

    fn ends(&self) -> (Option<&dyn Draw>, Option<&dyn Draw>) {
        (Some(&self.0.def), Some(&self.1.def))
    }
}

impl<A: Assemble<Shape: Mats>> RunnableDef for GraphDef<A> {
    type Mat = <A::Shape as Mats>::Values;
    type Stream = Section<Starter>;

    fn build(self) -> (Self::Stream, Self::Mat) {
        let (start, mats, change) = self.0.assemble().build();
        (Section(start, change), mats.values())
    }
}

impl<T: Send + 'static, D, M: Mats, A> SourceDef for GraphDef<A>
where
    D: SourceDef<Item = T, Mat = ()>,
    A: Assemble<Shape = (Source<T, D>, M)>,
{
    type Item = T;
    type Mat = M::Values;
    type Publisher = Section<Launching<D::Publisher>>;

    fn build(self) -> (Self::Publisher, M::Values) {
        let (start, (source, mats), change) = self.0.assemble().build();
        (Section(Launching(source.def.build().0, start), change), mats.values())
    }
}

impl<T: Send + 'static, K, M: Mats, A> SinkDef<T> for GraphDef<A>
where
    K: SinkDef<T, Mat = ()>,
    A: Assemble<Shape = (Sink<T, K>, M)>,
{
    type Mat = M::Values;
    type Subscriber = <Self::Part as SinkPart<T>>::Subscriber;
    type Part = Section<Chain<Starter, K::Part>>;

    fn build(self) -> (Self::Part, M::Values) {
        let (start, (sink, mats), change) = self.0.assemble().build();
        (Section(Chain(start, sink.def.build().0), change), mats.values())
    }
}

impl<I: 'static, O: Send + 'static, K, D, M: Mats, A> FlowDef<I> for GraphDef<A>
where
    K: SinkDef<I, Mat = ()>,
    D: SourceDef<Item = O, Mat = ()>,
    A: Assemble<Shape = (Sink<I, K>, Source<O, D>, M)>,
{
    type Item = O;
    type Mat = M::Values;
    type Operator = Section<Halves<K::Part, Launching<D::Publisher>>>;

    fn build(self) -> (Self::Operator, M::Values) {
        let (start, (sink, source, mats), change) = self.0.assemble().build();
        let output = Launching(source.def.build().0, start);
        (Section(Halves(sink.def.build().0, output), change), mats.values())
    }
}

/// The open output of a graph, which starts the rest once it has a subscriber.
pub struct Launching<P>(P, Starter);

impl<P: ScopedPublisher> ScopedPublisher for Launching<P> {
    fn subscribe_in<S: Subscriber<P::Item>>(self, subscriber: S, scope: &Scope) {
        // Like a sink, or a `retry` of the graph would leave the rest of each run going.
        self.0.subscribe_in(Exit(subscriber).into_subscriber(scope), &scope.before_sink(None));
        self.1.start(scope);
    }
}

impl<P: ScopedPublisher> Publisher for Launching<P> {
    subscribe_in_its_scope!(P::Item);
}
