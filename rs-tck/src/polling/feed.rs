//! The input that the kit gives to an adaptor or a channel.

use std::{
    fmt,
    pin::Pin,
    sync::{Arc, Mutex, Weak},
    task::{Context, Poll, Waker},
};

use futures_core::{FusedStream, Stream};

use crate::{
    Element, Elements, Rule,
    harness::{Recorder, lock},
    oracle::Breach,
};

/// The input of an [adaptor](crate::StreamTck::adaptor): a stream of [`Element`]s that is `Pending`
/// when a check needs it to be. Its `size_hint` is exact.
pub struct Feed {
    elements: Elements,
    gate: Arc<Gate>,
    has_ended: bool,
}

/// Whether the input is `Pending` before the element at an index, or before its end there.
pub(super) type Pauses = Arc<dyn Fn(u64) -> bool + Send + Sync>;

/// The kit's side of a [`Feed`].
pub(super) struct Gate {
    recorder: Weak<Recorder>,
    pauses: Pauses,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// How many times the feed has been ready.
    pulled: u64,
    is_open: bool,
    waiter: Option<Waker>,
}

impl Feed {
    pub(super) fn new(
        elements: Elements,
        pauses: Pauses,
        recorder: &Arc<Recorder>,
    ) -> (Self, Arc<Gate>) {
        let gate =
            Arc::new(Gate { recorder: Arc::downgrade(recorder), pauses, state: Mutex::default() });
        (Self { elements, gate: gate.clone(), has_ended: false }, gate)
    }
}

impl Gate {
    pub fn pulled(&self) -> u64 {
        lock(&self.state).pulled
    }

    pub fn has_waiter(&self) -> bool {
        lock(&self.state).waiter.is_some()
    }

    /// If the feed is `Pending`, makes it ready, and returns the waker to wake.
    pub fn open(&self) -> Option<Waker> {
        let mut state = lock(&self.state);
        state.is_open |= state.waiter.is_some();
        state.waiter.take()
    }
}

impl Stream for Feed {
    type Item = Element;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Element>> {
        let recorder = self.gate.recorder.upgrade();
        recorder.as_ref().inspect(|recorder| recorder.threads.register());
        if self.has_ended {
            let breach = Breach::new(Rule::EndCancels, "it polled its input again after `None`");
            recorder.inspect(|recorder| recorder.fail_at("the input is polled", breach));
            return Poll::Ready(None);
        }
        let (waker, mut state) = (cx.waker().clone(), lock(&self.gate.state));
        if !state.is_open && (self.gate.pauses)(state.pulled) {
            let _earlier = state.waiter.replace(waker);
            drop(state);
            recorder.inspect(|recorder| recorder.notify());
            return Poll::Pending;
        }
        (state.pulled, state.is_open) = (state.pulled + 1, false);
        drop(state);
        recorder.inspect(|recorder| recorder.advance());
        let element = self.elements.next();
        self.has_ended = element.is_none();
        Poll::Ready(element)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.elements.size_hint()
    }
}

impl FusedStream for Feed {
    fn is_terminated(&self) -> bool {
        self.has_ended
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        // The waker may own the subject's elements.
        let _waiter = lock(&self.gate.state).waiter.take();
    }
}

impl fmt::Debug for Feed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Feed").field(&self.elements).finish()
    }
}
