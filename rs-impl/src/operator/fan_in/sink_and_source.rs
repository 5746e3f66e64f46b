use std::sync::Arc;

use rs_api::BoxSubscriber;

use crate::{
    Flow, FlowDef, Sink, SinkDef, Source, SourceDef,
    blueprint::{
        Before, Then,
        part::{BoxOperator, Halves, SinkPart},
        picture::{Draw, Label, Picture},
    },
    engine::{Hooked, Operator, Switch},
    running::Switched,
};

type Both<I, O, K, D> = Flow<I, O, SinkAndSource<K, D>>;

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
        Flow::from_def(SinkAndSource { sink: sink.def, source: source.def, is_coupled: false })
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
        Flow::from_def(SinkAndSource { sink: sink.def, source: source.def, is_coupled: true })
    }
}

#[derive(Clone)]
pub struct SinkAndSource<K, D> {
    sink: K,
    source: D,
    is_coupled: bool,
}

impl<K: Draw, D: Draw> Draw for SinkAndSource<K, D> {
    fn draw(&self, picture: &mut Picture) {
        self.sink.draw(picture);
        picture.cut();
        self.source.draw(picture);
    }
}

impl<I: Send + 'static, K: SinkDef<I>, D: SourceDef> FlowDef<I> for SinkAndSource<K, D> {
    type Item = D::Item;
    type Mat = (K::Mat, D::Mat);
    type Operator = BoxOperator<I, D::Item>;

    fn build(self) -> (Self::Operator, Self::Mat) {
        if !self.is_coupled {
            return build((self.sink, self.source));
        }
        let coupling = Hooked(Switched::coupling(Arc::<Switch>::default()));
        let sink = Before(coupling.clone(), self.sink);
        build((sink, Then(self.source, coupling, Label::UNSEEN)))
    }
}

fn build<I: 'static, K: SinkDef<I>, D: SourceDef>(
    (sink, source): (K, D),
) -> (BoxOperator<I, D::Item>, (K::Mat, D::Mat)) {
    let ((mut sink, left), (source, right)) = (sink.build(), source.build());
    let handler = sink.handler();
    let wrap = |downstream: BoxSubscriber<D::Item>, scope: &_| {
        BoxSubscriber::new(Halves(sink, source).wrap(downstream, scope))
    };
    (BoxOperator::handled_by(handler, wrap), (left, right))
}
