//! One stream, as the kit reads it.

use std::{
    sync::Arc,
    task::{Context, Poll},
};

use super::{
    INSISTING, Manner, await_release,
    feed::{Feed, Gate, Pauses},
    task::Task,
};
use crate::{
    Elements, Rule,
    element::Census,
    fixture::LocalFuture,
    harness::{Guarded, Played, Stage},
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
pub struct Supplies<'a> {
    pub elements: Elements,
    pauses: Pauses,
    stage: &'a Stage,
    gate: Option<Arc<Gate>>,
    /// Sends the input into a channel.
    pub pump: Option<LocalFuture<()>>,
}

impl Supplies<'_> {
    pub fn feed(&mut self) -> Feed {
        let (feed, gate) = Feed::new(self.elements.clone(), self.pauses.clone(), &self.stage.scene);
        self.gate = Some(gate);
        feed
    }
}

pub type Make<S> = Box<dyn Fn(&mut Supplies<'_>) -> S + Send + Sync>;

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

pub struct Reading<'a> {
    stage: &'a Stage,
    reader: Guarded<Box<dyn Reader>>,
    task: Task,
    pump: Option<(Guarded<LocalFuture<()>>, Task)>,
    pub gate: Option<Arc<Gate>>,
    pub census: Census,
    pub taken: u64,
    /// How many elements it has, if that is known.
    due: Option<u64>,
    /// After so many, the kit has had enough of an endless stream.
    enough: Option<u64>,
    has_abandoned: bool,
}

impl<'a> Reading<'a> {
    pub fn open(stage: &'a Stage, subject: &Subject, length: u64, pauses: Pauses) -> Played<Self> {
        let Claims { outputs, max_len, is_endless, .. } = &subject.claims;
        let length = length.min(*max_len);
        let (elements, census) = Elements::new(length, &stage.scene);
        let mut supplies = Supplies { elements, pauses, stage, gate: None, pump: None };
        let reader = Guarded::new(stage.make(|| (subject.make)(&mut supplies))?);
        stage.scene.remark(format!("a stream of {length}"));
        let pump = supplies.pump.map(|pump| (Guarded::new(pump), Task::new(stage)));
        let due = outputs.as_ref().filter(|_| !is_endless).map(|outputs| outputs(length));
        let (task, gate, enough) = (Task::new(stage), supplies.gate, is_endless.then_some(length));
        Ok(Self {
            stage,
            reader,
            task,
            pump,
            gate,
            census,
            taken: 0,
            due,
            enough,
            has_abandoned: false,
        })
    }

    /// Reads one element. False at the end, or when the kit has had enough.
    pub fn next(&mut self, manner: Manner) -> Played<bool> {
        self.next_watched(manner, |_| Ok(()))
    }

    /// Like `next`, and calls `look` before each poll.
    pub fn next_watched(
        &mut self,
        mut manner: Manner,
        mut look: impl FnMut(&Self) -> Played,
    ) -> Played<bool> {
        if self.enough == Some(self.taken) {
            return Ok(false);
        }
        loop {
            self.run_pump()?;
            look(self)?;
            if let Poll::Ready(has_element) = self.poll()? {
                return Ok(has_element);
            }
            // Only once for each element, or a future that needs two polls would never finish.
            match std::mem::replace(&mut manner, Manner::Wait) {
                Manner::Wait => self.wait()?,
                Manner::Insist => self.stage.scene.say(INSISTING),
                Manner::Move => self.task.change_waker(self.stage),
                Manner::Abandon => self.abandon()?,
                Manner::AbandonWhenWoken => self.wait().and_then(|()| self.abandon())?,
            }
        }
    }

    /// Polls once, and checks what comes. `Ready(false)` is the end.
    pub fn poll(&mut self) -> Played<Poll<bool>> {
        let (stage, taken) = (self.stage, self.taken);
        let answer = self.task.poll(stage, "poll_next", |cx| self.reader.poll(taken, cx))?;
        let lost = |message: String| {
            Breach::new(Rule::ExactlyOnce, message)
                .chiefly_if(self.has_abandoned, Rule::CancelSafety)
        };
        let breach = match answer {
            Poll::Pending => {
                stage.scene.say("-> poll_next: Pending");
                return Ok(Poll::Pending);
            }
            Poll::Ready(Some(ref mismatch)) => {
                stage.scene.say("-> poll_next: Some");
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
                stage.scene.say("-> poll_next: None");
                let due = self.due.or(self.enough).filter(|&due| taken < due);
                due.map(|due| lost(format!("it ended after {taken} of {due} elements")))
            }
        };
        breach.into_iter().for_each(|breach| stage.scene.fail(breach));
        stage.scene.advance();
        stage.proceed().map(|()| answer.map(|item| item.is_some()))
    }

    pub fn hint(&self) -> Played<Option<(usize, Option<usize>)>> {
        self.stage.call("size_hint", || self.reader.hint())
    }

    pub fn is_terminated(&self) -> Played<bool> {
        self.stage.call("is_terminated", || self.reader.is_terminated() == Some(true))
    }

    /// Polls a stream that has ended. True if it says so again.
    pub fn stays_ended(&mut self) -> Played<bool> {
        let answer = self
            .task
            .poll(self.stage, "poll_next after None", |cx| self.reader.poll(self.taken, cx))?;
        Ok(matches!(answer, Poll::Ready(None)))
    }

    /// Drops the stream, and waits until all that it held is gone.
    pub fn drop_and_await_release(self) -> Played {
        let Self { stage, reader, pump, gate, census, .. } = self;
        let is_input_pending = gate.is_some_and(|gate| gate.has_waiter());
        stage.scene.say(if is_input_pending {
            "<- drop, while the input is Pending"
        } else {
            "<- drop"
        });
        stage.call("its drop", || drop(reader.into_inner()))?;
        drop(pump);
        await_release(stage, &census)
    }

    fn abandon(&mut self) -> Played {
        self.has_abandoned = true;
        self.stage.scene.say("<- the next() future is dropped");
        self.stage.call("the drop of its future", || self.reader.abandon())?;
        self.task.change_waker(self.stage);
        Ok(())
    }

    /// Lets the input go on whenever it is asked, until the stream wakes its task.
    fn wait(&mut self) -> Played {
        loop {
            if let Some(waker) = self.gate.as_ref().and_then(|gate| gate.open()) {
                self.stage.scene.say("<- the input is ready");
                self.stage.call("a wake-up", || waker.wake())?;
            }
            self.run_pump()?;
            self.task.wait(self.stage, "poll_next", || {
                self.gate.as_ref().is_some_and(|gate| gate.has_waiter())
                    || self.pump.as_ref().is_some_and(|(_, task)| task.is_woken())
            })?;
            if self.task.is_woken() {
                return Ok(());
            }
        }
    }

    fn run_pump(&mut self) -> Played {
        if let Some((pump, task)) = self.pump.as_mut().filter(|(_, task)| task.is_woken())
            && task.poll(self.stage, "a send", |cx| pump.as_mut().poll(cx))?.is_ready()
        {
            self.stage.scene.say("<- the sender is dropped");
            self.pump = None;
        }
        Ok(())
    }
}
