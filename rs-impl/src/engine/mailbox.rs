//! Where upstream's signals wait for a stage. Whole batches change hands, by swapping buffers.

use std::{
    mem,
    sync::{Arc, Weak},
    task::Waker,
};

use rs_api::{Error, ErrorKind, Subscriber, Subscription};

use super::{Upstream, pace::MAX_BATCH, queue::transfer, sync::Mutex};

pub(super) struct Mailbox<T> {
    pub upstream: Arc<Upstream>,
    pub post: Mutex<Post<T>>,
}

pub(super) struct Post<T> {
    /// Bounded by `allowed`, and so by the inlet's window.
    pub items: Vec<T>,
    /// The empty buffer of a feeder that has ended, for the next one.
    pub spare: Vec<T>,
    pub end: Option<Result<(), Error>>,
    /// Requested and not yet delivered.
    pub allowed: usize,
    /// Takes nothing more: the end has come, or upstream has been cancelled.
    pub closed: bool,
    /// The stage will look again, so it need not be woken.
    pub unread: bool,
    pub waker: Option<Waker>,
    /// Whether the inlet closes a loop.
    pub is_feedback: bool,
}

impl<T> Mailbox<T> {
    pub fn new() -> Self {
        let post = Post {
            items: Vec::new(),
            spare: Vec::new(),
            end: None,
            allowed: 0,
            closed: false,
            unread: false,
            waker: None,
            is_feedback: false,
        };
        Self { upstream: Arc::new(Upstream::new()), post: Mutex::new(post) }
    }

    /// Ends the stream, behind the elements that wait. The first end stands.
    pub fn finish(&self, end: Result<(), Error>) {
        let mut post = self.post.lock();
        if mem::replace(&mut post.closed, true) {
            return;
        }
        post.end = Some(end);
        let waker = post.mark_unread().cloned();
        drop(post);
        waker.inspect(|waker| waker.wake_by_ref());
    }

    /// Upstream's own end. After a cancel, how the stream ends is up to whoever cancelled.
    fn end_with(&self, end: impl FnOnce() -> Result<(), Error>) {
        if self.upstream.disconnect() {
            self.finish(end());
        }
    }

    /// Cancels upstream, and fails the stream behind the elements that wait.
    pub fn reject(&self, error: Error) {
        self.upstream.cancel_with(error.clone());
        self.finish(Err(error));
    }
}

/// A mailbox, without the type of its elements.
pub(super) trait AnyMailbox: Send + Sync {
    fn upstream(&self) -> Weak<dyn Subscription>;
    fn end(&self, end: Result<(), Error>);
    fn mark_as_feedback(&self);
}

impl<T: Send> AnyMailbox for Mailbox<T> {
    fn upstream(&self) -> Weak<dyn Subscription> {
        Arc::downgrade(&self.upstream) as _
    }

    fn end(&self, end: Result<(), Error>) {
        self.end_with(|| end);
    }

    fn mark_as_feedback(&self) {
        self.post.lock().is_feedback = true;
    }
}

impl<T> Post<T> {
    /// The waker to call once the lock is released, unless the stage is on its way already.
    fn mark_unread(&mut self) -> Option<&Waker> {
        self.waker.as_ref().filter(|_| !mem::replace(&mut self.unread, true))
    }
}

/// Reads `items` to their end, or to the size of our own largest batch.
#[inline(always)]
fn read<T>(items: &mut impl Iterator<Item = T>, mut part: Vec<T>) -> Vec<T> {
    // It grows out here, so that the inner loop makes no call and keeps all in registers.
    while part.len() < MAX_BATCH {
        let mut grown = with_room(part);
        let room = grown.capacity().min(MAX_BATCH);
        let is_full = grown.len() >= room || items.find_map(filling(&mut grown, room)).is_some();
        part = grown;
        if !is_full {
            break;
        }
    }
    part
}

/// By value and out of line, so that the caller's vector has no address.
#[inline(never)]
fn with_room<T>(mut part: Vec<T>) -> Vec<T> {
    part.reserve(1);
    part
}

#[inline]
fn filling<T>(part: &mut Vec<T>, room: usize) -> impl FnMut(T) -> Option<()> {
    move |item| {
        // It shows the compiler that the push cannot grow the vector.
        assert!(part.len() < part.capacity());
        part.push(item);
        (part.len() >= room).then_some(())
    }
}

/// The subscriber that fills an [`Inlet`](super::Inlet).
pub struct Feeder<T> {
    mailbox: Arc<Mailbox<T>>,
    /// R2: a batch is read into here, with no lock held.
    batch: Vec<T>,
    /// A copy of the mailbox's, to call with no lock held.
    waker: Option<Waker>,
    ended: bool,
}

impl<T> Feeder<T> {
    pub(super) fn new(mailbox: Arc<Mailbox<T>>) -> Self {
        Self { mailbox, batch: Vec::new(), waker: None, ended: false }
    }

    /// The elements that the next `post` hands over.
    #[inline]
    pub(super) fn gathered(&mut self) -> &mut Vec<T> {
        &mut self.batch
    }

    /// Hands the batch over. False if the stream is cancelled.
    pub(super) fn post(&mut self) -> bool {
        let mut post = self.mailbox.post.lock();
        let (closed, flooded) = (post.closed, self.batch.len() > post.allowed);
        if closed || flooded {
            drop(post);
            self.batch.clear();
            if !closed {
                let message = "upstream delivered more elements than were requested (rule 1.1)";
                self.mailbox.reject(Error::with_kind(ErrorKind::Protocol, message));
            }
            return false;
        }
        post.allowed -= self.batch.len();
        transfer(&mut self.batch, &mut post.items);
        let waker = post.mark_unread().map(|waker| self.waker.get_or_insert_with(|| waker.clone()));
        drop(post);
        if let Some(waker) = waker {
            waker.wake_by_ref();
        }
        true
    }

    fn end(&mut self, end: impl FnOnce() -> Result<(), Error>) {
        self.ended = true;
        if self.batch.is_empty() {
            mem::swap(&mut self.batch, &mut self.mailbox.post.lock().spare);
        }
        self.mailbox.end_with(end);
    }
}

impl<T: Send + 'static> Subscriber<T> for Feeder<T> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.mailbox.upstream.connect(subscription);
    }

    fn on_next(&mut self, item: T) {
        self.batch.push(item);
        self.post();
    }

    #[inline(always)] // Or the batch is read through pointers, at three times the cost.
    fn on_next_batch(&mut self, mut items: impl Iterator<Item = T>) {
        // In parts, so that a publisher that floods cannot fill the memory before it is noticed.
        loop {
            self.batch = read(&mut items, mem::take(&mut self.batch));
            let read = self.batch.len();
            if read == 0 || !self.post() || read < MAX_BATCH {
                return;
            }
        }
    }

    fn on_error(mut self, error: Error) {
        self.end(|| Err(error));
    }

    fn on_complete(mut self) {
        self.end(|| Ok(()));
    }
}

impl<T> Drop for Feeder<T> {
    fn drop(&mut self) {
        if !self.ended {
            self.end(|| Err(Error::abandoned())); // R1
        }
    }
}
