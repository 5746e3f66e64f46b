//! An output of a junction. It has a stage of its own, the emitter, which keeps the rules towards
//! the subscriber.

use std::{fmt, sync::Arc, task::Waker};

use rs_api::{Error, ErrorKind, Publisher, Subscriber, Subscription};

use crate::engine::{
    Attempt, Context, Driver, Feeder, Inlet, MAX_BATCH, Port, Scope, ScopedPublisher, Stage, Step,
    Stop, WindDown, subscribe_in_its_scope,
};

/// One output of a [`Junction`](crate::engine::Junction). It passes on only what was requested.
///
/// Once it is closed, it takes any number of elements and drops them, so that it holds up no other
/// output. Dropping an outlet that is open fails its stream.
pub struct Outlet<T> {
    feeder: Feeder<T>,
    port: Arc<Port>,
    /// Requested and not yet sent.
    demand: u64,
    /// How many elements `offer` may gather.
    room: usize,
    attached: bool,
}

impl<T: Send + 'static> Outlet<T> {
    /// How many elements it may emit now.
    pub fn demand<S>(&mut self, cx: &mut Context<'_, S>) -> usize {
        if !self.attached {
            self.attach(cx);
        }
        self.demand = self.demand.saturating_add(self.port.take_requested());
        if self.is_closed() { MAX_BATCH } else { self.demand.min(MAX_BATCH as u64) as usize }
    }

    /// Takes as many of `items` as may be emitted, and emits them. True if they ran out.
    #[inline]
    pub fn emit<S>(
        &mut self,
        cx: &mut Context<'_, S>,
        items: &mut impl Iterator<Item = T>,
    ) -> bool {
        self.lend(cx, |cx| cx.emit(items))
    }

    /// Emits the element in `held`, if there is one and it is wanted. True if `held` is now empty.
    pub fn emit_held<S>(&mut self, cx: &mut Context<'_, S>, held: &mut Option<T>) -> bool {
        self.lend(cx, |cx| cx.emit_held(held))
    }

    /// Whether its subscriber has cancelled, or it has been ended.
    pub fn is_closed(&self) -> bool {
        self.port.is_closed()
    }

    /// Ends this output alone, behind the elements that it has emitted. The first end stands.
    pub fn end(&mut self, end: Result<(), Error>) {
        self.port.end(end);
    }

    pub(crate) fn new() -> (Self, Emitter<T>) {
        let (mut feeder, inlet) = Inlet::new();
        let port = Port::new(&inlet.handle());
        feeder.on_subscribe(port.clone());
        let (ahead, is_source, attempt) = Default::default();
        let emitter =
            Emitter { inlet, port: port.clone(), ahead, most: usize::MAX, is_source, attempt };
        (Self { feeder, port, demand: 0, room: 0, attached: false }, emitter)
    }

    pub(crate) fn port(&self) -> &Arc<Port> {
        &self.port
    }

    /// Makes it an output of the stage. A new one needs this before a stop can reach it.
    pub(crate) fn attach<S>(&mut self, cx: &Context<'_, S>) {
        if self.port.junction().is_none() {
            cx.allowed.control.register_port(&self.port);
        }
        self.listen(cx, cx.notifier());
    }

    /// Registers `waker`, in place of the stage's own.
    pub(crate) fn listen<S>(&mut self, cx: &Context<'_, S>, waker: Waker) {
        self.attached = true;
        self.port.listen(waker);
        let mut stop = Stop::default();
        self.port.set_junction(cx.driver.as_junction(), &mut stop);
        stop.run();
    }

    /// Runs `step` with this outlet as the output.
    #[inline]
    pub(crate) fn lend<S, R>(
        &mut self,
        cx: &mut Context<'_, S>,
        step: impl FnOnce(&mut Context<'_, Feeder<T>>) -> R,
    ) -> R {
        let demand = self.demand(cx);
        let (result, emitted) = cx.redirect(&mut self.feeder, demand, step);
        self.count(emitted);
        result
    }

    /// For a stage that routes each element: gathers it for the next flush, or hands it back.
    #[inline]
    pub(crate) fn offer<S>(&mut self, cx: &mut Context<'_, S>, item: T) -> Option<T> {
        if self.feeder.gathered().len() >= self.room {
            self.flush(cx);
            if self.room == 0 {
                return Some(item);
            }
        }
        self.gather(item);
        None
    }

    /// Like `offer`, for an element that there is known to be demand for.
    #[inline]
    pub(crate) fn gather(&mut self, item: T) {
        self.feeder.gathered().push(item);
    }

    #[inline]
    pub(crate) fn has_gathered(&mut self) -> bool {
        !self.feeder.gathered().is_empty()
    }

    /// Emits what `offer` has gathered.
    pub(crate) fn flush<S>(&mut self, cx: &mut Context<'_, S>) {
        let gathered = self.feeder.gathered().len();
        if gathered > 0 {
            self.count(gathered);
            self.feeder.post();
        }
        self.room = self.demand(cx);
    }

    fn count(&mut self, sent: usize) {
        self.demand = self.demand.saturating_sub(sent as u64);
        self.port.sent(sent);
    }
}

