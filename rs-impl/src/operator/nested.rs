//! A flow or a sink that a stage starts, feeds and reads.

use rs_api::{BoxPublisher, Subscriber};

use crate::{
    Completion, Flow, FlowDef, Sink, SinkDef, Source,
    blueprint::part::{Chain, Start},
    engine::{Context, Emitter, Inlet, Outlet, Scope, Step, guarded},
};

pub struct Nested<I, O> {
    /// Gone once the end of the input has been passed on.
    feed: Option<Outlet<I>>,
    output: Inlet<O>,
    /// For one that may be restarted: how many more elements it has taken than it has given.
    unanswered: Option<usize>,
}

impl<I: Send + 'static, O: Send + 'static> Nested<I, O> {
    /// `start` connects something to the stream that it is given. If it panics, the output fails.
    pub fn start<S>(
        cx: &mut Context<'_, S>,
        start: impl FnOnce(Emitter<I>, &Scope) -> BoxPublisher<O>,
    ) -> Self {
        Self::start_in(&cx.scope().inner(), cx, start)
    }

    fn start_in<S>(
        scope: &Scope,
        cx: &mut Context<'_, S>,
        start: impl FnOnce(Emitter<I>, &Scope) -> BoxPublisher<O>,
    ) -> Self {
        let (mut feed, fed) = Outlet::new();
        feed.attach(cx);
        let output = guarded(|| start(fed, scope))
            .unwrap_or_else(|panic| BoxPublisher::new(Source::failed(panic)));
        Self { feed: Some(feed), output: Inlet::open(scope, cx, output), unanswered: None }
    }

    /// It is fed one element at a time, so that a failure takes no others with it. And it is not
    /// told of the end while it works on the last one, so that a failure there is like any other.
    pub fn restartable<S>(
        cx: &mut Context<'_, S>,
        start: impl FnOnce(Emitter<I>, &Scope) -> BoxPublisher<O>,
    ) -> Self {
        let scope = cx.scope().inner().with(|settings| {
            // The restart is nearer than any decider around it.
            (settings.is_restarted, settings.decider) = (true, None)
        });
        let nested = Self::start_in(&scope, cx, |fed, scope| start(fed.one_by_one(), scope));
        Self { unanswered: Some(0), ..nested }
    }

    pub fn was_told_of_the_end(&self) -> bool {
        self.feed.is_none()
    }

    /// Feeds it from `input`, and emits what it gives.
    pub fn step(&mut self, input: &mut Inlet<I>, cx: &mut Context<'_, impl Subscriber<O>>) -> Step {
        let Self { feed, output, unanswered } = self;
        output.pull_up_to(cx, cx.demand());
        let answered = output.len();
        output.pass_on(cx);
        let (answered, mut fed) = (answered - output.len(), 0);
        if output.has_ended() {
            return output.outcome();
        }

        let mut open = feed.as_mut().filter(|feed| !feed.is_closed());
        let wanted = open.as_mut().map_or(0, |feed| feed.demand(cx));
        input.pull_at_most(cx, wanted);
        if let Some(feed) = open.filter(|feed| wanted > 0 && !feed.is_closed()) {
            fed = input.len();
            feed.emit(cx, input);
            fed -= input.len();
        }
        *unanswered = unanswered.map(|count| count.saturating_sub(answered) + fed);
        let is_ready = fed == 0 && wanted > 0 || unanswered.is_none_or(|count| count == 0);
        if let Some(end) = input.end().filter(|_| is_ready)
            && let Some(mut feed) = feed.take_if(|feed| !feed.is_closed())
        {
            feed.end(end.clone());
        }
        input.wait()
    }
}

pub fn through<I: Send + 'static, O: Send + 'static>(
    input: Emitter<I>,
    flow: Flow<I, O, impl FlowDef<I, Item = O>>,
) -> BoxPublisher<O> {
    BoxPublisher::new(Chain(input, flow.def.build().0))
}

/// The stream of the sink's one result.
pub fn into<T: Send + 'static, R: Send + 'static>(
    input: Emitter<T>,
    sink: Sink<T, impl SinkDef<T, Mat = Completion<R>>>,
    scope: &Scope,
) -> BoxPublisher<R> {
    let (sink, result) = sink.def.build();
    Chain(input, sink).start(scope);
    BoxPublisher::new(Source::try_future(result))
}
