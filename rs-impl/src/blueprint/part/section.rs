use std::sync::Arc;

use rs_api::{Publisher, Subscriber};

use super::{SinkPart, Start};
use crate::engine::{Handler, Operator, Scope, ScopedPublisher, Settings, subscribe_in_its_scope};

pub type Change = Arc<dyn Fn(&mut Settings) + Send + Sync>;

/// A part whose settings differ from those around it.
pub struct Section<P>(pub P, pub Change);

impl<P: ScopedPublisher> ScopedPublisher for Section<P> {
    fn subscribe_in<S: Subscriber<P::Item>>(self, subscriber: S, outer: &Scope) {
        self.0.subscribe_in(subscriber, &outer.with(&*self.1));
    }
}

impl<P: ScopedPublisher> Publisher for Section<P> {
    subscribe_in_its_scope!(P::Item);
}

impl<I, Op: Operator<I>> Operator<I> for Section<Op> {
    type Item = Op::Item;
    type Input<S: Subscriber<Op::Item>> = Op::Input<S>;

    fn wrap<S: Subscriber<Op::Item>>(self, downstream: S, outer: &Scope) -> Op::Input<S> {
        self.0.wrap(downstream, &outer.with(&*self.1))
    }

    fn handler(&mut self) -> Option<Arc<Handler>> {
        self.0.handler()
    }
}

impl<T, K: SinkPart<T>> SinkPart<T> for Section<K> {
    type Subscriber = K::Subscriber;

    fn into_subscriber(self, outer: &Scope) -> K::Subscriber {
        self.0.into_subscriber(&outer.with(&*self.1))
    }

    fn handler(&mut self) -> Option<Arc<Handler>> {
        self.0.handler()
    }
}

impl<R: Start> Start for Section<R> {
    fn start(self, outer: &Scope) {
        self.0.start(&outer.with(&*self.1));
    }
}
