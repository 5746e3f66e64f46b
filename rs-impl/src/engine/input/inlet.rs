//! The input of a stage: a bounded queue that asks upstream to refill it.

use std::{cell::Cell, fmt, mem, sync::Arc, task::Waker};

use rs_api::{Error, Publisher, Subscriber, Subscription};

use crate::engine::{
    Context, Feeder, Front, InletHandle, Link, MAX_BATCH, Mailbox, Partner, Queue, Scope, Step,
    Stopped, guarded,
};

/// The most elements that are requested and not yet here. A pump passes requests on in batches,
/// and would never come to the end of a huge prefetch.
const MAX_AWAITED: usize = 1 << 16;

/// The prefetch of an inlet that closes a loop. It must exceed what the rest of the loop holds.
const FEEDBACK_PREFETCH: usize = 4_096;

/// An input of a stage: the elements that have arrived, as an iterator.
///
/// A step [pulls](Self::pull) it, takes the elements that it has use for, and returns its
/// [`outcome`](Self::outcome). The others wait for a later step, and upstream waits for them.
/// Dropping it cancels upstream.
pub struct Inlet<T> {
    mailbox: Arc<Mailbox<T>>,
    items: Queue<T>,
    /// How many there were after the last pull.
    pulled: usize,
    /// How many there were after the last pull or `wait`.
    seen: Cell<usize>,
    /// How many elements `pull` prefetches at present.
    prefetch: usize,
    end: Option<Result<(), Error>>,
    /// The task that passes requests on, if they do not go straight upstream.
    pump: Option<Arc<dyn Subscription>>,
    attached: bool,
    is_feedback: bool,
    /// Subscribes, at the first pull.
    opener: Option<Box<dyn FnOnce(&Scope) -> Result<(), Error> + Send>>,
}

