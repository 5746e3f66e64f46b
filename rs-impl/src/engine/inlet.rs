//! The input of a stage: a bounded queue that asks upstream to refill it.

use std::{mem, sync::Arc, task::Waker};

use rs_api::{Error, Subscriber, Subscription};

use super::{Context, Feeder, Queue, Step, control::Control, guarded, mailbox::Mailbox, pump};

/// The window of a stage that has no reason to choose another.
pub const READ_AHEAD: usize = 64;

/// The most elements that are requested and not yet here. A pump passes requests on in batches,
/// and would never come to the end of a huge window.
const MAX_AWAITED: usize = 1 << 16;

/// The elements that have arrived, as an iterator. Dropping it cancels upstream.
pub struct Inlet<T> {
    mailbox: Arc<Mailbox<T>>,
    items: Queue<T>,
    end: Option<Result<(), Error>>,
    /// Where requests go: upstream, or a task that passes them on.
    requests: Arc<dyn Subscription>,
    attached: bool,
}

impl<T: Send + 'static> Inlet<T> {
    pub fn new() -> (Feeder<T>, Self) {
        let mailbox = Arc::new(Mailbox::new());
        let requests = mailbox.upstream.clone();
        let inlet = Self { mailbox, items: Queue::new(), end: None, requests, attached: false };
        (Feeder::new(inlet.mailbox.clone()), inlet)
    }

    /// Makes the requests from another task, so that a synchronous upstream runs over there.
    pub fn pumped(mut self, operator: &'static str) -> Self {
        self.requests = pump::start(self.mailbox.clone(), operator);
        self
    }

    /// Has news wake `waker`, and a halt of the stage cancel upstream.
    pub(super) fn attach(&mut self, control: &Control, waker: Waker) {
        self.attached = true;
        self.mailbox.post.lock().waker = Some(waker);
        control.tie(Arc::downgrade(&self.mailbox.upstream) as _);
    }

    /// Takes in what has arrived, and requests enough to have `window` elements here or coming.
    pub fn pull<S>(&mut self, cx: &mut Context<'_, S>, window: usize) {
        if !self.attached {
            self.attach(cx.control, cx.waker().clone());
        }
        self.refill(window);
    }

    pub(super) fn refill(&mut self, window: usize) {
        if self.end.is_some() {
            return;
        }
        let mut post = self.mailbox.post.lock();
        post.unread = false;
        self.items.append(&mut post.items);
        self.end = post.end.take();
        let wanted = window.saturating_sub(self.items.len()).min(MAX_AWAITED);
        let room = wanted.saturating_sub(post.allowed);
        // Requests are few and large: each costs as much as a dozen elements.
        if self.end.is_none() && room > window.min(MAX_AWAITED) / 4 {
            post.allowed += room;
            drop(post);
            self.requests.request(room as u64);
        }
    }

    /// Passes on as many elements as may be emitted.
    #[inline]
    pub fn emit(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) {
        cx.emit_from(&mut self.items);
    }

    /// Whether the stream has ended, and every element of it has been taken.
    pub fn is_drained(&self) -> bool {
        self.end.is_some() && self.items.is_empty()
    }

    /// The step of a stage that ends with this input: its end if it is drained, else to wait.
    pub fn outcome(&self) -> Result<Step, Error> {
        match &self.end {
            Some(end) if self.items.is_empty() => end.clone().map(|()| Step::Complete),
            _ => Ok(Step::Wait),
        }
    }

    /// The stream's failure, even while elements wait ahead of it.
    pub fn failure(&self) -> Option<&Error> {
        self.end.as_ref()?.as_ref().err()
    }

    /// The next element, passed through a user's closure. A panic fails the stream at that element.
    pub fn next_with<U>(&mut self, f: impl FnOnce(T) -> U) -> Option<U> {
        let item = self.items.front().next()?;
        guarded(|| f(item)).map_err(|panic| self.fail(panic)).ok()
    }

    /// Fails the stream here: upstream is cancelled, and the elements that wait are dropped.
    pub fn fail(&mut self, error: Error) {
        self.stop(error.clone());
        self.items = Queue::new();
        self.end = Some(Err(error));
    }

    /// Cancels upstream. The stream fails with `cause` behind the elements that have arrived.
    pub fn stop(&mut self, cause: Error) {
        self.mailbox.reject(cause);
        self.refill(0);
    }

    /// A feeder for another stream, once the last one is drained. It saves the allocations.
    pub(super) fn reopen(&mut self) -> Feeder<T> {
        self.end = None;
        self.mailbox.upstream.reset();
        let mut post = self.mailbox.post.lock();
        (post.closed, post.allowed) = (false, 0);
        Feeder::new(self.mailbox.clone())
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

impl<T> Drop for Inlet<T> {
    fn drop(&mut self) {
        self.mailbox.upstream.cancel();
        self.requests.cancel();
        let mut post = self.mailbox.post.lock();
        post.closed = true;
        // R4: upstream may hold the mailbox for a long time yet.
        let _unread = (mem::take(&mut post.items), post.waker.take());
        drop(post);
    }
}
