//! One stream, as the kit reads it.

use std::{
    sync::Arc,
    task::{Context, Poll},
};

use super::{
    OnPending, POLLED_AGAIN, await_release,
    feed::{Feed, Gate, Pauses},
    task::Task,
};
use crate::{
    Elements, Rule,
    element::LeakCounter,
    fixture::LocalFuture,
    harness::{Guarded, Harness, ScriptResult},
    oracle::Breach,
    publisher::Mismatch,
};

/// A stream, without the type of its elements.
pub trait Reader {
    fn poll(&mut self, index: u64, cx: &mut Context<'_>) -> Poll<Option<Mismatch>>;
    fn abandon(&mut self);
    fn hint(&self) -> Option<(usize, Option<usize>)>;
    fn is_terminated(&self) -> Option<bool>;
}

/// What a subject is made of.
pub struct Inputs<'a> {
    pub elements: Elements,
    pauses: Pauses,
    harness: &'a Harness,
    gate: Option<Arc<Gate>>,
    /// Sends the input into a channel.
    pub sending: Option<LocalFuture<()>>,
}

impl Inputs<'_> {
    pub fn feed(&mut self) -> Feed {
        let (feed, gate) =
            Feed::new(self.elements.clone(), self.pauses.clone(), &self.harness.recorder);
        self.gate = Some(gate);
        feed
    }
}

pub type Make<S> = Box<dyn Fn(&mut Inputs<'_>) -> S + Send + Sync>;

pub struct Subject {
    pub make: Make<Box<dyn Reader>>,
    pub claims: Claims,
}

#[derive(Clone)]
pub struct Claims {
    pub kind: Kind,
    /// How many elements come out when so many go in.
    pub outputs: Option<Arc<dyn Fn(u64) -> u64 + Send + Sync>>,
    pub max_len: u64,
    pub is_endless: bool,
    pub is_fused: bool,
    pub max_read_ahead: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Source,
    Adaptor,
    Channel,
}

pub struct StreamDriver<'a> {
    harness: &'a Harness,
    reader: Guarded<Box<dyn Reader>>,
    task: Task,
    sending: Option<(Guarded<LocalFuture<()>>, Task)>,
    gate: Option<Arc<Gate>>,
    pub leaks: LeakCounter,
    pub taken: u64,
    /// How many elements it has, if that is known.
    due: Option<u64>,
    /// How many elements the kit reads of an endless stream.
    enough: Option<u64>,
    has_abandoned: bool,
}

impl<'a> StreamDriver<'a> {
    pub fn open(
        harness: &'a Harness,
        subject: &Subject,
        length: u64,
        pauses: Pauses,
    ) -> ScriptResult<Self> {
        let Claims { outputs, max_len, is_endless, .. } = &subject.claims;
        let length = length.min(*max_len);
        let (elements, leaks) = Elements::new(length, &harness.recorder);
        let mut inputs = Inputs { elements, pauses, harness, gate: None, sending: None };
        let reader = Guarded::new(harness.make(|| (subject.make)(&mut inputs))?);
        harness.recorder.remark(format!("a stream of {length}"));
        let sending = inputs.sending.map(|sending| (Guarded::new(sending), Task::new(harness)));
        let due = outputs.as_ref().filter(|_| !is_endless).map(|outputs| outputs(length));
        let (task, gate, enough) = (Task::new(harness), inputs.gate, is_endless.then_some(length));
        Ok(Self {
            harness,
            reader,
            task,
            sending,
            gate,
            leaks,
            taken: 0,
            due,
            enough,
            has_abandoned: false,
        })
    }

    /// Reads one element. False at the end, or once an endless stream has given enough.
    pub fn next(&mut self, on_pending: OnPending) -> ScriptResult<bool> {
        self.next_watched(on_pending, |_| Ok(()))
    }

    /// Like `next`, and calls `look` before each poll.
    pub fn next_watched(
        &mut self,
        mut on_pending: OnPending,
        mut look: impl FnMut(&Self) -> ScriptResult,
    ) -> ScriptResult<bool> {
        if self.enough == Some(self.taken) {
            return Ok(false);
        }
        loop {
            self.poll_sender()?;
            look(self)?;
            if let Poll::Ready(has_element) = self.poll()? {
                return Ok(has_element);
            }
            // Only once for each element, or a future that needs two polls would never finish.
            match std::mem::replace(&mut on_pending, OnPending::Wait) {
                OnPending::Wait => self.wait()?,
                OnPending::PollAgain => self.harness.recorder.say(POLLED_AGAIN),
                OnPending::ChangeWaker => self.task.change_waker(self.harness),
                OnPending::DropFuture => self.abandon()?,
                OnPending::DropFutureWhenWoken => self.wait().and_then(|()| self.abandon())?,
            }
        }
    }

