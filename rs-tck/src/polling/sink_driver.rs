//! One sink as the kit writes to it, and its far end.

use std::{
    sync::Arc,
    task::{Context, Poll},
};

use super::{
    OnPending, POLLED_AGAIN, await_release, pipe::PipeConfig, stream_driver::Reader, task::Task,
};
use crate::{
    Element, Elements, Rule,
    element::LeakCounter,
    harness::{Guarded, Harness, Recorder, ScriptResult},
    oracle::Breach,
};

/// A sink, without the types of its elements and errors.
pub trait Writer {
    fn poll(&mut self, call: SinkCall, cx: &mut Context<'_>) -> Poll<Result<(), String>>;
    fn send(&mut self, element: Element) -> Result<(), String>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum SinkCall {
    Ready,
    Flush,
    Close,
}

impl SinkCall {
    pub fn name(self) -> &'static str {
        self.words()[0]
    }

    /// Its name, and its lines in a trace.
    fn words(self) -> [&'static str; 3] {
        match self {
            Self::Ready => ["poll_ready", "-> poll_ready: Pending", ""],
            Self::Flush => ["poll_flush", "-> poll_flush: Pending", "-> poll_flush: Ready"],
            Self::Close => ["poll_close", "-> poll_close: Pending", "-> poll_close: Ready"],
        }
    }
}

/// Makes a sink, and its far end `R`.
pub type Make<R> = Box<dyn Fn(PipeConfig, &Arc<Recorder>) -> (Box<dyn Writer>, R) + Send + Sync>;

pub struct Subject {
    pub make: Make<Box<dyn Reader>>,
    pub is_adaptor: bool,
    pub max_read_ahead: u64,
}

pub struct SinkDriver<'a> {
    harness: &'a Harness,
    sink: Option<Guarded<Box<dyn Writer>>>,
    task: Task,
    /// It is read only while the sink waits, and when a check asks for what has been sent.
    far_end: Option<Guarded<Box<dyn Reader>>>,
    far_task: Task,
    elements: Elements,
    leaks: LeakCounter,
    on_pending: OnPending,
    pub may_fail: bool,
    pub sent: u64,
    /// How many times `fill` has given up on a sink that wakes itself at each poll.
    pub spins: u64,
    received: u64,
}

impl<'a> SinkDriver<'a> {
    pub fn open(
        harness: &'a Harness,
        subject: &Subject,
        on_pending: OnPending,
    ) -> ScriptResult<Self> {
        Self::through(PipeConfig::default(), harness, subject, on_pending)
    }

    /// An adaptor gets a pipe with this configuration.
    pub fn through(
        config: PipeConfig,
        harness: &'a Harness,
        subject: &Subject,
        on_pending: OnPending,
    ) -> ScriptResult<Self> {
        let may_fail = config.fails_at.is_some();
        let (sink, far_end) = harness.make(|| (subject.make)(config, &harness.recorder))?;
        let (sink, far_end) = (Some(Guarded::new(sink)), Some(Guarded::new(far_end)));
        let (elements, leaks) = Elements::new(u64::MAX, &harness.recorder);
        let (task, far_task) = (Task::new(harness), Task::new(harness));
        Ok(Self {
            harness,
            sink,
            task,
            far_end,
            far_task,
            elements,
            leaks,
            on_pending,
            may_fail,
            sent: 0,
            spins: 0,
            received: 0,
        })
    }

