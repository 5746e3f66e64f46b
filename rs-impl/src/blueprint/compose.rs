//! The definitions that join other definitions.

use rs_api::{Publisher, Subscriber};

use super::{FlowDef, RunnableDef, SinkDef, SourceDef};
use crate::engine::{Chain, Deferred, Operated, Operator};

/// A part that needs no building, and has no materialized value.
#[derive(Clone)]
pub struct Ready<P>(pub P);

impl<P: Publisher + Send + 'static> SourceDef for Ready<P> {
    type Item = P::Item;
    type Mat = ();
    type Publisher = P;

    fn build(self) -> (P, ()) {
        (self.0, ())
    }
}

impl<I, Op: Operator<I>> FlowDef<I> for Ready<Op> {
    type Item = Op::Item;
    type Mat = ();
    type Operator = Op;

    fn build(self) -> (Op, ()) {
        (self.0, ())
    }
}

impl<T, S: Subscriber<T>> SinkDef<T> for Ready<S> {
    type Mat = ();
    type Subscriber = S;

    fn build(self) -> (S, ()) {
        (self.0, ())
    }
}

/// A source or flow, then an operator that has no materialized value.
#[derive(Clone)]
pub struct Then<D, Op>(pub D, pub Op);

impl<D: SourceDef, Op: Operator<D::Item>> SourceDef for Then<D, Op> {
    type Item = Op::Item;
    type Mat = D::Mat;
    type Publisher = Operated<D::Publisher, Op>;

    fn build(self) -> (Self::Publisher, D::Mat) {
        let (publisher, mat) = self.0.build();
        (Operated(publisher, self.1), mat)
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

    fn build(self) -> (Self::Publisher, M) {
        let ((publisher, left), (operator, right)) = (self.0.build(), self.1.build());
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
    type Subscriber =
        Deferred<A::Operator, B::Subscriber, <A::Operator as Operator<I>>::Input<B::Subscriber>>;

    fn build(self) -> (Self::Subscriber, M) {
        let ((operator, left), (subscriber, right)) = (self.0.build(), self.1.build());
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

    fn run(self) -> M {
        let ((publisher, left), (subscriber, right)) = (self.0.build(), self.1.build());
        let mat = self.2(left, right);
        publisher.subscribe(subscriber);
        mat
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

    fn build(self) -> (D::Subscriber, M) {
        let (subscriber, mat) = self.0.build();
        (subscriber, self.1(mat))
    }
}
