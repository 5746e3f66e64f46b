//! A bounded channel whose `recv` future is written by hand.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::mem;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use rs_tck::Element;

use super::super::{Rules, Specimen, lock};
use super::{ChannelSpecimen, wake_replaced, yield_now};

const CAPACITY: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// Yields with the element in the future, from this many elements on.
    YieldsHolding(u64),
    /// As if the sender had handed the element straight to the waiting future.
    LosesHandOff,
    RegistersOnce,
    NoWakeOnClose,
    ClosedBeforeQueue,
}

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    YieldsFirst,
    /// Yields with the element in the future, but puts it back if dropped.
    PutsBack,
    WakesOldWakers,
}

#[derive(Default)]
struct State {
    fault: Option<Fault>,
    quirk: Option<Quirk>,
    queue: VecDeque<Element>,
    /// Either half is gone.
    closed: bool,
    received: u64,
    /// It has yielded for the next element.
    yielded: bool,
    receiver: Option<Waker>,
    sender: Option<Waker>,
}

/// Dropping it ends the channel.
pub struct Sender(Arc<Mutex<State>>);

pub struct Receiver(Arc<Mutex<State>>);

fn wake(waker: Option<Waker>) {
    if let Some(waker) = waker {
        waker.wake();
    }
}

impl Sender {
    /// Waits for room. Discards the element if the receiver is gone.
    pub async fn send(&mut self, element: Element) {
        let mut element = Some(element);
        let receiver = poll_fn(|cx| {
            let mut state = lock(&self.0);
            if state.closed {
                return Poll::Ready(None);
            }
            if state.queue.len() >= CAPACITY {
                state.sender = Some(cx.waker().clone());
                return Poll::Pending;
            }
            state.queue.extend(element.take());
            Poll::Ready(state.receiver.take())
        });
        wake(receiver.await);
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        let mut state = lock(&self.0);
        state.closed = true;
        let receiver = state.receiver.take().filter(|_| state.fault != Some(Fault::NoWakeOnClose));
        drop(state);
        wake(receiver);
    }
}

impl Receiver {
    pub async fn recv(&mut self) -> Option<Element> {
        Recv { state: &self.0, held: None, waiting: false }.await
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        let mut state = lock(&self.0);
        state.closed = true;
        state.queue.clear();
        let sender = state.sender.take();
        drop(state);
        wake(sender);
    }
}

struct Recv<'a> {
    state: &'a Mutex<State>,
    held: Option<Element>,
    /// The last poll found the queue empty.
    waiting: bool,
}

impl Future for Recv<'_> {
    type Output = Option<Element>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Element>> {
        if let Some(element) = self.held.take() {
            return Poll::Ready(Some(element));
        }
        let waited = mem::take(&mut self.waiting);
        let mut state = lock(self.state);
        // Once for each element, not for each future, or one dropped on `Pending` would starve.
        if state.quirk == Some(Quirk::YieldsFirst) && !mem::replace(&mut state.yielded, true) {
            drop(state);
            return yield_now(cx);
        }
        if state.closed && (state.queue.is_empty() || state.fault == Some(Fault::ClosedBeforeQueue))
        {
            return Poll::Ready(None);
        }
        let Some(element) = state.queue.pop_front() else {
            self.waiting = true;
            if state.quirk == Some(Quirk::WakesOldWakers) {
                let mut old = state.receiver.replace(cx.waker().clone());
                drop(state);
                wake_replaced(&mut old, cx);
            } else if !(waited && state.fault == Some(Fault::RegistersOnce)) {
                state.receiver = Some(cx.waker().clone());
            }
            return Poll::Pending;
        };
        // Set only by `YieldsFirst`, or by an element that was put back and is not held twice.
        let yielded = mem::take(&mut state.yielded);
        let holds = match state.fault {
            Some(Fault::YieldsHolding(from)) => state.received >= from,
            _ => state.quirk == Some(Quirk::PutsBack) && !yielded,
        };
        state.received += 1;
        let sender = state.sender.take();
        drop(state);
        wake(sender);
        if holds {
            self.held = Some(element);
            return yield_now(cx);
        }
        Poll::Ready(Some(element))
    }
}

impl Drop for Recv<'_> {
    fn drop(&mut self) {
        let mut state = lock(self.state);
        if let Some(element) = self.held.take().filter(|_| state.quirk == Some(Quirk::PutsBack)) {
            state.queue.push_front(element);
            state.yielded = true;
        }
        if self.waiting
            && state.fault == Some(Fault::LosesHandOff)
            && state.queue.pop_front().is_some()
        {
            let sender = state.sender.take();
            drop(state);
            wake(sender);
        }
    }
}

fn specimen(
    name: &'static str,
    rules: Rules,
    fault: Option<Fault>,
    quirk: Option<Quirk>,
) -> ChannelSpecimen {
    let make = Arc::new(move || {
        let state = Arc::new(Mutex::new(State { fault, quirk, ..State::default() }));
        (Sender(state.clone()), Receiver(state))
    });
    Specimen { name, rules, racy: false, make }
}

pub fn faulty_channels() -> Vec<ChannelSpecimen> {
    use Fault::*;
    let faulty = |name, rules: Rules, fault| specimen(name, rules, Some(fault), None);
    vec![
        faulty("recv_yields_holding_the_element", &["P3"], YieldsHolding(0)),
        faulty("recv_yields_holding_the_element_after_100", &["P3"], YieldsHolding(100)),
        faulty("recv_dropped_after_its_wake_loses_the_element", &["P3"], LosesHandOff),
        faulty("recv_registers_its_waker_once", &["P2"], RegistersOnce),
        faulty("recv_is_not_woken_on_close", &["P1", "1.5"], NoWakeOnClose),
        faulty("recv_sees_the_close_before_the_queue", &["R4"], ClosedBeforeQueue),
    ]
}

pub fn legal_channels() -> Vec<ChannelSpecimen> {
    use Quirk::*;
    let legal = |name, quirk| specimen(name, &[], None, quirk);
    vec![
        legal("plain_channel", None),
        legal("recv_yields_before_it_takes", Some(YieldsFirst)),
        legal("recv_puts_the_element_back_when_dropped", Some(PutsBack)),
        legal("recv_wakes_replaced_wakers_too", Some(WakesOldWakers)),
    ]
}
