//! The definitions that join other definitions.

use rs_api::{Publisher, Subscriber};

use super::{FlowDef, Keep, RunnableDef, SinkDef, SourceDef};
use crate::{
    blueprint::picture::Label,
    engine::{Chain, Deferred, Operated, Operator, Scope, Scoped},
};

/// A part that needs no building, and has no materialized value.
#[derive(Clone)]
pub struct Ready<P>(pub Label, pub P);

impl<P: Publisher + Send + 'static> SourceDef for Ready<P> {
    type Item = P::Item;
    type Mat = ();
    type Publisher = P;

    fn build(self, _: &Scope) -> (P, ()) {
        (self.1, ())
    }
}

impl<I, Op: Operator<I>> FlowDef<I> for Ready<Op> {
    type Item = Op::Item;
    type Mat = ();
    type Operator = Op;

    fn build(self, _: &Scope) -> (Op, ()) {
        (self.1, ())
    }
}

impl<T, S: Subscriber<T>> SinkDef<T> for Ready<S> {
    type Mat = ();
    type Subscriber = S;

    fn build(self, _: &Scope) -> (S, ()) {
        (self.1, ())
    }
}

/// The arguments of a part, and the function that builds it. It is `Clone` when they are.
pub struct Plan<A, P, M = ()> {
    pub(super) label: Label,
    arguments: A,
    build: fn(A, &Scope) -> (P, M),
}

impl<A, P, M> Plan<A, P, M> {
    pub fn new(label: impl Into<Label>, arguments: A, build: fn(A, &Scope) -> (P, M)) -> Self {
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
    P: Publisher + Send + 'static,
{
    type Item = P::Item;
    type Mat = M;
    type Publisher = P;

    fn build(self, scope: &Scope) -> (P, M) {
        (self.build)(self.arguments, scope)
    }
}

impl<I, A: Send + 'static, Op: Operator<I>, M: Send + 'static> FlowDef<I> for Plan<A, Op, M> {
    type Item = Op::Item;
    type Mat = M;
    type Operator = Op;

    fn build(self, scope: &Scope) -> (Op, M) {
        (self.build)(self.arguments, scope)
    }
}

impl<T, A: Send + 'static, S: Subscriber<T>, M: Send + 'static> SinkDef<T> for Plan<A, S, M> {
    type Mat = M;
    type Subscriber = S;

    fn build(self, scope: &Scope) -> (S, M) {
        (self.build)(self.arguments, scope)
    }
}

/// A source or flow, then an operator that has no materialized value.
#[derive(Clone)]
pub struct Then<D, Op>(pub D, pub Op, pub Label);

impl<D: SourceDef, Op: Send + 'static> SourceDef for Then<D, Op>
where
    Scoped<Op>: Operator<D::Item>,
{
    type Item = <Scoped<Op> as Operator<D::Item>>::Item;
    type Mat = D::Mat;
    type Publisher = Operated<D::Publisher, Scoped<Op>>;

    fn build(self, scope: &Scope) -> (Self::Publisher, D::Mat) {
        let (publisher, mat) = self.0.build(scope);
        (Operated(publisher, Scoped(self.1, scope.clone())), mat)
    }
}

impl<I, D: FlowDef<I>, Op: Send + 'static> FlowDef<I> for Then<D, Op>
where
    Scoped<Op>: Operator<D::Item>,
{
    type Item = <Scoped<Op> as Operator<D::Item>>::Item;
    type Mat = D::Mat;
    type Operator = Chain<D::Operator, Scoped<Op>>;

    fn build(self, scope: &Scope) -> (Self::Operator, D::Mat) {
        let (operator, mat) = self.0.build(scope);
        (Chain(operator, Scoped(self.1, scope.clone())), mat)
    }
}

/// An operator that has no materialized value, then a sink.
#[derive(Clone)]
pub struct Before<Op, K>(pub Op, pub K);

impl<I, Op: Send + 'static, K> SinkDef<I> for Before<Op, K>
where
    Scoped<Op>: Operator<I>,
    K: SinkDef<<Scoped<Op> as Operator<I>>::Item>,
{
    type Mat = K::Mat;
    type Subscriber =
        Deferred<Scoped<Op>, K::Subscriber, <Scoped<Op> as Operator<I>>::Input<K::Subscriber>>;

    fn build(self, scope: &Scope) -> (Self::Subscriber, K::Mat) {
        let (subscriber, mat) = self.1.build(scope);
        (Deferred::new(Scoped(self.0, scope.clone()), subscriber), mat)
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
    type Publisher = Operated<A::Publisher, B::Operator>;

    fn build(self, scope: &Scope) -> (Self::Publisher, M) {
        let ((publisher, left), (operator, right)) = (self.0.build(scope), self.1.build(scope));
        (Operated(publisher, operator), self.2(left, right))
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

    fn build(self, scope: &Scope) -> (Self::Operator, M) {
        let ((first, left), (second, right)) = (self.0.build(scope), self.1.build(scope));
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
    type Subscriber =
        Deferred<A::Operator, B::Subscriber, <A::Operator as Operator<I>>::Input<B::Subscriber>>;

    fn build(self, scope: &Scope) -> (Self::Subscriber, M) {
        let ((operator, left), (subscriber, right)) = (self.0.build(scope), self.1.build(scope));
        (Deferred::new(operator, subscriber), self.2(left, right))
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
    type Stream = (A::Publisher, B::Subscriber);

    fn build(self, scope: &Scope) -> (Self::Stream, M) {
        let ((publisher, left), (subscriber, right)) = (self.0.build(scope), self.1.build(scope));
        ((publisher, subscriber), self.2(left, right))
    }
}

/// A source or flow, then a flow whose materialized value is dropped.
#[derive(Clone)]
pub struct Append<D, F>(pub D, pub F);

impl<D: SourceDef, F: FlowDef<D::Item>> SourceDef for Append<D, F> {
    type Item = F::Item;
    type Mat = D::Mat;
    type Publisher = Operated<D::Publisher, F::Operator>;

    fn build(self, scope: &Scope) -> (Self::Publisher, D::Mat) {
        SourceDef::build(Join(self.0, self.1, Keep::left), scope)
    }
}

impl<I, D: FlowDef<I>, F: FlowDef<D::Item>> FlowDef<I> for Append<D, F> {
    type Item = F::Item;
    type Mat = D::Mat;
    type Operator = Chain<D::Operator, F::Operator>;

    fn build(self, scope: &Scope) -> (Self::Operator, D::Mat) {
        FlowDef::build(Join(self.0, self.1, Keep::left), scope)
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

    fn build(self, scope: &Scope) -> (D::Publisher, M) {
        let (publisher, mat) = self.0.build(scope);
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

    fn build(self, scope: &Scope) -> (D::Operator, M) {
        let (operator, mat) = self.0.build(scope);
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

    fn build(self, scope: &Scope) -> (D::Subscriber, M) {
        let (subscriber, mat) = self.0.build(scope);
        (subscriber, self.1(mat))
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

    fn build(self, scope: &Scope) -> (D::Stream, M) {
        let (stream, mat) = self.0.build(scope);
        (stream, self.1(mat))
    }
}
