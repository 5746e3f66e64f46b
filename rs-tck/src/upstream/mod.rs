//! The kit's publisher, which feeds subscribers and processors. It keeps the rules, and delivers
//! in the [`Style`] that it is given.

mod batch;
mod subscription;

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use rs_api::{BoxSubscriber, Error, Subscriber};
use tokio::runtime::Handle;

use crate::{
    Element, Elements, Owner,
    element::LeakCounter,
    harness::{Activity, Harness, StreamLog, lock},
    oracle::{Action, Event, Oracle, Place, Scenario, Signal},
    rule::Party,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub threaded: bool,
    pub batched: bool,
    /// Ends only when one more element is requested.
    pub late_end: bool,
    /// After a cancel, delivers some of what was requested, and may then signal an end.
    pub lingers: bool,
    /// Its subscription has a context, of a type that only the kit knows.
    pub has_context: bool,
}

/// What follows the last element.
#[derive(Clone, Debug)]
pub enum Terminal {
    Complete,
    Fail(Error),
    /// Drops the subscriber with no signal, as an aborted task does.
    Drop,
}

pub struct Upstream {
    pub log: StreamLog,
    style: Style,
    runtime: Handle,
    state: Mutex<State>,
}

struct State {
    /// The subscriber, while nobody signals it. Whoever takes it out does the delivering.
    idle: Option<BoxSubscriber<Element>>,
    elements: Option<Elements>,
    /// The stream pauses after this many elements, or ends there if `terminal` is set.
    length: u64,
    terminal: Option<Terminal>,
    after_cancel: Terminal,
    /// Once cancelled: the number of the last element that is still on its way.
    last: Option<u64>,
    cause: Option<Error>,
    batches: usize,
    /// Runs inside the `next` of the next batch.
    during_next: Option<Box<dyn FnOnce() + Send>>,
}

enum Due {
    Element(Element),
    Batch(usize),
    End(Terminal),
}

impl Terminal {
    pub fn failure() -> Self {
        Self::Fail(Error::new("the kit's publisher failed"))
    }
}

