//! What the engine makes of a transform or a stage. Each gets its scope as it starts.

use std::sync::Arc;

use rs_api::{Publisher, Subscriber};

use crate::engine::{Handler, NoSteps, Scope, Steps};

/// A function from a subscriber to a subscriber.
pub trait Operator<I>: Send + 'static {
    type Item: Send + 'static;
    type Input<S: Subscriber<Self::Item>>: Subscriber<I>;

    /// Whether it never waits, so that it can [`fuse`](Self::fuse).
    const IS_AT_HAND: bool = false;

    /// Puts the operator in front of `downstream`. A stage starts now.
    fn wrap<S: Subscriber<Self::Item>>(self, downstream: S, scope: &Scope) -> Self::Input<S>;

    /// Puts the operator behind a stream that is at hand. The scope is the default one.
    fn fuse<U: Steps<I>>(self, _upstream: U) -> impl Steps<Self::Item>
    where
        Self: Sized,
    {
        NoSteps::unreachable()
    }

    /// The first handler in it that a failure from upstream comes to.
    #[inline]
    fn handler(&mut self) -> Option<Arc<Handler>> {
        None
    }
}

/// A publisher of ours, which can be told its scope.
pub trait ScopedPublisher: Publisher + Send + 'static {
    fn subscribe_in<S: Subscriber<Self::Item>>(self, subscriber: S, scope: &Scope);
}

/// The body of `Publisher` for a [`ScopedPublisher`]: the scope is the subscriber's, if it has one.
macro_rules! subscribe_in_its_scope {
    ($item:ty) => {
        type Item = $item;

        fn subscribe<S: rs_api::Subscriber<Self::Item>>(self, subscriber: S) {
            let scope = $crate::engine::Scope::of(&subscriber);
            $crate::engine::ScopedPublisher::subscribe_in(self, subscriber, &scope);
        }
    };
}

pub(crate) use subscribe_in_its_scope;
