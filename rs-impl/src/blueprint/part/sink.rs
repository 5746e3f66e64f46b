use std::sync::Arc;

use rs_api::{Error, Subscriber, Subscription};

use super::Chain;
use crate::engine::{Operator, Scope};

/// A subscriber that lacks only its scope.
pub trait SinkPart<T>: Send + 'static {
    type Subscriber: Subscriber<T>;

    fn into_subscriber(self, scope: &Scope) -> Self::Subscriber;
}

/// A subscriber that has no use for a scope.
#[derive(Clone)]
pub struct Unscoped<S>(pub S);

impl<T, S: Subscriber<T>> SinkPart<T> for Unscoped<S> {
    type Subscriber = S;

    fn into_subscriber(self, _: &Scope) -> S {
        self.0
    }
}

impl<I, Op: Operator<I>, K: SinkPart<Op::Item>> SinkPart<I> for Chain<Op, K> {
    type Subscriber = Deferred<Op, K::Subscriber, Op::Input<K::Subscriber>>;

    fn into_subscriber(self, scope: &Scope) -> Self::Subscriber {
        Deferred::new(self.0, self.1.into_subscriber(scope), scope.clone())
    }
}

/// An operator before a subscriber. They are joined at the first signal, so that no stage starts
/// before the stream does.
pub struct Deferred<Op, S, In> {
    parts: Option<(Op, S, Scope)>,
    joined: Option<In>,
}

impl<Op, S, In> Deferred<Op, S, In> {
    pub fn new(operator: Op, downstream: S, scope: Scope) -> Self {
        Self { parts: Some((operator, downstream, scope)), joined: None }
    }
}

impl<I, Op, S, In> Subscriber<I> for Deferred<Op, S, In>
where
    Op: Operator<I, Input<S> = In>,
    S: Subscriber<Op::Item>,
    In: Subscriber<I>,
{
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        if let Some((operator, downstream, scope)) = self.parts.take() {
            self.joined = Some(operator.wrap(downstream, &scope));
        }
        if let Some(input) = &mut self.joined {
            input.on_subscribe(subscription);
        }
    }

    #[inline]
    fn on_next(&mut self, item: I) {
        if let Some(input) = &mut self.joined {
            input.on_next(item);
        }
    }

    #[inline]
    fn on_next_batch(&mut self, items: impl Iterator<Item = I>) {
        if let Some(input) = &mut self.joined {
            input.on_next_batch(items);
        }
    }

    fn on_error(self, error: Error) {
        self.joined.into_iter().for_each(|input| input.on_error(error.clone()));
    }

    fn on_complete(self) {
        self.joined.into_iter().for_each(In::on_complete);
    }
}
