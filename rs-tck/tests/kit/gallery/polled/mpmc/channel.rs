//! The channel itself. A future tries, registers its waker, and tries again.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::mem;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use rs_tck::Element;

use super::{End, End::*, Fault, Fault::*, Quirk};
use crate::gallery::{lock, race::Gap};

#[derive(Default)]
struct State {
    queue: VecDeque<Element>,
    closed: bool,
    /// This and `waiters` are indexed by [`End`].
    handles: [usize; 2],
    waiters: [VecDeque<(u64, Waker)>; 2],
    next_id: u64,
}

struct Channel {
    fault: Option<Fault>,
    quirk: Option<Quirk>,
    capacity: usize,
    state: Mutex<State>,
    gap: Gap,
}

/// A sender or a receiver.
pub struct Handle(Arc<Channel>, End);

pub(super) fn channel(
    capacity: usize,
    fault: Option<Fault>,
    quirk: Option<Quirk>,
) -> (Handle, Handle) {
    let state = Mutex::new(State { handles: [1, 1], ..State::default() });
    let channel = Arc::new(Channel { fault, quirk, capacity, state, gap: Gap::default() });
    (Handle(channel.clone(), Tx), Handle(channel, Rx))
}

impl Channel {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    /// Takes the waiters with these ids off the list.
    fn unlist(&self, end: End, chosen: impl Fn(u64) -> bool) -> Vec<Waker> {
        let waiters = &mut lock(&self.state).waiters[end as usize];
        let (taken, left): (VecDeque<_>, _) = waiters.drain(..).partition(|it| chosen(it.0));
        *waiters = left;
        taken.into_iter().map(|(_, waker)| waker).collect()
    }

    fn wake(&self, end: End, all: bool) {
        let mut state = lock(&self.state);
        let waiters = &mut state.waiters[end as usize];
        let newest = self.quirk == Some(Quirk::WakesNewestFirst);
        let next = if newest { waiters.back() } else { waiters.front() }.map(|it| it.0);
        let all = all || self.quirk == Some(Quirk::WakesAll);
        let (woken, left): (VecDeque<_>, _) =
            waiters.drain(..).partition(|it| all || Some(it.0) == next);
        *waiters = left;
        drop(state);
        woken.into_iter().for_each(|(_, waker)| waker.wake());
    }

    fn close(&self) {
        let wake = |end| self.wake(end, !self.has(CloseWakesOne(end)));
        let early = |end: &End| self.has(WakesBeforeClose(*end));
        [Tx, Rx].into_iter().filter(early).for_each(wake);
        lock(&self.state).closed = true;
        [Tx, Rx].into_iter().filter(|end| !early(end)).for_each(wake);
    }

    fn try_send(&self, element: &mut Option<Element>, waited: bool) -> Poll<()> {
        let mut state = lock(&self.state);
        if state.closed {
            state.queue.extend(element.take_if(|_| self.has(SendsPileUp)));
            return Poll::Ready(());
        }
        if state.queue.len() >= self.capacity {
            let done = waited && self.has(SendDoneWhenPolledAgain);
            return if done { Poll::Ready(()) } else { Poll::Pending };
        }
        if self.has(WakesBeforeChange(Rx)) {
            drop(state);
            self.wake(Rx, false);
            lock(&self.state).queue.extend(element.take());
            return Poll::Ready(());
        }
        let wakes = state.queue.is_empty() || !self.has(WakesOnlyIfEmpty);
        let at = if waited && self.has(WaitingSendJumpsQueue) { 0 } else { state.queue.len() };
        state.queue.insert(at, element.take().unwrap());
        drop(state);
        if wakes {
            self.wake(Rx, false);
        }
        Poll::Ready(())
    }

