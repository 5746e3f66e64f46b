use std::sync::Arc;

use rs_api::{Publisher, Subscriber};

use crate::{
    Flow, Sink, SinkDef, Source, SourceDef,
    blueprint::{Before, Plan, Then},
    engine::{BoxOperator, Operator, Scope, Switch, Witnessed},
    running::Switched,
};

type Both<I, O, K, D> =
    Flow<I, O, Plan<(K, D), BoxOperator<I, O>, (<K as SinkDef<I>>::Mat, <D as SourceDef>::Mat)>>;

impl<I: Send + 'static> Flow<I> {
    /// A flow whose input goes to `sink`, and whose output comes from `source`. The two halves end
    /// on their own. It materializes both their values.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let flow = Flow::from_sink_and_source(Sink::count(), Source::single("out"));
    /// let stream = Source::from_iter(1..=3).via_mat(flow, Keep::right);
    /// let ((count, ()), first) = stream.to_mat(Sink::first(), Keep::both).run();
    /// assert_eq!((count.await?, first.await?), (3, "out"));
    /// # Ok(()) }
    /// ```
    #[doc(alias = "fromSinkAndSource")]
    pub fn from_sink_and_source<O, K, D>(sink: Sink<I, K>, source: Source<O, D>) -> Both<I, O, K, D>
    where
        O: Send + 'static,
        K: SinkDef<I>,
        D: SourceDef<Item = O>,
    {
        Flow::from_def(Plan((sink.def, source.def), build))
    }

    /// Like [`from_sink_and_source`](Self::from_sink_and_source), and when one half completes,
    /// fails or is cancelled, the other ends likewise.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let flow = Flow::from_sink_and_source_coupled(Sink::ignore(), Source::<u8>::never());
    /// assert!(Source::from_iter(1..=3).via(flow).run_collect::<Vec<_>>().await?.is_empty());
    /// # Ok(()) }
    /// ```
    #[doc(alias = "fromSinkAndSourceCoupled")]
    pub fn from_sink_and_source_coupled<O, K, D>(
        sink: Sink<I, K>,
        source: Source<O, D>,
    ) -> Both<I, O, K, D>
    where
        O: Send + 'static,
        K: SinkDef<I>,
        D: SourceDef<Item = O>,
    {
        Flow::from_def(Plan((sink.def, source.def), |(sink, source), scope| {
            let coupling = Witnessed(Switched::coupling(Arc::<Switch>::default()));
            build((Before(coupling.clone(), sink), Then(source, coupling)), scope)
        }))
    }
}

fn build<I: 'static, K: SinkDef<I>, D: SourceDef>(
    (sink, source): (K, D),
    scope: &Scope,
) -> (BoxOperator<I, D::Item>, (K::Mat, D::Mat)) {
    let ((subscriber, left), (publisher, right)) = (sink.build(scope), source.build(scope));
    (BoxOperator::new(Halves(subscriber, publisher)), (left, right))
}

struct Halves<K, P>(K, P);

impl<I, K: Subscriber<I>, P: Publisher + Send + 'static> Operator<I> for Halves<K, P> {
    type Item = P::Item;
    type Input<S: Subscriber<P::Item>> = K;

    fn wrap<S: Subscriber<P::Item>>(self, downstream: S) -> K {
        self.1.subscribe(downstream);
        self.0
    }
}
