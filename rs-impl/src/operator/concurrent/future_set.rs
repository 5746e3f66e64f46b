//! Any number of futures in flight. A step polls only those that were woken.
//!
//! A future is first polled as it is started, in a slot that is reused. So one that is ready at
//! once costs no allocation and no atomic operation, which no general set of futures can offer.

use std::{
    pin::Pin,
    task::{self, Poll, Waker},
};

use rs_api::Error;

use crate::engine::{ReadySet, guarded};

pub struct FutureSet<F> {
    slots: Vec<Slot<F>>,
    free: Vec<usize>,
    ready: ReadySet,
}

struct Slot<F> {
    future: Pin<Box<Option<F>>>,
    ticket: u64,
    waker: Waker,
}

/// A future's output, or its panic.
type Finished<F> = Result<<F as Future>::Output, Error>;

impl<F> Default for FutureSet<F> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), ready: ReadySet::default() }
    }
}

impl<F: Future> FutureSet<F> {
    #[inline]
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// Returns the result if it is ready at once. Otherwise it comes later, with `ticket`.
    #[inline]
    pub fn start(&mut self, stage: &Waker, ticket: u64, future: F) -> Option<Finished<F>> {
        let index = match self.free.last() {
            Some(&index) => index,
            None => self.grow(stage),
        };
        let slot = &mut self.slots[index];
        slot.future.set(Some(future));
        let finished = slot.poll();
        if finished.is_none() {
            slot.ticket = ticket;
            self.free.pop();
        }
        finished
    }

    #[cold]
    fn grow(&mut self, stage: &Waker) -> usize {
        self.free.push(self.slots.len());
        self.slots.push(Slot {
            future: Box::pin(None),
            ticket: 0,
            waker: self.ready.add_slot(stage),
        });
        self.slots.len() - 1
    }

    /// Call once in each step, and then [`next_finished`](Self::next_finished) until it is `None`.
    pub fn collect_wake_ups(&mut self) {
        self.ready.collect();
    }

    #[inline]
    pub fn next_finished(&mut self) -> Option<(u64, Finished<F>)> {
        loop {
            let index = self.ready.next()?;
            if let Some(finished) = self.slots[index].poll() {
                self.free.push(index);
                return Some((self.slots[index].ticket, finished));
            }
        }
    }
}

impl<F: Future> Slot<F> {
    #[inline]
    fn poll(&mut self) -> Option<Finished<F>> {
        let future = self.future.as_mut().as_pin_mut()?;
        let finished = match guarded(|| future.poll(&mut task::Context::from_waker(&self.waker))) {
            Ok(Poll::Pending) => return None,
            Ok(Poll::Ready(output)) => Ok(output),
            Err(panic) => Err(panic),
        };
        self.future.set(None);
        Some(finished)
    }
}