    fn try_recv(&self, registered: bool) -> Poll<Option<Element>> {
        let early = self.has(WakesBeforeChange(Tx));
        if early && !lock(&self.state).queue.is_empty() {
            self.wake(Tx, false);
        }
        let mut state = lock(&self.state);
        if state.closed
            && (self.has(CloseDiscardsQueue) || registered && self.has(ClosedAfterQueue))
        {
            return Poll::Ready(None);
        }
        let (element, mut closed) = (state.queue.pop_front(), state.closed);
        drop(state);
        if element.is_some() && !early {
            self.wake(Tx, false);
        }
        if element.is_none() && self.has(ClosedRightAfterQueue) {
            self.gap.widen();
            closed = lock(&self.state).closed;
        }
        if element.is_some() || closed { Poll::Ready(element) } else { Poll::Pending }
    }

    /// Calls `attempt` until it is ready.
    async fn wait<T>(&self, end: End, mut attempt: impl FnMut(Try) -> Poll<T>) -> T {
        let id = {
            let mut state = lock(&self.state);
            state.next_id += 1;
            state.next_id
        };
        let mut waiter = Waiter { channel: self, end, id, listed: false };
        poll_fn(|cx| {
            let waited = mem::take(&mut waiter.listed);
            if !self.has(StaleWaker(end)) && !self.has(WaitersGrow(end)) {
                self.unlist(end, |it| it == id);
            }
            let first = attempt(Try { waited, registered: false });
            if first.is_ready() {
                return first;
            }
            if end == Rx && self.has(WakesOtherReceivers) {
                self.wake(Rx, false);
            }
            if self.has(Spins(end)) {
                cx.waker().wake_by_ref();
            }
            waiter.register(cx.waker().clone());
            if self.has(RegistersAfterCheck(end)) {
                return Poll::Pending;
            }
            // The other end may have acted before it could see the waker.
            attempt(Try { waited, registered: true })
        })
        .await
    }
}

/// When an attempt is made.
struct Try {
    /// An earlier poll was `Pending`.
    waited: bool,
    /// This poll has registered its waker.
    registered: bool,
}

/// A future's place in a list of waiters.
struct Waiter<'a> {
    channel: &'a Channel,
    end: End,
    id: u64,
    /// It was put on the list, so if it is no longer there, it has been woken.
    listed: bool,
}

impl Waiter<'_> {
    fn register(&mut self, waker: Waker) {
        self.listed = true;
        let waiters = &mut lock(&self.channel.state).waiters[self.end as usize];
        if self.channel.has(OneWakerSlot(self.end)) {
            waiters.clear();
        }
        if !(self.channel.has(StaleWaker(self.end)) && waiters.iter().any(|it| it.0 == self.id)) {
            waiters.push_back((self.id, waker));
        }
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let woken = self.channel.unlist(self.end, |it| it == self.id).is_empty() && self.listed;
        if woken && !self.channel.has(KeepsWakeUp(self.end)) {
            self.channel.wake(self.end, false);
        }
    }
}

impl Handle {
    /// Waits for room. Discards the element if the channel is closed.
    pub async fn send(&self, element: Element) {
        let mut element = Some(element);
        self.0.wait(Tx, |it| self.0.try_send(&mut element, it.waited)).await;
    }

    pub async fn recv(&self) -> Option<Element> {
        self.0.wait(Rx, |it| self.0.try_recv(it.registered)).await
    }

    pub fn close(&self) {
        self.0.close();
    }
}

impl Clone for Handle {
    fn clone(&self) -> Self {
        lock(&self.0.state).handles[self.1 as usize] += 1;
        Self(self.0.clone(), self.1)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let Self(channel, end) = self;
        let mut state = lock(&channel.state);
        state.handles[*end as usize] -= 1;
        let last = state.handles[*end as usize] == 0;
        drop(state);
        if last || *end == Tx && channel.has(FirstSenderCloses) {
            channel.close();
        }
        if last && *end == Rx && channel.quirk != Some(Quirk::FreesLate) {
            let queue = mem::take(&mut lock(&channel.state).queue);
            if channel.has(LeaksQueue) {
                mem::forget(queue);
            }
        }
    }
}
