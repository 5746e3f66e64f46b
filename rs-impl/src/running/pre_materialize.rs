use crate::{
    Sink, SinkDef, Source, SourceDef,
    blueprint::{Plan, Ready},
    engine::Scope,
};
use rs_api::{Publisher, Subscriber};

impl<T: Send + 'static, D: SourceDef<Item = T>> Source<T, D> {
    /// Builds one run now, and returns its materialized value with a source that has none. The
    /// stream starts when that source is run.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (numbers, source) = Source::queue(4, Overflow::Backpressure).pre_materialize();
    /// numbers.offer(1).await?;
    /// numbers.complete();
    /// assert_eq!(Source::single(0).concat(source).run_collect::<Vec<_>>().await?, [0, 1]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "preMaterialize")]
    pub fn pre_materialize(self) -> (D::Mat, Source<T, Plan<D::Publisher, Built<D::Publisher>>>) {
        let (publisher, mat) = self.into_publisher();
        (
            mat,
            Source::from_def(Plan::new("pre_materialize", publisher, |it, scope| {
                (Built(it, scope.clone()), ())
            })),
        )
    }
}

impl<T, D: SinkDef<T>> Sink<T, D> {
    /// Builds one run now, and returns its materialized value with a sink that has none.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (count, sink) = Sink::count().pre_materialize();
    /// Source::from_iter(1..=3).to(sink).run();
    /// assert_eq!(count.await?, 3);
    /// # Ok(()) }
    /// ```
    pub fn pre_materialize(self) -> (D::Mat, Sink<T, Ready<D::Subscriber>>) {
        let (subscriber, mat) = self.into_subscriber();
        (mat, Sink::from_def(Ready("pre_materialize".into(), subscriber)))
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
