//! The checker's wrappers. The oracle is behind a lock, so elements are counted in front of it,
//! and it is asked only when the demand that it last allowed is used up.

use std::{
    sync::{Arc, Mutex},
    thread::{self, ThreadId},
};

use rs_api::{Error, Subscriber, Subscription};

use super::Checker;
use crate::{
    Rule,
    harness::lock,
    oracle::{Action, Breach, Event, Oracle, Place, Scenario, Signal},
};

struct Watch(Mutex<State>);

struct State {
    oracle: Oracle,
    /// Taken by the first breach.
    checker: Option<Checker>,
    /// The terminal signal that is under way, and its thread.
    ending: Option<(Signal, ThreadId)>,
}

impl Watch {
    fn judge<R>(&self, judgement: impl FnOnce(&mut State) -> (Result<(), Breach>, R)) -> R {
        let mut state = lock(&self.0);
        let (judgement, result) = judgement(&mut state);
        if let Some((breach, Checker(report))) =
            judgement.err().and_then(|it| Some((it, state.checker.take()?)))
        {
            drop(state);
            report(breach);
        }
        result
    }
}

/// The subscriber's side of the watch.
struct Meter {
    watch: Arc<Watch>,
    /// The demand that the oracle last saw, and how much of that is left.
    allowed: u64,
    left: u64,
    /// Still set at the drop if a signal has unwound.
    in_signal: bool,
    /// Whether a publisher has the subscriber, and has yet to end its stream.
    owed_an_end: bool,
}

impl Meter {
    #[inline]
    fn count(&mut self) {
        match self.left.checked_sub(1) {
            Some(left) => self.left = left,
            None => self.observe(&Event::Next, None),
        }
    }

    #[cold]
    fn observe(&mut self, event: &Event, ending: Option<Signal>) {
        let counted = self.allowed - self.left;
        self.allowed = self.watch.judge(|state| {
            state.ending = ending.map(|signal| (signal, thread::current().id()));
            state.oracle.delivered += counted;
            let judgement = state.oracle.observe(event);
            (judgement, if state.checker.is_some() { state.oracle.demand() } else { u64::MAX / 2 })
        });
        self.left = self.allowed;
    }

    fn end(mut self, event: &Event, signal: Signal, call: impl FnOnce()) {
        self.observe(event, Some(signal));
        (self.owed_an_end, self.in_signal) = (false, true);
        call();
        self.in_signal = false;
        lock(&self.watch.0).ending = None;
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if self.in_signal {
            let breach =
                Breach::new(Rule::SignalsReturn, "a signal, or a batch's `next`, panicked");
            self.watch.judge(|_| (Err(breach), ()));
        } else if self.owed_an_end {
            self.observe(&Event::Dropped, None);
        }
    }
}

pub struct Watched<S> {
    /// First, so that the drop is judged before the subscriber's own `Drop` can cancel.
    meter: Meter,
    subscriber: S,
}

impl<S> Watched<S> {
    pub fn new(subscriber: S, checker: Checker, owed_an_end: bool) -> Self {
        let state =
            State { oracle: Oracle::new(Scenario::UNKNOWN), checker: Some(checker), ending: None };
        let watch = Arc::new(Watch(Mutex::new(state)));
        Self {
            meter: Meter { watch, allowed: 0, left: 0, in_signal: false, owed_an_end },
            subscriber,
        }
    }

    #[inline]
    fn signal(&mut self, call: impl FnOnce(&mut S, &mut Meter)) {
        self.meter.in_signal = true;
        call(&mut self.subscriber, &mut self.meter);
        self.meter.in_signal = false;
    }
}

impl<T, S: Subscriber<T>> Subscriber<T> for Watched<S> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.meter.owed_an_end = true;
        self.meter.observe(&Event::Subscribed, None);
        let handle = Arc::new(Handle { watch: self.meter.watch.clone(), subscription });
        self.signal(|subscriber, _| subscriber.on_subscribe(handle));
    }

    #[inline]
    fn on_next(&mut self, item: T) {
        self.meter.count();
        self.signal(|subscriber, _| subscriber.on_next(item));
    }

    #[inline]
    fn on_next_batch(&mut self, items: impl Iterator<Item = T>) {
        let mut exhausted = false;
        self.signal(|subscriber, meter| {
            subscriber.on_next_batch(Batch { items, meter, exhausted: &mut exhausted });
        });
        if !exhausted {
            let unread = || Breach::new(Rule::Batches, "a batch was left unread, with no cancel");
            self.meter
                .watch
                .judge(|state| (state.oracle.cancelled.then_some(()).ok_or_else(unread), ()));
        }
    }

    fn on_error(self, error: Error) {
        let event = Event::Failed(error.clone());
        self.meter.end(&event, Signal::Error, || self.subscriber.on_error(error));
    }

    fn on_complete(self) {
        self.meter.end(&Event::Completed, Signal::Complete, || self.subscriber.on_complete());
    }
}

struct Batch<'a, I> {
    items: I,
    meter: &'a mut Meter,
    exhausted: &'a mut bool,
}

impl<I: Iterator> Iterator for Batch<'_, I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        let item = self.items.next();
        match item {
            Some(_) => self.meter.count(),
            None => *self.exhausted = true,
        }
        item
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

struct Handle {
    watch: Arc<Watch>,
    subscription: Arc<dyn Subscription>,
}

impl Handle {
    fn observe(&self, action: Action) {
        self.watch.judge(|state| {
            let is_call = action != Action::DropHandle;
            let ending = state.ending.filter(|(_, on)| is_call && *on == thread::current().id());
            let place = ending.map_or(Place::Outside, |(signal, _)| Place::Inside(signal));
            (state.oracle.observe(&Event::Act(action, place)), ())
        });
    }
}

impl Subscription for Handle {
    fn request(&self, n: u64) {
        self.observe(Action::Request(n));
        self.subscription.request(n);
    }

    fn cancel(&self) {
        self.observe(Action::Cancel);
        self.subscription.cancel();
    }

    fn cancel_with(&self, cause: Error) {
        self.observe(Action::CancelWith);
        self.subscription.cancel_with(cause);
    }

    /// A checker holds no elements (R6).
    fn context(&self) -> Option<&dyn std::any::Any> {
        self.subscription.context()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.observe(Action::DropHandle);
    }
}
