use std::sync::Arc;

use rs_api::{Publisher, Subscriber};

use super::SinkPart;
use crate::engine::{
    Handler, Operator, Scope, ScopedPublisher, Stepped, Steps, subscribe_in_its_scope,
};

/// The operator that does nothing.
#[derive(Clone)]
pub struct Identity;

impl<T: Send + 'static> Operator<T> for Identity {
    type Item = T;
    type Input<S: Subscriber<T>> = S;
    const IS_AT_HAND: bool = true;

    #[inline]
    fn fuse<U: Steps<T>>(self, upstream: U) -> impl Steps<T> {
        upstream
    }

    fn wrap<S: Subscriber<T>>(self, downstream: S, _: &Scope) -> S {
        downstream
    }
}

/// One part after another.
#[derive(Clone)]
pub struct Chain<A, B>(pub A, pub B);

impl<I, A: Operator<I>, B: Operator<A::Item>> Operator<I> for Chain<A, B> {
    type Item = B::Item;
    type Input<S: Subscriber<B::Item>> = A::Input<B::Input<S>>;
    const IS_AT_HAND: bool = A::IS_AT_HAND && B::IS_AT_HAND;

    #[inline]
    fn fuse<U: Steps<I>>(self, upstream: U) -> impl Steps<B::Item> {
        self.1.fuse(self.0.fuse(upstream))
    }

    fn wrap<S: Subscriber<B::Item>>(mut self, downstream: S, scope: &Scope) -> Self::Input<S> {
        let upstream = scope.before(self.1.handler());
        self.0.wrap(self.1.wrap(downstream, scope), &upstream)
    }

    fn handler(&mut self) -> Option<Arc<Handler>> {
        self.0.handler().or_else(|| self.1.handler())
    }
}

/// A sink and a source as the two ends of an operator.
pub struct Halves<K, P>(pub K, pub P);

impl<I, K: SinkPart<I>, P: ScopedPublisher> Operator<I> for Halves<K, P> {
    type Item = P::Item;
    type Input<S: Subscriber<P::Item>> = K::Subscriber;

    fn wrap<S: Subscriber<P::Item>>(self, downstream: S, scope: &Scope) -> K::Subscriber {
        self.1.subscribe_in(downstream, scope);
        self.0.into_subscriber(scope)
    }

    fn handler(&mut self) -> Option<Arc<Handler>> {
        self.0.handler()
    }
}

impl<P: ScopedPublisher, Op: Operator<P::Item>> ScopedPublisher for Chain<P, Op> {
    fn subscribe_in<S: Subscriber<Op::Item>>(mut self, subscriber: S, scope: &Scope) {
        let upstream = scope.before(self.1.handler());
        self.0.subscribe_in(self.1.wrap(subscriber, scope), &upstream);
    }
}

impl<P: ScopedPublisher, Op: Operator<P::Item>> Publisher for Chain<P, Op> {
    subscribe_in_its_scope!(Op::Item);
    const IS_AT_HAND: bool = P::IS_AT_HAND && Op::IS_AT_HAND;

    #[inline]
    fn into_steps(self) -> impl Iterator<Item = Stepped<Op::Item>> + Send + 'static {
        self.1.fuse(self.0.into_steps())
    }
}

/// A whole stream.
pub trait Start: Send + 'static {
    fn start(self, scope: &Scope);
}

impl<P: ScopedPublisher, K: SinkPart<P::Item>> Start for Chain<P, K> {
    fn start(mut self, scope: &Scope) {
        let upstream = scope.before_sink(self.1.handler());
        self.0.subscribe_in(self.1.into_subscriber(scope), &upstream);
    }
}
