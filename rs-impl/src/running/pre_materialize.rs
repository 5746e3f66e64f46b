use crate::{Sink, SinkDef, Source, SourceDef, blueprint::Ready};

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
    pub fn pre_materialize(self) -> (Source<T, Ready<D::Publisher>>, D::Mat) {
        let (publisher, mat) = self.def.build();
        (Source::from_def(Ready("pre_materialize".into(), publisher)), mat)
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
    pub fn pre_materialize(self) -> (Sink<T, Ready<D::Part>>, D::Mat) {
        let (sink, mat) = self.def.build();
        (Sink::from_def(Ready("pre_materialize".into(), sink)), mat)
    }
}