impl<T: Send + 'static> Inlet<T> {
    pub(crate) fn new() -> (Feeder<T>, Self) {
        let mailbox = Arc::new(Mailbox::new());
        let inlet = Self {
            mailbox,
            items: Queue::default(),
            pulled: 0,
            seen: Cell::new(0),
            prefetch: 1,
            end: None,
            pump: None,
            attached: false,
            is_feedback: false,
            opener: None,
        };
        (Feeder::new(inlet.mailbox.clone()), inlet)
    }

    /// An inlet that subscribes to `publisher` when it is first pulled. With a
    /// [`Source::future`](crate::Source::future), this is how a stage awaits something.
    pub fn from_publisher(publisher: impl Publisher<Item = T> + Send + 'static) -> Self {
        let (feeder, mut inlet) = Self::new();
        inlet.opener = Some(Box::new(|scope| scope.subscribe(publisher, feeder)));
        inlet
    }

    /// Has its publisher run as a [partner](Scope::partner).
    pub(crate) fn into_partner(mut self, partner: Partner) -> Self {
        self.opener = self
            .opener
            .take()
            .map(|open| Box::new(move |it: &Scope| open(&it.partner(partner))) as _);
        self
    }

    pub(crate) fn handle(&self) -> InletHandle {
        self.mailbox.clone()
    }

    /// Subscribes to one more stream from inside a stage.
    pub(crate) fn open<S>(
        scope: &Scope,
        cx: &mut Context<'_, S>,
        publisher: impl Publisher<Item = T>,
    ) -> Self {
        let (feeder, mut inlet) = Self::new();
        inlet.connect(cx, cx.notifier());
        if let Err(panic) = scope.subscribe(publisher, feeder) {
            inlet.fail(scope.blame(panic));
        }
        inlet
    }

    /// From now on, requests go through the pump that `start` makes, unless there is one.
    pub(crate) fn pump_through(
        &mut self,
        start: impl FnOnce(Arc<Mailbox<T>>) -> Arc<dyn Subscription>,
    ) {
        self.pump.get_or_insert_with(|| start(self.mailbox.clone()));
    }

    /// Registers `waker`, ties upstream to the stage's halt, and subscribes if that was left for later.
    pub(crate) fn connect<S>(&mut self, cx: &Context<'_, S>, waker: Waker) {
        self.listen(waker);
        cx.allowed.control.register_inlet(self.handle());
        if let Some(Err(panic)) = self.opener.take().map(|open| open(cx.scope)) {
            self.fail(cx.scope.blame(panic));
        }
    }

    /// Takes in what has arrived, and prefetches: one element while the stage is slow, and
    /// [up to 256](crate::Attributes::prefetch) while it keeps up.
    #[inline]
    pub fn pull<S>(&mut self, cx: &mut Context<'_, S>) {
        self.pull_at_least(cx, 1);
    }

    /// Like [`pull`](Self::pull), and prefetches `most` at most: what the stage has room for.
    #[inline]
    pub fn pull_at_most<S>(&mut self, cx: &mut Context<'_, S>, most: usize) {
        if most == 0 { self.pull_up_to(cx, 0) } else { self.pull_between(cx, 1, most) }
    }

    /// Like `pull`, for a stage that has room for `wanted` elements.
    #[inline]
    pub(crate) fn pull_at_least<S>(&mut self, cx: &mut Context<'_, S>, wanted: usize) {
        self.pull_between(cx, wanted, usize::MAX);
    }

    /// The prefetch grows to the section's while the stage keeps up, which makes the
    /// hand-overs few. It shrinks while elements wait, so that a slow stage gets fresh ones from
    /// an upstream that drops or conflates.
    #[inline]
    fn pull_between<S>(&mut self, cx: &mut Context<'_, S>, wanted: usize, most: usize) {
        let left = self.items.len();
        if self.pulled.saturating_sub(left) > self.prefetch / 2 {
            self.prefetch = self.prefetch.saturating_mul(2);
        } else if left > 0 && left == self.pulled {
            self.prefetch /= 2;
        }
        let least = if self.is_feedback() { FEEDBACK_PREFETCH } else { wanted.clamp(1, MAX_BATCH) };
        self.prefetch = self.prefetch.min(most).min(cx.scope.prefetch()).max(least);
        self.pull_up_to(cx, self.prefetch);
    }

    /// Takes in what has arrived, and requests enough to have `prefetch` elements here or coming.
    pub fn pull_up_to<S>(&mut self, cx: &mut Context<'_, S>, prefetch: usize) {
        if !self.attached {
            self.connect(cx, cx.notifier());
        }
        self.refill(prefetch);
    }

    /// Asks upstream for what downstream wants, and [passes it on](Self::pass_on). True if any passed.
    #[inline]
    pub fn relay(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> bool {
        self.pull_up_to(cx, cx.demand());
        self.pass_on(cx)
    }

    /// Like `pull_up_to`, and asks even for one element, so that it comes to hold all of `prefetch`.
    pub(crate) fn top_up<S>(&mut self, cx: &mut Context<'_, S>, prefetch: usize) {
        self.pull_up_to(cx, 0);
        self.request(prefetch, 0);
    }

    pub(crate) fn refill(&mut self, prefetch: usize) {
        // Requests are few and large: each costs as much as a dozen elements.
        self.request(prefetch, prefetch.min(MAX_AWAITED) / 4);
    }

    /// Takes in what has arrived, and fills the prefetch if more than `slack` of it is free.
    fn request(&mut self, prefetch: usize, slack: usize) {
        if self.exchange(prefetch, slack) {
            // A synchronous upstream has answered by now, which saves a wake-up and a step.
            self.exchange(0, 0);
        }
        self.seen.set(self.items.len());
    }

    /// Takes in what has arrived. True if it has asked for more, and so must look again.
    fn exchange(&mut self, prefetch: usize, slack: usize) -> bool {
        let was_holding = mem::replace(&mut self.pulled, self.items.len()) > 0;
        if self.end.is_some() {
            if was_holding && self.items.is_empty() {
                self.mailbox.0.lock().is_holding = false;
            }
            return false;
        }
        let mut state = self.mailbox.0.lock();
        self.items.append(&mut state.items);
        (self.pulled, self.end) = (self.items.len(), state.end.take());
        let wanted = prefetch.saturating_sub(self.items.len()).min(MAX_AWAITED);
        let room = wanted.saturating_sub(state.allowed);
        (state.unread, state.is_holding) = (false, !self.items.is_empty());
        if self.end.is_some() || room <= slack {
            return false;
        }
        state.allowed += room;
        let direct = if self.pump.is_none() { state.link.route(room as u64) } else { None };
        let Some(upstream) = direct.as_ref().or(self.pump.as_ref()) else { return false };
        state.unread = true;
        drop(state);
        upstream.request(room as u64);
        true
    }

    /// Emits as many elements as are wanted. True if any passed.
    #[inline]
    pub fn pass_on(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> bool {
        let before = self.items.len();
        cx.emit_from(&mut self.items);
        self.items.len() < before
    }

    /// Lends out the oldest elements, at least one if any waits. A loop over them is faster than
    /// one over the inlet.
    #[inline(always)]
    pub(crate) fn with_front<R>(&mut self, take: impl FnOnce(&mut Front<T>) -> R) -> R {
        self.items.with_front(take)
    }

    /// Moves elements into `group` until it has `size`.
    #[inline]
    pub(crate) fn fill(&mut self, group: &mut Vec<T>, size: usize) {
        if group.capacity() == 0 && !self.items.is_empty() {
            // Most groups get full, unless their size is only a bound.
            group.reserve_exact(size.min(MAX_BATCH));
        }
        while group.len() < size && !self.items.is_empty() {
            self.items.move_front(group, size - group.len());
        }
    }

    /// The element that is next.
    pub fn peek(&self) -> Option<&T> {
        self.items.peek()
    }

    /// How the stream has ended, once every element of it has been taken.
    #[inline]
    pub fn end(&self) -> Option<&Result<(), Error>> {
        self.end.as_ref().filter(|_| self.items.is_empty())
    }

    /// Whether the end has come, perhaps behind elements that wait.
    pub(crate) fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    /// Whether the end has come, and a graceful stop has brought it about.
    pub(crate) fn was_stopped(&self) -> bool {
        self.has_ended() && self.mailbox.0.lock().stopped != Stopped::No
    }

    /// Whether the stream has ended, and every element of it has been taken.
    pub fn is_drained(&self) -> bool {
        self.end().is_some()
    }

    /// Whether it is drained, and did not fail.
    pub fn is_complete(&self) -> bool {
        matches!(self.end(), Some(Ok(())))
    }

    /// The step of a stage that ends with this input: its end if it is drained, else to wait.
    pub fn outcome(&self) -> Step {
        self.end().cloned().map_or_else(|| self.wait(), Step::from)
    }

    /// Waits, unless elements were taken since the last pull, which leaves room to ask for more.
    pub fn wait(&self) -> Step {
        if self.items.len() < self.seen.replace(self.items.len()) {
            Step::Again
        } else {
            Step::Wait
        }
    }

    /// The stream's failure, even while elements wait ahead of it.
    pub(crate) fn failure(&self) -> Option<&Error> {
        self.end.as_ref()?.as_ref().err()
    }

    /// The next element, passed through a user's closure. A panic is supervised, and by default
    /// fails the stream at that element.
    #[inline]
    pub(crate) fn next_with<U>(&mut self, scope: &Scope, mut f: impl FnMut(T) -> U) -> Option<U> {
        loop {
            let item = self.next()?;
            match guarded(|| f(item)) {
                Ok(output) => return Some(output),
                Err(panic) => {
                    if let Err(error) = scope.supervise(panic) {
                        self.fail(scope.blame(error));
                    }
                }
            }
        }
    }

    /// Fails the stream here: upstream is cancelled, and the elements that wait are dropped.
    pub(crate) fn fail(&mut self, error: Error) {
        self.shut(Err(error.clone()));
        self.items = Queue::default();
        self.end = Some(Err(error));
    }

    /// Cancels upstream. The stream ends with this result, behind the elements that have arrived.
    pub(crate) fn shut(&mut self, end: Result<(), Error>) {
        self.mailbox.shut(end);
        self.refill(0);
    }

    /// Whether it closes a loop. Before the first pull, that takes a lock.
    pub(crate) fn is_feedback(&self) -> bool {
        if self.attached { self.is_feedback } else { self.mailbox.0.lock().feedback.is_some() }
    }

    /// Whether it closes a loop that should take in no more elements for now.
    pub(crate) fn is_crowded(&self) -> bool {
        self.is_feedback && self.items.len() > FEEDBACK_PREFETCH / 4
    }

    /// Registers `waker`, for a reader that is no stage.
    pub(crate) fn listen(&mut self, waker: Waker) {
        let mut state = self.mailbox.0.lock();
        (state.waker, self.attached, self.is_feedback) =
            (Some(waker), true, state.feedback.is_some());
    }

    /// A feeder for another stream, once the last one is drained, which saves the allocations. Pull
    /// once it has subscribed: what it delivers until then wakes nobody. `None` if the last one was
    /// cancelled, and may still signal.
    pub(crate) fn reopen(&mut self, least: usize) -> Option<Feeder<T>> {
        let mut state = Some(self.mailbox.0.lock()).filter(|it| matches!(it.link, Link::Ended))?;
        let mut feeder = Feeder::new(self.mailbox.clone());
        (self.end, self.prefetch) = (None, self.prefetch.max(least).min(MAX_AWAITED));
        state.link = Link::Awaited { demand: self.prefetch as u64 };
        (state.closed, state.allowed, state.unread) = (false, self.prefetch, true);
        mem::swap(feeder.gathered(), &mut state.spare);
        Some(feeder)
    }
}

impl<T> Iterator for Inlet<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.items.front().next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.items.len(), Some(self.items.len()))
    }
}

impl<T> ExactSizeIterator for Inlet<T> {}

impl<T> fmt::Debug for Inlet<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inlet").field("waiting", &self.items.len()).finish_non_exhaustive()
    }
}

impl<T> Drop for Inlet<T> {
    fn drop(&mut self) {
        self.mailbox.close(None);
        self.pump.take().inspect(|pump| pump.cancel());
        let mut state = self.mailbox.0.lock();
        state.closed = true;
        // R4: upstream may hold the mailbox for a long time yet.
        let _unread = (mem::take(&mut state.items), state.waker.take());
        drop(state);
    }
}
