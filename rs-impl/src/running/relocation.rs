//! A section that runs elsewhere, with a boundary at each of its open ends.

use std::sync::Arc;

use rs_api::{Publisher, Subscriber};

use crate::{
    blueprint::part::{Change, Deferred, SinkPart, Start},
    engine::{Feeder, Handler, Operator, Scope, ScopedPublisher, subscribe_in_its_scope},
    operator::concurrent::{Boundary, boundary},
};

pub struct Relocation<P>(pub P, pub Change);

/// The boundary between two scopes, and the scope that it runs in.
fn between<T>(upstream: &Scope, downstream: &Scope) -> (Boundary<T>, Scope) {
    // One side may have no runtime. Both lack one only if the section did not bring its own.
    let buffer = if downstream.get().is_restarted { 1 } else { downstream.buffer() };
    let boundary = boundary(buffer, Some(upstream.or_runtime_of(downstream)));
    (boundary, downstream.or_runtime_of(upstream))
}

fn cross<T: Send + 'static>(from: &Scope, to: &Scope, subscriber: impl Subscriber<T>) -> Feeder<T> {
    let (boundary, scope) = between(from, to);
    boundary.wrap(subscriber, &scope)
}

impl<P: ScopedPublisher> ScopedPublisher for Relocation<P> {
    fn subscribe_in<S: Subscriber<P::Item>>(self, subscriber: S, outer: &Scope) {
        let inner = outer.with(&*self.1);
        self.0.subscribe_in(cross(&inner, outer, subscriber), &inner);
    }
}

impl<P: ScopedPublisher> Publisher for Relocation<P> {
    subscribe_in_its_scope!(P::Item);
}

impl<I: Send + 'static, Op: Operator<I>> Operator<I> for Relocation<Op> {
    type Item = Op::Item;
    type Input<S: Subscriber<Op::Item>> = Feeder<I>;

    fn wrap<S: Subscriber<Op::Item>>(self, downstream: S, outer: &Scope) -> Feeder<I> {
        let inner = outer.with(&*self.1);
        cross(outer, &inner, self.0.wrap(cross(&inner, outer, downstream), &inner))
    }

    fn handler(&mut self) -> Option<Arc<Handler>> {
        self.0.handler()
    }
}

impl<T: Send + 'static, K: SinkPart<T>> SinkPart<T> for Relocation<K> {
    type Subscriber = Deferred<Boundary<T>, K::Subscriber, Feeder<T>>;

    fn into_subscriber(self, outer: &Scope) -> Self::Subscriber {
        let inner = outer.with(&*self.1);
        let (boundary, scope) = between(outer, &inner);
        Deferred::new(boundary, self.0.into_subscriber(&inner), scope)
    }

    fn handler(&mut self) -> Option<Arc<Handler>> {
        self.0.handler()
    }
}

impl<R: Start> Start for Relocation<R> {
    fn start(self, outer: &Scope) {
        self.0.start(&outer.with(&*self.1));
    }
}
