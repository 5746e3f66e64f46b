//! Parts of any type.

use std::sync::Arc;

use rs_api::{BoxSubscriber, Publisher, Subscriber};

use super::{SinkPart, Start};
use crate::engine::{Handler, Operator, Scope, ScopedPublisher, subscribe_in_its_scope};

/// A function of the scope, and of whatever else a part needs to start, with the part's handler.
pub struct BoxPart<A, R>(Box<dyn FnOnce(A, &Scope) -> R + Send>, Option<Arc<Handler>>);

pub type BoxScopedPublisher<T> = BoxPart<BoxSubscriber<T>, ()>;
pub type BoxOperator<I, O> = BoxPart<BoxSubscriber<O>, BoxSubscriber<I>>;
pub type BoxSinkPart<T> = BoxPart<(), BoxSubscriber<T>>;
/// Whatever starts stages. As an operator, it does so when its stream starts, and passes all on.
pub type Starter = BoxPart<(), ()>;

impl<A, R> BoxPart<A, R> {
    pub fn new(start: impl FnOnce(A, &Scope) -> R + Send + 'static) -> Self {
        Self::handled_by(None, start)
    }

    pub fn handled_by(
        handler: Option<Arc<Handler>>,
        start: impl FnOnce(A, &Scope) -> R + Send + 'static,
    ) -> Self {
        Self(Box::new(start), handler)
    }
}

impl<T: Send + 'static> ScopedPublisher for BoxScopedPublisher<T> {
    fn subscribe_in<S: Subscriber<T>>(self, subscriber: S, scope: &Scope) {
        self.0(BoxSubscriber::new(subscriber), scope);
    }
}

impl<T: Send + 'static> Publisher for BoxScopedPublisher<T> {
    subscribe_in_its_scope!(T);
}

impl<I: 'static, O: Send + 'static> Operator<I> for BoxOperator<I, O> {
    type Item = O;
    type Input<S: Subscriber<O>> = BoxSubscriber<I>;

    fn wrap<S: Subscriber<O>>(self, downstream: S, scope: &Scope) -> BoxSubscriber<I> {
        self.0(BoxSubscriber::new(downstream), scope)
    }

    fn handler(&mut self) -> Option<Arc<Handler>> {
        self.1.clone()
    }
}

impl<T: 'static> SinkPart<T> for BoxSinkPart<T> {
    type Subscriber = BoxSubscriber<T>;

    fn into_subscriber(self, scope: &Scope) -> BoxSubscriber<T> {
        self.0((), scope)
    }

    fn handler(&mut self) -> Option<Arc<Handler>> {
        self.1.clone()
    }
}

impl Start for Starter {
    fn start(self, scope: &Scope) {
        self.0((), scope);
    }
}

impl<T: Send + 'static> Operator<T> for Starter {
    type Item = T;
    type Input<S: Subscriber<T>> = S;

    fn wrap<S: Subscriber<T>>(self, downstream: S, scope: &Scope) -> S {
        self.start(scope);
        downstream
    }
}
