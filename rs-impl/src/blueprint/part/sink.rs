use std::sync::Arc;

use rs_api::{Error, Subscriber, Subscription};

use super::Chain;
use crate::engine::{Ending, Handler, Hooked, Operator, Scope, Switch, TerminationHook};

/// A subscriber that lacks only its scope.
pub trait SinkPart<T>: Send + 'static {
    type Subscriber: Subscriber<T>;

    fn into_subscriber(self, scope: &Scope) -> Self::Subscriber;

    /// The first handler in it that a failure from upstream comes to.
    #[inline]
    fn handler(&mut self) -> Option<Arc<Handler>> {
        None
    }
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

/// A subscriber at which a stream leaves its graph, if it is in one. A failure there fails the graph.
#[derive(Clone)]
pub struct Exit<S>(pub S);

impl<T: Send + 'static, S: Subscriber<T>> SinkPart<T> for Exit<S> {
    type Subscriber = <Hooked<FailGraph> as Operator<T>>::Input<S>;

    fn into_subscriber(self, scope: &Scope) -> Self::Subscriber {
        Hooked(FailGraph(scope.get().graph.clone())).wrap(self.0, &Scope::default())
    }
}

pub struct FailGraph(Option<Arc<Switch>>);

impl TerminationHook for FailGraph {
    type Guard = ();

    fn is_passive(&self, _: &dyn Subscription) -> bool {
        self.0.is_none()
    }

    fn end(self, ending: &mut Ending, _: &Scope) {
        if let Some((graph, cause)) = self.0.zip(ending.cause()) {
            graph.trigger(Err(cause));
        }
    }
}

impl<I, Op: Operator<I>, K: SinkPart<Op::Item>> SinkPart<I> for Chain<Op, K> {
    type Subscriber = Deferred<Op, K::Subscriber, Op::Input<K::Subscriber>>;

    fn into_subscriber(mut self, scope: &Scope) -> Self::Subscriber {
        let upstream = scope.before_sink(self.1.handler()).into_owned();
        Deferred::new(self.0, self.1.into_subscriber(scope), upstream)
    }

    fn handler(&mut self) -> Option<Arc<Handler>> {
        self.0.handler().or_else(|| self.1.handler())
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