impl Upstream {
    /// A stream with no elements and no end, until it is told otherwise.
    pub fn new(harness: &Harness, name: &'static str, style: Style) -> (Arc<Self>, LeakCounter) {
        let (elements, leaks) = Elements::new(u64::MAX, &harness.recorder);
        let state = Mutex::new(State {
            idle: None,
            elements: Some(elements),
            length: 0,
            terminal: None,
            after_cancel: Terminal::Drop,
            last: None,
            cause: None,
            batches: 0,
            during_next: None,
        });
        let log = harness.recorder.add_stream(name, Party::Subscriber, Scenario::UNKNOWN);
        let upstream = Arc::new(Self { log, style, runtime: harness.handle().clone(), state });
        let to_stop = upstream.clone();
        harness.at_end_of_round(move || to_stop.stop());
        (upstream, leaks)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Calls `on_subscribe` on this thread, and goes on in its style.
    pub fn subscribe(self: &Arc<Self>, subscriber: BoxSubscriber<Element>) {
        self.subscribe_after(subscriber, || ());
    }

    /// Calls `start_signal` with nothing of the kit's left between it and `on_subscribe`.
    pub fn subscribe_after(
        self: &Arc<Self>,
        mut subscriber: BoxSubscriber<Element>,
        start_signal: impl FnOnce(),
    ) {
        if self.call_on_subscribe(&mut subscriber, start_signal) {
            self.resume(subscriber, false);
        } else {
            self.conclude(subscriber, Terminal::Drop, false);
        }
    }

    /// Calls `on_subscribe`. False if that panicked.
    pub fn call_on_subscribe(
        self: &Arc<Self>,
        subscriber: &mut BoxSubscriber<Element>,
        start_signal: impl FnOnce(),
    ) -> bool {
        let subscription = self.subscription();
        self.signal(Signal::Subscribe, Event::Subscribed, false, || {
            start_signal();
            subscriber.on_subscribe(subscription);
        })
    }

    /// Lets the stream run on until it has had `length` elements.
    pub fn extend_to(self: &Arc<Self>, length: u64) {
        self.update(false, |state| state.length = length);
    }

    pub fn end_with(self: &Arc<Self>, terminal: Terminal) {
        self.update(false, |state| state.terminal = Some(terminal));
    }

    /// Ends the stream where it is.
    pub fn cut(self: &Arc<Self>, terminal: Terminal) {
        self.update(false, |state| (state.length, state.terminal) = (0, Some(terminal)));
    }

    /// Sets what a lingering stream ends with.
    pub fn after_a_cancel(&self, terminal: Terminal) {
        self.state().after_cancel = terminal;
    }

    /// Delivers up to `length`, and has another thread make `call` while a batch's `next` waits.
    pub fn extend_with_concurrent_call(
        self: &Arc<Self>,
        length: u64,
        call: impl FnOnce() + Send + 'static,
    ) {
        let (log, runtime) = (self.log.clone(), self.runtime.clone());
        let during_next = move || {
            let recorder = log.recorder.clone();
            let thread =
                runtime.spawn_blocking(move || _ = log.guard(Activity::ConcurrentCall, [], call));
            recorder.block_until(Duration::MAX, || thread.is_finished());
        };
        self.update(false, |state| {
            state.length = length;
            state.during_next = Some(Box::new(during_next));
        });
        // A later batch may come inside a call of the owner's, which holds the owner's own locks.
        let _unused = self.state().during_next.take();
    }

    /// Drops a subscriber's owner, which may call into the subscriber.
    pub fn drop_owner(&self, owner: Arc<dyn Owner>) {
        _ = self.log.guard(Activity::DropOwner, [], || drop(owner));
    }

    /// Takes the subscriber out, if nobody is signalling it. Give it back with `resume`.
    pub fn take_subscriber(&self) -> Option<BoxSubscriber<Element>> {
        self.state().idle.take()
    }

    /// The stream, if it has nothing to do until it is told something.
    pub fn at_rest(&self) -> Option<Oracle> {
        let state = self.state();
        let oracle = self.log.oracle();
        let over = oracle.end.is_some() && self.log.is_settled();
        (state.idle.is_some() || over).then_some(oracle)
    }

    pub fn cause(&self) -> Option<Error> {
        self.state().cause.clone()
    }

    /// Lets go of everything.
    pub fn stop(self: &Arc<Self>) {
        let (idle, _elements, _during_next) = {
            let mut state = self.state();
            (state.idle.take(), state.elements.take(), state.during_next.take())
        };
        idle.into_iter().for_each(|subscriber| self.conclude(subscriber, Terminal::Drop, false));
    }

    fn update(self: &Arc<Self>, in_request: bool, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        change(&mut state);
        let idle = state.idle.take();
        drop(state);
        idle.into_iter().for_each(|subscriber| self.resume(subscriber, in_request));
    }

    pub fn resume(self: &Arc<Self>, subscriber: BoxSubscriber<Element>, in_request: bool) {
        if self.style.threaded {
            let this = self.clone();
            self.runtime.spawn_blocking(move || this.deliver(subscriber, false));
        } else {
            self.deliver(subscriber, in_request);
        }
    }

    fn deliver(&self, mut subscriber: BoxSubscriber<Element>, in_request: bool) {
        loop {
            let mut state = self.state();
            let Some(due) = self.due(&mut state) else {
                state.idle = Some(subscriber);
                return self.log.recorder.notify();
            };
            drop(state);
            let returned = match due {
                Due::Element(element) => self
                    .signal(Signal::Next, Event::Next, in_request, || subscriber.on_next(element)),
                Due::Batch(number) => self.send_batch(&mut subscriber, number, in_request),
                Due::End(terminal) => return self.conclude(subscriber, terminal, in_request),
            };
            if !returned {
                return self.conclude(subscriber, Terminal::Drop, in_request);
            }
        }
    }

    fn due(&self, state: &mut State) -> Option<Due> {
        let oracle = self.log.oracle();
        if self.log.recorder.is_over() || state.elements.is_none() {
            return Some(Due::End(Terminal::Drop));
        }
        if let Some(source) = state.source_if_due(&oracle) {
            let number = state.batches + 1;
            // Every few batches, a single element, as a publisher of both kinds sends them.
            let batched = self.style.batched && !number.is_multiple_of(7);
            let due = if batched {
                Due::Batch(number)
            } else {
                Due::Element(source.get(oracle.delivered))
            };
            state.batches = number;
            return Some(due);
        }
        let at_the_end = oracle.delivered >= state.length;
        let terminal = match state.last {
            Some(_) => state.after_cancel.clone(),
            None if oracle.zero_requested => Terminal::Fail(Error::invalid_demand()),
            None if at_the_end && (oracle.demand() > 0 || !self.style.late_end) => {
                state.terminal.clone()?
            }
            None => return None,
        };
        Some(Due::End(terminal))
    }

    pub fn conclude(
        &self,
        subscriber: BoxSubscriber<Element>,
        terminal: Terminal,
        in_request: bool,
    ) {
        drop(self.state().elements.take());
        match terminal {
            Terminal::Complete => {
                self.signal(Signal::Complete, Event::Completed, in_request, || {
                    subscriber.on_complete()
                })
            }
            Terminal::Fail(error) => {
                let event = Event::Failed(error.clone());
                self.signal(Signal::Error, event, in_request, || subscriber.on_error(error))
            }
            Terminal::Drop => {
                self.signal(Signal::Drop, Event::Dropped, in_request, || drop(subscriber))
            }
        };
        self.log.recorder.notify();
    }

    /// False if the subscriber panicked, which counts as a cancel (2.13).
    fn signal(&self, signal: Signal, event: Event, in_request: bool, call: impl FnOnce()) -> bool {
        let result = self.log.guard(Activity::Signal { signal, in_request }, [event], call);
        if result.is_err() {
            self.log.record(Event::Act(Action::Panic, Place::Outside));
        }
        result.is_ok()
    }
}

impl State {
    /// The elements, if one may be delivered now. It counts once its event is recorded. None is
    /// made in vain, since its drop would be a point under the lock.
    fn source_if_due(&self, oracle: &Oracle) -> Option<&Elements> {
        let last = self.last.unwrap_or(self.length.min(oracle.requested));
        let due = oracle.delivered < last && !oracle.zero_requested;
        self.elements.as_ref().filter(|_| due)
    }
}