impl<T> Drop for Outlet<T> {
    fn drop(&mut self) {
        if !self.port.is_closed() {
            let message = "a junction dropped one of its outlets without ending it";
            self.port.end(Err(Error::with_kind(ErrorKind::Abandoned, message))); // R1
        }
    }
}

impl<T> fmt::Debug for Outlet<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outlet").finish_non_exhaustive()
    }
}

/// Passes on what an [`Outlet`] sends, and asks it for what the subscriber wants.
pub struct Emitter<T> {
    inlet: Inlet<T>,
    port: Arc<Port>,
    /// How many elements it asks for even with no demand.
    ahead: usize,
    most: usize,
    is_source: Option<Box<dyn Fn() -> bool + Send>>,
    /// The nearest handler downstream.
    attempt: Option<Attempt>,
}

impl<T: Send + 'static> Emitter<T> {
    /// Takes in `size` elements from now on, whether or not anything has subscribed.
    pub fn buffered(mut self, size: usize) -> Self {
        self.inlet.refill(size);
        Self { ahead: size, ..self }
    }

    /// Takes in an element only once it has passed on the last.
    pub fn one_by_one(self) -> Self {
        Self { most: 1, ..self }
    }

    /// If `is_source` says so then, a graceful shutdown completes it without waiting for its outlet.
    pub fn ending_as_a_source(self, is_source: impl Fn() -> bool + Send + 'static) -> Self {
        Self { is_source: Some(Box::new(is_source)), ..self }
    }
}

impl<T: Send + 'static> Stage for Emitter<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        if self.port.is_buffered() {
            // A graph may need every place that it was promised.
            self.inlet.top_up(cx, cx.demand().max(cx.scope().buffer()));
        } else {
            self.inlet.pull_up_to(cx, cx.demand().max(self.ahead).min(self.most));
        }
        let waiting = self.inlet.len();
        if self.inlet.pass_on(cx) {
            self.port.delivered(waiting - self.inlet.len());
        }
        Ok(self.inlet.outcome())
    }

    fn halted(&mut self, _: &Error) {
        if let Some(attempt) = self.attempt.as_ref().filter(|_| self.port.defer_failure()) {
            attempt.hold(self.port.clone());
            self.port.cancel();
        }
    }

    fn wind_down(&mut self, end: &Result<(), Error>) -> WindDown {
        match (self.is_source.take_if(|is_source| is_source()), end) {
            (Some(_), Ok(())) => self.port.leave(),
            (Some(_), Err(_)) => self.inlet.shut(end.clone()),
            (None, _) => {}
        }
        WindDown::Ignore
    }

    fn name() -> Option<String> {
        None
    }
}

impl<T: Send + 'static> ScopedPublisher for Emitter<T> {
    fn subscribe_in<S: Subscriber<T>>(mut self, subscriber: S, scope: &Scope) {
        self.attempt = scope.attempt();
        self.port.claim(self.attempt.is_some());
        Driver::new(scope.clone(), &[self.inlet.handle()]).start(self, subscriber);
    }
}

impl<T: Send + 'static> Publisher for Emitter<T> {
    subscribe_in_its_scope!(T);
}
