//! The definitions that join other definitions.

use super::{FlowDef, Keep, RunnableDef, SinkDef, SourceDef};
use crate::{
    blueprint::{
        part::{Chain, SinkPart},
        picture::Label,
    },
    engine::{Operator, ScopedPublisher},
};

/// A part that needs no building, and has no materialized value.
#[derive(Clone)]
pub struct Ready<P>(pub Label, pub P);

impl<P: ScopedPublisher> SourceDef for Ready<P> {
    type Item = P::Item;
    type Mat = ();
    type Publisher = P;

    fn build(self) -> (P, ()) {
        (self.1, ())
    }
}

impl<I, Op: Operator<I>> FlowDef<I> for Ready<Op> {
    type Item = Op::Item;
    type Mat = ();
    type Operator = Op;

    fn build(self) -> (Op, ()) {
        (self.1, ())
    }
}

impl<T, S: SinkPart<T>> SinkDef<T> for Ready<S> {
    type Mat = ();
    type Subscriber = S::Subscriber;
    type Part = S;

    fn build(self) -> (S, ()) {
        (self.1, ())
    }
}

/// The arguments of a part, and the function that builds it. It is `Clone` when they are.
pub struct Plan<A, P, M = ()> {
    pub(super) label: Label,
    arguments: A,
    build: fn(A) -> (P, M),
}

impl<A, P, M> Plan<A, P, M> {
    pub fn new(label: impl Into<Label>, arguments: A, build: fn(A) -> (P, M)) -> Self {
        Self { label: label.into(), arguments, build }
    }
}

impl<A: Clone, P, M> Clone for Plan<A, P, M> {
    fn clone(&self) -> Self {
        Self { arguments: self.arguments.clone(), ..*self }
    }
}

impl<A: Send + 'static, P, M: Send + 'static> SourceDef for Plan<A, P, M>
where
    P: ScopedPublisher,
{
    type Item = P::Item;
    type Mat = M;
    type Publisher = P;

    fn build(self) -> (P, M) {
        (self.build)(self.arguments)
    }
}

impl<I, A: Send + 'static, Op: Operator<I>, M: Send + 'static> FlowDef<I> for Plan<A, Op, M> {
    type Item = Op::Item;
    type Mat = M;
    type Operator = Op;

    fn build(self) -> (Op, M) {
        (self.build)(self.arguments)
    }
}

impl<T, A: Send + 'static, S: SinkPart<T>, M: Send + 'static> SinkDef<T> for Plan<A, S, M> {
    type Mat = M;
    type Subscriber = S::Subscriber;
    type Part = S;

    fn build(self) -> (S, M) {
        (self.build)(self.arguments)
    }
}

/// A source or flow, then an operator that has no materialized value.
#[derive(Clone)]
pub struct Then<D, Op>(pub D, pub Op, pub Label);

impl<D: SourceDef, Op: Operator<D::Item>> SourceDef for Then<D, Op> {
    type Item = Op::Item;
    type Mat = D::Mat;
    type Publisher = Chain<D::Publisher, Op>;

    fn build(self) -> (Self::Publisher, D::Mat) {
        let (publisher, mat) = self.0.build();
        (Chain(publisher, self.1), mat)
    }
}

impl<I, D: FlowDef<I>, Op: Operator<D::Item>> FlowDef<I> for Then<D, Op> {
    type Item = Op::Item;
    type Mat = D::Mat;
    type Operator = Chain<D::Operator, Op>;

    fn build(self) -> (Self::Operator, D::Mat) {
        let (operator, mat) = self.0.build();
        (Chain(operator, self.1), mat)
    }
}

/// An operator that has no materialized value, then a sink.
#[derive(Clone)]
pub struct Before<Op, K>(pub Op, pub K);

impl<I, Op: Operator<I>, K: SinkDef<Op::Item>> SinkDef<I> for Before<Op, K> {
    type Mat = K::Mat;
    type Subscriber = <Self::Part as SinkPart<I>>::Subscriber;
    type Part = Chain<Op, K::Part>;

    fn build(self) -> (Self::Part, K::Mat) {
        let (sink, mat) = self.1.build();
        (Chain(self.0, sink), mat)
    }
}

/// Two parts, and the function that combines their materialized values.
#[derive(Clone)]
pub struct Join<A, B, C>(pub A, pub B, pub C);

impl<A, B, C, M> SourceDef for Join<A, B, C>
where
    A: SourceDef,
    B: FlowDef<A::Item>,
    C: FnOnce(A::Mat, B::Mat) -> M + Send + 'static,
    M: Send + 'static,
{
    type Item = B::Item;
    type Mat = M;
    type Publisher = Chain<A::Publisher, B::Operator>;

    fn build(self) -> (Self::Publisher, M) {
        let ((publisher, left), (operator, right)) = (self.0.build(), self.1.build());
        (Chain(publisher, operator), self.2(left, right))
    }
}