    /// Sends so many. False if the sink fails, and has reason to.
    pub fn send(&mut self, count: u64) -> ScriptResult<bool> {
        for _ in 0..count {
            if !self.drive(SinkCall::Ready)? || !self.start_send()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Polls until `call` is ready. False if it fails, and has reason to.
    pub fn drive(&mut self, call: SinkCall) -> ScriptResult<bool> {
        let mut on_pending = self.on_pending;
        loop {
            if let Poll::Ready(succeeded) = self.poll(call)? {
                return Ok(succeeded);
            }
            match std::mem::replace(&mut on_pending, OnPending::Wait) {
                OnPending::ChangeWaker => self.task.change_waker(self.harness),
                OnPending::PollAgain => self.harness.recorder.say(POLLED_AGAIN),
                _ => self.wait(call)?,
            }
        }
    }

    /// Sends, with nothing reading, until it stays `Pending`. False if it takes more than `most`,
    /// or fails and has reason to.
    pub fn fill(&mut self, most: u64) -> ScriptResult<bool> {
        let mut pendings = 0;
        while self.sent <= most {
            if let Poll::Ready(succeeded) = self.poll(SinkCall::Ready)? {
                if !succeeded || !self.start_send()? {
                    break;
                }
                pendings = 0;
                continue;
            }
            // It may only be busy, or it may wake itself for ever.
            let woke_itself = self.task.is_woken();
            self.harness.yield_until(
                || true,
                || Breach::new(Rule::PollsReturn, "a task of its blocks the runtime"),
            )?;
            if !self.task.is_woken() {
                self.harness.quiet()?;
            }
            pendings += 1;
            if !self.task.is_woken() || pendings == 100 {
                self.spins += u64::from(woke_itself);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Waits for the wake-up that the last `Pending` of `call` has promised.
    pub fn wait(&mut self, call: SinkCall) -> ScriptResult {
        loop {
            while self.far_task.is_woken() && !self.task.is_woken() && self.read()? {}
            let far_end_is_woken = || self.far_end.is_some() && self.far_task.is_woken();
            self.task.wait(self.harness, call.name(), far_end_is_woken)?;
            if self.task.is_woken() {
                // One that always wakes itself must get its room too.
                return self.read().map(drop);
            }
        }
    }

    /// Reads, without touching the sink, until all that was sent has arrived after `call`.
    pub fn expect_all(&mut self, call: SinkCall) -> ScriptResult {
        while self.received < self.sent {
            let message = format!(
                "{} of {} elements had arrived after {} was ready",
                self.received,
                self.sent,
                call.name()
            );
            self.read_or_wait(Breach::new(Rule::FlushDelivers, message))?;
        }
        Ok(())
    }

    /// Drops the sink, which has been closed, and reads to the end.
    pub fn expect_end(mut self) -> ScriptResult {
        self.expect_all(SinkCall::Close)?;
        self.drop_sink()?;
        while self.far_end.is_some() {
            self.read_or_wait(Breach::new(
                Rule::FlushDelivers,
                "its far end goes on after `poll_close` and its drop",
            ))?;
        }
        Ok(())
    }

    pub fn leave_far_end(&mut self) {
        self.harness.recorder.say("<- the far end is dropped");
        (self.far_end, self.may_fail) = (None, true);
    }

    pub fn drop_and_await_release(mut self) -> ScriptResult {
        self.drop_sink()?;
        let Self { harness, far_end, elements, leaks, .. } = self;
        drop((far_end, elements));
        await_release(harness, &leaks)
    }

    fn drop_sink(&mut self) -> ScriptResult {
        self.harness.recorder.say("<- drop");
        self.harness.call("its drop", || drop(self.sink.take().map(Guarded::into_inner)))
    }

    fn poll(&mut self, call: SinkCall) -> ScriptResult<Poll<bool>> {
        let ([name, pending, ready], sink) =
            (call.words(), self.sink.as_mut().expect("it is not polled after its drop"));
        let answer = self.task.poll(self.harness, name, |cx| sink.poll(call, cx))?;
        let Poll::Ready(result) = answer else {
            self.harness.recorder.say(pending);
            return Ok(Poll::Pending);
        };
        if !ready.is_empty() {
            self.harness.recorder.say(ready);
        }
        self.judge(name, result).map(Poll::Ready)
    }

    fn start_send(&mut self) -> ScriptResult<bool> {
        let (element, sink) = (
            self.elements.get(self.sent),
            self.sink.as_mut().expect("it is not used after its drop"),
        );
        self.sent += 1;
        self.harness.recorder.say("<- start_send");
        let result = self.harness.call("start_send", || sink.send(element))?;
        self.judge("start_send", result)
    }

    fn judge(&self, method: &str, result: Result<(), String>) -> ScriptResult<bool> {
        self.harness.recorder.advance();
        match result {
            Err(error) if !self.may_fail => {
                let breach = Breach::new(
                    Rule::ExactlyOnce,
                    format!("{method} failed while its far end was reading"),
                );
                self.harness.fail(&error, breach)
            }
            result => Ok(result.is_ok()),
        }
    }

    fn read_or_wait(&mut self, on_timeout: Breach) -> ScriptResult {
        if self.read()? {
            return Ok(());
        }
        self.harness.yield_until(
            || self.far_end.is_none() || self.far_task.is_woken(),
            move || on_timeout.clone(),
        )
    }

    /// Polls the far end once. True if it had an element.
    fn read(&mut self) -> ScriptResult<bool> {
        let (Some(far_end), received, sent) = (&mut self.far_end, self.received, self.sent) else {
            return Ok(false);
        };
        let breach = match self
            .far_task
            .poll(self.harness, "the far end's poll_next", |cx| far_end.poll(received, cx))?
        {
            Poll::Pending => return Ok(false),
            Poll::Ready(None) if received == sent => {
                self.far_end = None;
                return Ok(false);
            }
            Poll::Ready(None) => Breach::new(
                Rule::FlushDelivers,
                format!("its far end ended after {received} of {sent} elements"),
            )
            .also(Rule::ExactlyOnce),
            Poll::Ready(Some(_)) if received == sent => Breach::new(
                Rule::ExactlyOnce,
                format!("more than the {sent} elements that were sent arrived"),
            ),
            Poll::Ready(Some(Some(mismatch))) => Breach::new(Rule::ExactlyOnce, mismatch),
            Poll::Ready(Some(None)) => {
                self.received += 1;
                self.far_task.wake();
                self.harness.recorder.say("<- the far end takes an element");
                self.harness.recorder.advance();
                return Ok(true);
            }
        };
        self.harness.fail("the far end is read", breach)
    }
}
