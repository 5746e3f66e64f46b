//! A flow or a sink that a stage starts, feeds and reads.

use rs_api::{BoxPublisher, Publisher, Subscriber};

use crate::{
    Completion, Flow, FlowDef, Sink, SinkDef, Source, SourceDef,
    engine::{Context, Emitting, Inlet, Operated, Outlet, Scope, Step, guarded},
};

pub struct Nested<I, O> {
    /// Gone once the end of the input has been passed on.
    feed: Option<Outlet<I>>,
    output: Inlet<O>,
}

impl<I: Send + 'static, O: Send + 'static> Nested<I, O> {
    /// `start` connects something to the stream that it is given, which holds up to `batch`
    /// elements. If it panics, the output fails.
    pub fn start<S>(
        cx: &mut Context<'_, S>,
        batch: usize,
        start: impl FnOnce(Emitting<I>, &Scope) -> BoxPublisher<O>,
    ) -> Self {
        let (feed, fed) = Outlet::new();
        let fed = fed.in_batches_of(batch).within(&cx.scope().inner());
        let output = guarded(|| start(fed, &cx.scope().inner()))
            .unwrap_or_else(|panic| BoxPublisher::new(Source::failed(panic)));
        Self { feed: Some(feed), output: Inlet::open(cx, output) }
    }

    pub fn was_told_of_the_end(&self) -> bool {
        self.feed.is_none()
    }

    /// Feeds it from `input`, and emits what it gives.
    pub fn step(&mut self, input: &mut Inlet<I>, cx: &mut Context<'_, impl Subscriber<O>>) -> Step {
        input.pull(cx);
        if let Some(feed) = &mut self.feed {
            while input.len() > 0 && feed.demand(cx) > 0 && !feed.is_closed() {
                feed.emit(cx, input);
            }
        }
        if let Some(end) = input.end()
            && let Some(mut feed) = self.feed.take_if(|feed| !feed.is_closed())
        {
            feed.end(end.clone());
        }
        self.output.relay(cx);
        if self.output.is_drained() { self.output.outcome() } else { input.wait() }
    }
}

pub fn through<I: Send + 'static, O: Send + 'static>(
    input: Emitting<I>,
    flow: Flow<I, O, impl FlowDef<I, Item = O>>,
    scope: &Scope,
) -> BoxPublisher<O> {
    BoxPublisher::new(Operated(input, flow.def.build(scope).0))
}

/// The stream of the sink's one result.
pub fn into<T: Send + 'static, R: Send + 'static>(
    input: Emitting<T>,
    sink: Sink<T, impl SinkDef<T, Mat = Completion<R>>>,
    scope: &Scope,
) -> BoxPublisher<R> {
    let (subscriber, result) = sink.def.build(scope);
    input.subscribe(subscriber);
    BoxPublisher::new(Source::try_future(result).def.build(scope).0)
}
