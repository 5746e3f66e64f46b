//! Sources that are fed through the traits.

use rs_api::{BoxSubscriber, Publisher, Subscriber};

use crate::{
    Source,
    blueprint::{Plan, Ready},
    engine::{Inlet, Scope, ScopedPublisher, Stepped, Stopping, subscribe_in_its_scope},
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
    pub fn from_publisher<P>(publisher: P) -> Source<T, Ready<Foreign<P>>>
    where
        P: Publisher<Item = T> + Send + 'static,
    {
        Source::from_def(Ready("from_publisher".into(), Foreign(publisher)))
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
        Source::from_def(Plan::new("as_subscriber", (), |()| {
            let (feeder, inlet) = Inlet::new();
            (Foreign(inlet), BoxSubscriber::new(feeder))
        }))
    }
}

/// Puts a publisher under a scope that it knows nothing of.
#[derive(Clone)]
pub struct Foreign<P>(P);

impl<P: Publisher + Send + 'static> ScopedPublisher for Foreign<P> {
    fn subscribe_in<S: Subscriber<P::Item>>(self, subscriber: S, scope: &Scope) {
        let inside = scope.clone();
        scope.execute(move || inside.subscribe_or_log(self.0, subscriber, Stopping::Always));
    }
}

impl<P: Publisher + Send + 'static> Publisher for Foreign<P> {
    subscribe_in_its_scope!(P::Item);
    const IS_AT_HAND: bool = P::IS_AT_HAND;

    #[inline]
    fn into_steps(self) -> impl Iterator<Item = Stepped<P::Item>> + Send + 'static {
        self.0.into_steps()
    }
}
