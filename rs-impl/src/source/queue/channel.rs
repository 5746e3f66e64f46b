//! A bounded buffer between any number of producers and one stage.

use std::{collections::VecDeque, iter, mem, task::Waker};

use parking_lot::Mutex;
use rs_api::{Error, ErrorKind, Subscriber};
use tokio::sync::Semaphore;

use crate::engine::{Context, Queue, Step};

/// What happens to an element that finds a buffer full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "OverflowStrategy")]
pub enum Overflow {
    /// Its producer waits for room.
    Backpressure,
    /// The oldest element in the buffer is dropped.
    DropHead,
    /// The newest element in the buffer is dropped.
    DropTail,
    /// It is dropped itself.
    DropNew,
    /// Everything in the buffer is dropped.
    DropBuffer,
    /// The stream fails with [`ErrorKind::LimitExceeded`], after the elements in the buffer.
    Fail,
}

impl Overflow {
    /// Takes from a full buffer what this strategy gives up for a new element.
    pub(crate) fn evict<T>(self, buffer: &mut VecDeque<T>) -> impl Iterator<Item = T> {
        let len = buffer.len();
        buffer.drain(match self {
            Self::DropHead => 0..len.min(1),
            Self::DropTail => len.saturating_sub(1)..len,
            Self::DropBuffer => 0..len,
            Self::Backpressure | Self::DropNew | Self::Fail => 0..0,
        })
    }

    pub(crate) fn error(size: usize) -> Error {
        Error::with_kind(ErrorKind::LimitExceeded, format!("a buffer of {size} overflowed"))
    }
}

pub struct Channel<T> {
    /// One permit for each free place. It is fair to those who wait, and closed with the channel.
    room: Semaphore,
    /// This mutex backs off, so producers on two cores work in bursts and not element by element.
    state: Mutex<State<T>>,
}

struct State<T> {
    items: VecDeque<T>,
    end: Option<Result<(), Error>>,
    /// The stage's, while it waits for an element.
    waiting: Option<Waker>,
}

impl<T> Channel<T> {
    pub fn new(size: usize) -> Self {
        let state = State { items: VecDeque::new(), end: None, waiting: None };
        Self { room: Semaphore::new(size.min(Semaphore::MAX_PERMITS)), state: Mutex::new(state) }
    }

    /// Takes a place, for [`push`](Self::push) or [`release`](Self::release). False once closed.
    pub async fn reserve(&self) -> bool {
        self.room.acquire().await.map(|permit| permit.forget()).is_ok()
    }

    pub fn release(&self) {
        self.room.add_permits(1);
    }

    /// Fills a place that was reserved. The element comes back if the channel is closed.
    #[inline]
    pub fn push(&self, item: T) -> Result<(), T> {
        self.push_if(item, |_| true)
    }

    /// Takes a free place, or else the place of what `overflow` evicts.
    #[inline]
    pub fn try_push(&self, item: T, overflow: Overflow) -> Result<(), T> {
        // Dropped after the lock is released.
        let mut evicted = Vec::new();
        self.push_if(item, |items| {
            if self.room.try_acquire().map(|permit| permit.forget()).is_ok() {
                return true;
            }
            evicted.extend(overflow.evict(items));
            self.room.add_permits(evicted.len().saturating_sub(1));
            !evicted.is_empty()
        })
    }

    #[inline]
    fn push_if(&self, item: T, has_room: impl FnOnce(&mut VecDeque<T>) -> bool) -> Result<(), T> {
        let mut state = self.state.lock();
        if state.end.is_some() || !has_room(&mut state.items) {
            return Err(item);
        }
        state.items.push_back(item);
        let waiting = state.waiting.take();
        drop(state);
        waiting.into_iter().for_each(Waker::wake);
        Ok(())
    }

    /// Ends the stream behind the elements that wait. The first end stands.
    pub fn close(&self, end: Result<(), Error>) {
        let mut state = self.state.lock();
        state.end.get_or_insert(end);
        let waiting = state.waiting.take();
        drop(state);
        self.room.close();
        waiting.into_iter().for_each(Waker::wake);
    }

    /// How it was closed, if it was.
    pub fn end(&self) -> Option<Result<(), Error>> {
        self.state.lock().end.clone()
    }

    /// R4: drops the elements that wait, since producers may hold the channel for a long time yet.
    pub fn clear(&self) {
        let _items = mem::take(&mut self.state.lock().items);
    }

    /// One step of the stage. `taken` holds only what there is demand for.
    pub fn emit(&self, taken: &mut Queue<T>, cx: &mut Context<'_, impl Subscriber<T>>) -> Step {
        let mut state = self.state.lock();
        if state.items.is_empty() && taken.is_empty() {
            match &state.end {
                Some(end) => return end.clone().into(),
                None => state.waiting = Some(cx.notifier()),
            }
            return Step::Wait;
        }
        let count = cx.demand().saturating_sub(taken.len()).min(state.items.len());
        iter::from_fn(|| state.items.pop_front()).take(count).for_each(|item| taken.push(item));
        // Under the lock, so that a producer never finds no room beside an empty buffer.
        self.room.add_permits(count);
        drop(state);
        cx.emit_from(taken);
        Step::Wait
    }
}
