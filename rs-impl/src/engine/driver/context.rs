//! A stage's view of its driver during one step.

use std::{
    fmt, iter,
    pin::Pin,
    sync::{Arc, Weak},
    task::{self, Poll, Waker},
};

use rs_api::{Error, Subscriber};

use crate::engine::{
    Allowed, Bounded, Each, Lent, Port, Queue, Scheduled, Scope, Stopped, TimeBudget, lifo_slot,
};

/// The driver, without its type.
pub trait AnyDriver {
    /// Steps the stage inside the call to `wake`, if it has no task.
    fn notifier(&self) -> Waker;
    /// Never steps the stage inside the call to `wake`.
    fn waker(&self) -> SharedWaker;
    fn as_junction(&self) -> Weak<dyn Scheduled>;
}

/// A waker, and what counts its clones.
pub type SharedWaker = (Waker, Weak<dyn Send + Sync>);

/// A stage's view of its driver during one step, and its output. It emits only what was requested,
/// whatever the stage offers.
pub struct Context<'a, S = ()> {
    pub(crate) driver: &'a dyn AnyDriver,
    pub(crate) allowed: Allowed<'a>,
    pub(crate) scope: &'a Scope,
    pub(crate) waker: &'a mut Option<SharedWaker>,
    pub(crate) budget: &'a TimeBudget,
    pub(crate) subscriber: &'a mut S,
    pub(crate) limit: usize,
    pub(crate) report: StepReport,
    /// Whether it is a source that goes on in spite of a stop.
    pub(crate) has_grace: bool,
}

/// What a step did.
#[derive(Default)]
pub struct StepReport {
    pub emitted: usize,
    /// Whether it emitted to an outlet.
    pub redirected: bool,
    /// What fails the stage after the step, such as the panic of an iterator that it emitted.
    pub failure: Option<Error>,
    /// Whether the other side of a boundary is probably at work on another core.
    pub has_a_partner: bool,
    /// Left true by a panic of the subscriber.
    pub signalling: bool,
    pub waiting: Waiting,
}

/// What can move a stage that waits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Waiting {
    /// Elements that it has requested, and demand where it has none.
    #[default]
    Links,
    /// Only demand at [one port](Context::wait_for_port).
    Port,
    /// Something else too.
    Outside,
}

