//! What makes a transform the handler of the parts upstream of it.

use std::sync::Arc;

use rs_api::{Error, Publisher, Subscriber};

use crate::engine::{
    Arbitrated, Ending, Handler, Operator, Scope, ScopedPublisher, Steps, Transform,
    subscribe_in_its_scope,
};

/// Like [`Arbitrated`], for a transform that may recover from a failure.
pub struct Handling<A, X> {
    arguments: A,
    make: fn(A, Recovery) -> X,
    /// Made when a run first needs it, so that clones of a blueprint share none.
    handler: Option<Arc<Handler>>,
}

impl<A, X> Handling<A, X> {
    pub fn new(arguments: A, make: fn(A, Recovery) -> X) -> Self {
        Self { arguments, make, handler: None }
    }

    /// The transform, and the scope of the streams that it starts, whose failures it handles too.
    fn start(self, scope: &Scope) -> (Arbitrated<X, X>, Scope) {
        let handler = self.handler.unwrap_or_default();
        let own = scope.before(Some(handler.clone())).into_owned();
        handler.start(scope.attempt());
        let recovery = Recovery { handler: Some(handler), scope: scope.clone() };
        (Arbitrated::of((self.make)(self.arguments, recovery)), own)
    }
}

impl<A: Clone, X> Clone for Handling<A, X> {
    fn clone(&self) -> Self {
        Self::new(self.arguments.clone(), self.make)
    }
}

impl<I: 'static, A: Send + 'static, X: Transform<I>> Operator<I> for Handling<A, X> {
    type Item = X::Item;
    type Input<S: Subscriber<X::Item>> = <Arbitrated<X, X> as Operator<I>>::Input<S>;
    const IS_AT_HAND: bool = X::IS_AT_HAND;

    #[inline]
    fn fuse<U: Steps<I>>(self, upstream: U) -> impl Steps<X::Item> {
        Arbitrated::of((self.make)(self.arguments, Recovery::default())).fuse(upstream)
    }

    fn wrap<S: Subscriber<X::Item>>(self, downstream: S, scope: &Scope) -> Self::Input<S> {
        let (transform, scope) = self.start(scope);
        transform.wrap(downstream, &scope)
    }

    fn handler(&mut self) -> Option<Arc<Handler>> {
        Some(self.handler.get_or_insert_default().clone())
    }
}

/// As a source, it has only inner streams, and is nearer to those than any decider around it.
impl<A: Send + 'static, X: Transform<()>> ScopedPublisher for Handling<A, X> {
    fn subscribe_in<S: Subscriber<X::Item>>(self, subscriber: S, scope: &Scope) {
        let (transform, scope) = self.start(scope);
        transform.subscribe_in(subscriber, &scope.with(|settings| settings.decider = None));
    }
}

impl<A: Send + 'static, X: Transform<()>> Publisher for Handling<A, X> {
    subscribe_in_its_scope!(X::Item);
}

/// Through this the transform says what has become of a failure.
#[derive(Default)]
pub struct Recovery {
    /// A stream that is at hand has no junction to tell.
    handler: Option<Arc<Handler>>,
    scope: Scope,
}

impl Recovery {
    /// Call before the stream goes on.
    pub fn recovered(&self) {
        self.handler.as_ref().inspect(|handler| handler.recovered());
    }

    /// Call before the last fallback starts. False if a decider has yet to see that one's failure.
    pub fn retire(&self) -> bool {
        let has_a_decider =
            self.scope.get().is_decider_inherited && self.scope.get().decider.is_some();
        self.handler.as_ref().filter(|_| !has_a_decider).inspect(|handler| handler.spent());
        !has_a_decider
    }

    /// Call with the end that the transform has not handled.
    pub fn give_up(&self, end: &mut Result<(), Error>) {
        *end = end.clone().or_else(|error| give_up(error, &self.scope));
    }

    pub fn ended(&self, ending: &Ending) {
        self.handler.as_ref().inspect(|handler| handler.end(ending.clone().into_result()));
    }
}

/// In an inner stream, the decider around it is next after a handler. It may complete that stream.
pub fn give_up(error: Error, scope: &Scope) -> Result<(), Error> {
    if scope.get().is_decider_inherited { scope.supervise(error).map(drop) } else { Err(error) }
}
