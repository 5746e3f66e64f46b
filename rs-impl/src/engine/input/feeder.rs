//! The subscriber that fills a mailbox.

use std::{mem, sync::Arc, task::Waker};

use rs_api::{Error, Subscriber, Subscription};

use crate::engine::{MAX_BATCH, Mailbox, transfer};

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
    pub(crate) fn new(mailbox: Arc<Mailbox<T>>) -> Self {
        Self { mailbox, batch: Vec::new(), waker: None, ended: false }
    }

    /// The elements that the next `post` hands over.
    #[inline]
    pub(crate) fn gathered(&mut self) -> &mut Vec<T> {
        &mut self.batch
    }

    /// Hands the batch over. False if the stream is cancelled.
    pub(crate) fn post(&mut self) -> bool {
        let mut state = self.mailbox.0.lock();
        let (closed, flooded) = (state.closed, self.batch.len() > state.allowed);
        if closed || flooded {
            let seal = state.seal.take();
            drop(state);
            self.batch.clear();
            seal.into_iter().for_each(|seal| seal.refuse_an_element());
            if !closed {
                let message = "upstream delivered more elements than were requested (rule 1.1)";
                self.mailbox.shut(Err(Error::breach("1.1", message)));
            }
            return false;
        }
        state.allowed -= self.batch.len();
        transfer(&mut self.batch, &mut state.items);
        let waker =
            state.mark_unread().map(|waker| self.waker.get_or_insert_with(|| waker.clone()));
        drop(state);
        if let Some(waker) = waker {
            waker.wake_by_ref();
        }
        true
    }

    fn end(&mut self, end: Result<(), Error>) {
        self.ended = true;
        self.batch.clear();
        self.mailbox.end_with(end, mem::take(&mut self.batch));
    }
}

impl<T: Send + 'static> Subscriber<T> for Feeder<T> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.mailbox.connect(subscription);
        self.mailbox.introduce(self.mailbox.0.lock());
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
        self.end(Err(error));
    }

    fn on_complete(mut self) {
        self.end(Ok(()));
    }
}

impl<T> Drop for Feeder<T> {
    fn drop(&mut self) {
        if !self.ended {
            self.end(Err(Error::abandoned())); // R1
        }
    }
}
