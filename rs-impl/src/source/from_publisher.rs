//! Sources that are fed through the traits.

use std::sync::Arc;

use rs_api::{BoxSubscriber, Publisher, Subscriber};

use crate::{
    Source,
    blueprint::Plan,
    engine::{
        Ending, Hooked, Inlet, Membership, Operator, Scope, Scoped, Stopper, TerminationHook,
        is_recoverable,
    },
};

impl<T: Send + 'static> Source<T> {
    /// Emits what any [`Publisher`] does, with no buffer in between.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let publisher = rs_api::BoxPublisher::new(Source::from_iter(1..=2));
    /// assert_eq!(Source::from_publisher(publisher).run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "fromPublisher")]
    pub fn from_publisher<P>(publisher: P) -> Source<T, Plan<P, Foreign<P>>>
    where
        P: Publisher<Item = T> + Send + 'static,
    {
        Source::from_def(Plan::new("from_publisher", publisher, |it, scope| {
            (Foreign(it, scope.clone()), ())
        }))
    }

    /// Materializes a subscriber, and emits what that is given. If it is dropped unused, the stream
    /// fails.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (subscriber, all) = Source::as_subscriber().to_mat(Sink::collect::<Vec<u8>>(), Keep::both).run();
    /// Source::from_iter([1_u8, 2]).subscribe(subscriber);
    /// assert_eq!(all.await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "asSubscriber")]
    pub fn as_subscriber() -> Source<T, Plan<(), Foreign<Inlet<T>>, BoxSubscriber<T>>> {
        Source::from_def(Plan::new("as_subscriber", (), |(), scope| {
            let (feeder, inlet) = Inlet::new();
            (Foreign(inlet, scope.clone()), BoxSubscriber::new(feeder))
        }))
    }
}

/// Puts a publisher under a scope that it knows nothing of.
pub struct Foreign<P>(P, Scope);

impl<P: Publisher + Send + 'static> Publisher for Foreign<P> {
    type Item = P::Item;

    fn subscribe<S: Subscriber<P::Item>>(self, subscriber: S) {
        let Self(publisher, scope) = self;
        let subscriber = Scoped(Hooked(Stoppable), scope.clone()).wrap(subscriber);
        scope.clone().execute(move || scope.subscribe_or_log(publisher, subscriber));
    }
}

/// Lets the materializer stop it, and names the section in its failure.
struct Stoppable;

impl TerminationHook for Stoppable {
    type Guard = Option<Membership>;

    fn start(&mut self, stopper: &Arc<Stopper>, scope: &Scope) -> Self::Guard {
        scope.join(|| Arc::downgrade(stopper))
    }

    fn end(self, ending: &mut Ending, scope: &Scope) {
        if let Ending::Failed(error) = ending
            && is_recoverable(error)
        {
            *error = scope.blame(error.clone());
        }
    }
}
