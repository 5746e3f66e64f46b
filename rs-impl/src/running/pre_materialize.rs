use crate::{
    Sink, SinkDef, Source, SourceDef,
    blueprint::{Plan, Ready},
    engine::Scope,
};
use rs_api::{Publisher, Subscriber};

impl<T: Send + 'static, D: SourceDef<Item = T>> Source<T, D> {
    /// Builds one run now, and returns a source for it, and its materialized value. The stream
    /// starts when that source is run.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (source, numbers) = Source::queue(4, Overflow::Backpressure).pre_materialize();
    /// numbers.offer(1).await?;
    /// numbers.complete();
    /// assert_eq!(Source::single(0).concat(source).run_collect::<Vec<_>>().await?, [0, 1]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "preMaterialize")]
    pub fn pre_materialize(self) -> (Source<T, Plan<D::Publisher, Built<D::Publisher>>>, D::Mat) {
        let (publisher, mat) = self.into_publisher();
        let plan =
            Plan::new("pre_materialize", publisher, |it, scope| (Built(it, scope.clone()), ()));
        (Source::from_def(plan), mat)
    }
}

impl<T, D: SinkDef<T>> Sink<T, D> {
    /// Builds one run now, and returns a sink for it, and its materialized value.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (sink, count) = Sink::count().pre_materialize();
    /// Source::from_iter(1..=3).to(sink).run();
    /// assert_eq!(count.await?, 3);
    /// # Ok(()) }
    /// ```
    pub fn pre_materialize(self) -> (Sink<T, Ready<D::Subscriber>>, D::Mat) {
        let (subscriber, mat) = self.into_subscriber();
        (Sink::from_def(Ready("pre_materialize".into(), subscriber)), mat)
    }
}

/// Hands the scope of the run to a source that was built without one.
pub struct Built<P>(P, Scope);

impl<P: Publisher> Publisher for Built<P> {
    type Item = P::Item;

    fn subscribe<S: Subscriber<P::Item>>(self, subscriber: S) {
        self.1.subscribe_or_log(self.0, subscriber);
    }
}
