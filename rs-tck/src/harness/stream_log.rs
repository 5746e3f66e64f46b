//! Records one stream between the kit and the subject.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread::{self, ThreadId},
    time::Instant,
};

use rs_api::Error;

use super::{
    Activity, DeliberatePanic, Recorder,
    recorder::{ActiveCall, State},
};
use crate::{
    oracle::{Action, Event, Oracle, Place},
    rule::Party,
};

#[derive(Clone)]
pub struct StreamLog {
    pub recorder: Arc<Recorder>,
    pub(super) stream: usize,
    pub(super) name: &'static str,
    /// The subject's end. The kit's end may break rules on purpose.
    pub(super) judged: Party,
}

thread_local! {
    static THREAD: ThreadId = thread::current().id();
}

fn this_thread() -> ThreadId {
    THREAD.with(|id| *id)
}

impl StreamLog {
    pub fn oracle(&self) -> Oracle {
        self.recorder.state().streams[self.stream]
    }

    /// Whether the publisher owes nothing, and no call on this stream is under way.
    pub fn is_settled(&self) -> bool {
        self.settled(&self.recorder.state())
    }

    fn settled(&self, state: &State) -> bool {
        state.streams[self.stream].owed().is_none()
            && state.calls.iter().all(|call| call.stream != self.stream)
    }

    /// Has the oracle judge an event. True if the stream has been told to stop.
    pub fn record(&self, event: Event) -> bool {
        let mut state = self.recorder.state();
        self.judge(&mut state, event);
        self.notify_if_settled(&state);
        state.streams[self.stream].is_stopping()
    }

    fn judge(&self, state: &mut State, event: Event) {
        self.recorder.threads.register();
        let oracle = &mut state.streams[self.stream];
        let judgement = oracle.observe(&event);
        match event {
            Event::Next if oracle.is_stopping() && self.judged == Party::Publisher => {
                state.late_element = Some((self.stream, Instant::now()));
            }
            Event::Act(_, Place::Outside) if self.judged == Party::Publisher => {
                self.recorder.advance()
            }
            Event::Act(..) | Event::CancelReturned | Event::Batch => {}
            _ => self.recorder.advance(),
        }
        match judgement {
            _ if self.stream < state.round => {}
            Err(breach) if event.party() == self.judged && !self.passes_on_zero(state, &event) => {
                state.trace.push_alone(self.name, event);
                self.recorder.fail_with(state, breach);
            }
            _ => state.trace.push(self.name, event),
        }
    }

    /// A processor may leave it to upstream to answer the `request(0)` of the kit's subscriber.
    fn passes_on_zero(&self, state: &State, event: &Event) -> bool {
        let mut streams = state.streams.iter().enumerate().skip(state.round);
        matches!(event, Event::Act(Action::Request(0), _))
            && streams.any(|(stream, oracle)| stream != self.stream && oracle.zero_requested)
    }

    fn notify_if_settled(&self, state: &State) {
        if self.judged == Party::Publisher && self.settled(state) {
            self.recorder.notify();
        }
    }

    /// Where the subject is, if it calls the kit's subscription now.
    pub fn place(&self) -> Place {
        let (state, thread) = (self.recorder.state(), this_thread());
        match state.calls.iter().rfind(|call| call.thread == thread) {
            Some(&ActiveCall { stream, activity: Activity::Signal { signal, .. }, .. })
                if stream == self.stream =>
            {
                Place::Inside(signal)
            }
            _ => Place::Outside,
        }
    }

    /// Records that the kit's subscriber was dropped. If a panic did that, and is on its way to a
    /// [`guard`](Self::guard), the panic is the cause, so it is recorded first.
    pub fn record_drop(&self) {
        let (mut state, thread) = (self.recorder.state(), this_thread());
        match state.calls.iter_mut().rfind(|call| call.thread == thread) {
            Some(call) if thread::panicking() => call.dropped.push(self.clone()),
            _ => {
                drop(state);
                self.record(Event::Dropped);
            }
        }
    }

    /// Records `events` and calls the subject. A panic is a breach, unless it is the kit's own.
    pub fn guard<R>(
        &self,
        activity: Activity,
        events: impl IntoIterator<Item = Event>,
        call: impl FnOnce() -> R,
    ) -> Result<R, Box<dyn Any + Send>> {
        let (mut state, thread) = (self.recorder.state(), this_thread());
        let before = state.streams[self.stream];
        state.calls.push(ActiveCall {
            thread,
            stream: self.stream,
            activity,
            before,
            dropped: Vec::new(),
        });
        events.into_iter().for_each(|event| self.judge(&mut state, event));
        drop(state);

        let result = catch_unwind(AssertUnwindSafe(call)).map_err(|payload| {
            if payload.is::<DeliberatePanic>() {
                return payload;
            }
            let panic = Error::from_panic(payload).to_string();
            self.recorder.fail_at(&panic, activity.call_breach(&before, Some(&panic)));
            Box::new(DeliberatePanic)
        });

        let mut state = self.recorder.state();
        if let Some(innermost) = state.calls.iter().rposition(|call| call.thread == thread) {
            for log in state.calls.remove(innermost).dropped {
                log.judge(&mut state, Event::Dropped);
                self.recorder.notify();
            }
        }
        self.notify_if_settled(&state);
        result
    }
}