impl<'a, S> Context<'a, S> {
    pub(crate) fn scope(&self) -> &'a Scope {
        self.scope
    }

    /// Whether sources are to end: in a graceful shutdown, or because the graph has failed.
    pub(crate) fn is_draining(&self) -> bool {
        !self.has_grace && self.allowed.control.drained().is_some()
    }

    /// The failure of the stage's graph, if that has failed.
    pub(crate) fn graph_failure(&self) -> Option<Error> {
        self.allowed.control.drained()?.end.err()
    }

    /// What a graceful stop has done to the inputs that have ended.
    pub(crate) fn stopped(&self) -> Stopped {
        self.allowed.control.vertex.stopped()
    }

    /// Says that only demand at `port` can move the stage.
    pub(crate) fn wait_for_port(&mut self, port: &Arc<Port>) {
        self.allowed.control.state.lock().links.block_on(port);
        self.report.waiting = self.report.waiting.max(Waiting::Port);
    }

    /// Says that the stage has given its [notifier](Self::notifier) to something that is no link.
    pub(crate) fn wait_outside(&mut self) {
        self.report.waiting = Waiting::Outside;
    }

    /// Fails the stage when this step is over.
    pub(crate) fn fail(&mut self, error: Error) {
        self.report.failure.get_or_insert(error);
        (self.limit, self.allowed.batch_limit) = (0, 0);
    }

    /// For a stage that shares a buffer of `size` elements with another task. If they are long work, it does
    /// a part of them in each step, so that both tasks can be busy at once.
    #[inline]
    pub(crate) fn share_buffer(&mut self, size: usize, waiting: usize) {
        let part = size / 4 + 1;
        // Elements that come one by one are no reason to keep two cores awake.
        if waiting >= part.max(2) && self.budget.is_long(size) {
            self.report.has_a_partner = lifo_slot::vacate();
            self.allowed.batch_limit = self.allowed.batch_limit.min(part);
            self.limit = self.limit.min(part);
        }
    }

    /// Runs `step` with another output, and says how many elements it emitted there.
    #[inline]
    pub(crate) fn redirect<O, R>(
        &mut self,
        subscriber: &mut O,
        limit: usize,
        step: impl FnOnce(&mut Context<'_, O>) -> R,
    ) -> (R, usize) {
        let Self { driver, scope, budget, allowed: Allowed { control, .. }, .. } = *self;
        let (waker, report) = (&mut *self.waker, StepReport::default());
        let allowed = Allowed { control, demand: limit as u64, batch_limit: limit };
        let mut cx = Context {
            driver,
            allowed,
            scope,
            waker,
            budget,
            subscriber,
            limit,
            report,
            has_grace: false,
        };
        let result = step(&mut cx);
        let StepReport { emitted, redirected, failure, waiting, .. } = cx.report;
        self.report.waiting = self.report.waiting.max(waiting);
        self.report.redirected |= redirected || emitted > 0;
        failure.into_iter().for_each(|error| self.fail(error));
        (result, emitted)
    }

    /// How many elements this step may still emit.
    #[inline]
    pub fn demand(&self) -> usize {
        self.limit
    }

    /// For this crate's own channels, which hold no lock when they wake. The step may run inside
    /// the call to `wake`.
    pub(crate) fn notifier(&self) -> Waker {
        self.driver.notifier()
    }

    /// Brings about another step when it is woken, from any thread. That step never runs inside
    /// the call to `wake`, so anything may be polled with it.
    pub fn waker(&mut self) -> &Waker {
        &self.waker.get_or_insert_with(|| self.driver.waker()).0
    }

    /// The future's output, if it is ready. Otherwise it brings about another step when it is.
    pub(crate) fn poll<F: Future + ?Sized>(&mut self, future: Pin<&mut F>) -> Option<F::Output> {
        match future.poll(&mut task::Context::from_waker(self.waker())) {
            Poll::Ready(output) => Some(output),
            Poll::Pending => None,
        }
    }

    /// Takes as many of `items` as may be emitted, and emits them. True if they ran out.
    #[inline]
    pub fn emit<I>(&mut self, items: &mut I) -> bool
    where
        I: Iterator,
        S: Subscriber<I::Item>,
    {
        loop {
            let at_most = items.size_hint().1.unwrap_or(usize::MAX);
            if at_most == 0 || self.limit == 0 {
                return at_most == 0;
            }
            if let Some(ran_out) = self.emit_batch(items, at_most) {
                return ran_out;
            }
        }
    }

    /// Whether the items ran out. `None` if the demand did first.
    #[inline]
    fn emit_batch<I>(&mut self, items: &mut I, at_most: usize) -> Option<bool>
    where
        I: Iterator,
        S: Subscriber<I::Item>,
    {
        if self.budget.is_long(at_most.min(self.limit)) {
            lifo_slot::vacate();
        }
        let (mut panic, left) = (None, self.limit);
        let (allowed, granted) = (&self.allowed, self.report.emitted + left);
        let mut batch =
            Bounded { items, allowed, left, granted, ran_out: false, panic: &mut panic };
        self.report.signalling = true;
        self.subscriber.on_next_batch(Lent(&mut batch));
        self.report.signalling = false;

        let Bounded { left, granted, ran_out, .. } = batch;
        self.report.emitted = granted - left;
        self.limit = self.allowed.after(self.report.emitted);
        if let Some(panic) = panic {
            self.fail(panic);
            return Some(false);
        }
        (ran_out || left > 0).then_some(ran_out)
    }

    /// Emits from `next` while there is demand, until it gives `None`. No batch is empty.
    #[inline]
    pub fn emit_each<T>(&mut self, mut next: impl FnMut() -> Option<T>)
    where
        S: Subscriber<T>,
    {
        if self.limit > 0 {
            self.emit_held_then(&mut next(), next);
        }
    }

    /// If there is an element in `held` and it is wanted, emits it and goes on with `next`.
    #[inline]
    pub(crate) fn emit_held_then<T>(
        &mut self,
        held: &mut Option<T>,
        mut next: impl FnMut() -> Option<T>,
    ) where
        S: Subscriber<T>,
    {
        while self.limit > 0 && held.is_some() {
            let mut items = Each { first: held.take(), next: &mut next };
            if self.emit_batch(&mut items, usize::MAX).is_none() && self.limit > 0 {
                *held = next();
            }
        }
    }

    /// Emits the element in `held`, if there is one and it is wanted. True if `held` is now empty.
    #[inline]
    pub fn emit_held<T>(&mut self, held: &mut Option<T>) -> bool
    where
        S: Subscriber<T>,
    {
        if let Some(item) = held.take_if(|_| self.limit > 0) {
            self.emit(&mut iter::once(item));
        }
        held.is_none()
    }

    /// Emits from the front of a queue.
    #[inline(never)]
    pub(crate) fn emit_from<T>(&mut self, queue: &mut Queue<T>)
    where
        S: Subscriber<T>,
    {
        queue.with_front(|front| self.emit(front));
    }
}

impl<S> fmt::Debug for Context<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("demand", &self.limit).finish_non_exhaustive()
    }
}