impl<I, A, B, C, M> FlowDef<I> for Join<A, B, C>
where
    A: FlowDef<I>,
    B: FlowDef<A::Item>,
    C: FnOnce(A::Mat, B::Mat) -> M + Send + 'static,
    M: Send + 'static,
{
    type Item = B::Item;
    type Mat = M;
    type Operator = Chain<A::Operator, B::Operator>;

    fn build(self) -> (Self::Operator, M) {
        let ((first, left), (second, right)) = (self.0.build(), self.1.build());
        (Chain(first, second), self.2(left, right))
    }
}

impl<I, A, B, C, M> SinkDef<I> for Join<A, B, C>
where
    A: FlowDef<I>,
    B: SinkDef<A::Item>,
    C: FnOnce(A::Mat, B::Mat) -> M + Send + 'static,
    M: Send + 'static,
{
    type Mat = M;
    type Subscriber = <Self::Part as SinkPart<I>>::Subscriber;
    type Part = Chain<A::Operator, B::Part>;

    fn build(self) -> (Self::Part, M) {
        let ((operator, left), (sink, right)) = (self.0.build(), self.1.build());
        (Chain(operator, sink), self.2(left, right))
    }
}

impl<A, B, C, M> RunnableDef for Join<A, B, C>
where
    A: SourceDef,
    B: SinkDef<A::Item>,
    C: FnOnce(A::Mat, B::Mat) -> M + Send + 'static,
    M: Send + 'static,
{
    type Mat = M;
    type Stream = Chain<A::Publisher, B::Part>;

    fn build(self) -> (Self::Stream, M) {
        let ((publisher, left), (sink, right)) = (self.0.build(), self.1.build());
        (Chain(publisher, sink), self.2(left, right))
    }
}

/// A source or flow, then a flow whose materialized value is dropped.
#[derive(Clone)]
pub struct Append<D, F>(pub D, pub F);

impl<D: SourceDef, F: FlowDef<D::Item>> SourceDef for Append<D, F> {
    type Item = F::Item;
    type Mat = D::Mat;
    type Publisher = Chain<D::Publisher, F::Operator>;

    fn build(self) -> (Self::Publisher, D::Mat) {
        SourceDef::build(Join(self.0, self.1, Keep::left))
    }
}

impl<I, D: FlowDef<I>, F: FlowDef<D::Item>> FlowDef<I> for Append<D, F> {
    type Item = F::Item;
    type Mat = D::Mat;
    type Operator = Chain<D::Operator, F::Operator>;

    fn build(self) -> (Self::Operator, D::Mat) {
        FlowDef::build(Join(self.0, self.1, Keep::left))
    }
}

/// A part, and a function of its materialized value.
#[derive(Clone)]
pub struct MapMat<D, F>(pub D, pub F);

impl<D, F, M> SourceDef for MapMat<D, F>
where
    D: SourceDef,
    F: FnOnce(D::Mat) -> M + Send + 'static,
    M: Send + 'static,
{
    type Item = D::Item;
    type Mat = M;
    type Publisher = D::Publisher;

    fn build(self) -> (D::Publisher, M) {
        let (publisher, mat) = self.0.build();
        (publisher, self.1(mat))
    }
}

impl<I, D, F, M> FlowDef<I> for MapMat<D, F>
where
    D: FlowDef<I>,
    F: FnOnce(D::Mat) -> M + Send + 'static,
    M: Send + 'static,
{
    type Item = D::Item;
    type Mat = M;
    type Operator = D::Operator;

    fn build(self) -> (D::Operator, M) {
        let (operator, mat) = self.0.build();
        (operator, self.1(mat))
    }
}

impl<T, D, F, M> SinkDef<T> for MapMat<D, F>
where
    D: SinkDef<T>,
    F: FnOnce(D::Mat) -> M + Send + 'static,
    M: Send + 'static,
{
    type Mat = M;
    type Subscriber = D::Subscriber;
    type Part = D::Part;

    fn build(self) -> (D::Part, M) {
        let (sink, mat) = self.0.build();
        (sink, self.1(mat))
    }
}

impl<D, F, M> RunnableDef for MapMat<D, F>
where
    D: RunnableDef,
    F: FnOnce(D::Mat) -> M + Send + 'static,
    M: Send + 'static,
{
    type Mat = M;
    type Stream = D::Stream;

    fn build(self) -> (D::Stream, M) {
        let (stream, mat) = self.0.build();
        (stream, self.1(mat))
    }
}