    /// Polls once, and checks what comes. `Ready(false)` is the end.
    pub fn poll(&mut self) -> ScriptResult<Poll<bool>> {
        let (harness, taken) = (self.harness, self.taken);
        let answer = self.task.poll(harness, "poll_next", |cx| self.reader.poll(taken, cx))?;
        let lost = |message: String| {
            Breach::new(Rule::ExactlyOnce, message)
                .chiefly_if(self.has_abandoned, Rule::CancelSafety)
        };
        let breach = match answer {
            Poll::Pending => {
                harness.recorder.say("-> poll_next: Pending");
                return Ok(Poll::Pending);
            }
            Poll::Ready(Some(ref mismatch)) => {
                harness.recorder.say("-> poll_next: Some");
                let surplus = || {
                    Breach::new(Rule::ExactlyOnce, format!("it has more than its {taken} elements"))
                        .also(Rule::SignalsCompletion)
                };
                self.taken += 1;
                self.due
                    .filter(|&due| taken >= due)
                    .map(|_| surplus())
                    .or(mismatch.clone().map(lost))
            }
            Poll::Ready(None) => {
                harness.recorder.say("-> poll_next: None");
                let due = self.due.or(self.enough).filter(|&due| taken < due);
                due.map(|due| lost(format!("it ended after {taken} of {due} elements")))
            }
        };
        breach.into_iter().for_each(|breach| harness.recorder.fail(breach));
        harness.recorder.advance();
        harness.proceed().map(|()| answer.map(|item| item.is_some()))
    }

    /// How many times the kit's input has been ready.
    pub fn pulled(&self) -> u64 {
        self.gate.as_ref().map_or(0, |gate| gate.pulled())
    }

    pub fn hint(&self) -> ScriptResult<Option<(usize, Option<usize>)>> {
        self.harness.call("size_hint", || self.reader.hint())
    }

    pub fn is_terminated(&self) -> ScriptResult<bool> {
        self.harness.call("is_terminated", || self.reader.is_terminated() == Some(true))
    }

    /// Polls a stream that has ended. True if it says so again.
    pub fn stays_ended(&mut self) -> ScriptResult<bool> {
        let answer = self
            .task
            .poll(self.harness, "poll_next after None", |cx| self.reader.poll(self.taken, cx))?;
        Ok(matches!(answer, Poll::Ready(None)))
    }

    /// Drops the stream, and waits until all that it held is gone.
    pub fn drop_and_await_release(self) -> ScriptResult {
        let Self { harness, reader, sending, gate, leaks, .. } = self;
        let is_input_pending = gate.is_some_and(|gate| gate.has_waiter());
        harness.recorder.say(if is_input_pending {
            "<- drop, while the input is Pending"
        } else {
            "<- drop"
        });
        harness.call("its drop", || drop(reader.into_inner()))?;
        drop(sending);
        await_release(harness, &leaks)
    }

    fn abandon(&mut self) -> ScriptResult {
        self.has_abandoned = true;
        self.harness.recorder.say("<- the next() future is dropped");
        self.harness.call("the drop of its future", || self.reader.abandon())?;
        self.task.change_waker(self.harness);
        Ok(())
    }

    /// Lets the input go on whenever it is asked, until the stream wakes its task.
    fn wait(&mut self) -> ScriptResult {
        loop {
            if let Some(waker) = self.gate.as_ref().and_then(|gate| gate.open()) {
                self.harness.recorder.say("<- the input is ready");
                self.harness.call("a wake-up", || waker.wake())?;
            }
            self.poll_sender()?;
            self.task.wait(self.harness, "poll_next", || {
                self.gate.as_ref().is_some_and(|gate| gate.has_waiter())
                    || self.sending.as_ref().is_some_and(|(_, task)| task.is_woken())
            })?;
            if self.task.is_woken() {
                return Ok(());
            }
        }
    }

    fn poll_sender(&mut self) -> ScriptResult {
        if let Some((sending, task)) = self.sending.as_mut().filter(|(_, task)| task.is_woken())
            && task.poll(self.harness, "a send", |cx| sending.as_mut().poll(cx))?.is_ready()
        {
            self.harness.recorder.say("<- the sender is dropped");
            self.sending = None;
        }
        Ok(())
    }
}
