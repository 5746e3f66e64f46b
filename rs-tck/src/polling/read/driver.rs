//! One subject, as the kit reads it.

use std::{
    sync::Arc,
    task::{Context, Poll},
};

use super::{Claims, Inputs, Output, Reader, Shape, Subject};
use crate::{
    Elements,
    PollStep::{self, *},
    Rule,
    element::LeakCounter,
    fixture::LocalFuture,
    harness::{Harness, ScriptResult},
    oracle::Breach,
    polling::{
        Gates,
        case::{Case, Pattern, setting},
        held::{Held, await_release},
        idle::expect_flat_memory,
        task::{POLLED_AGAIN, Task},
    },
};

/// Some subjects repeat an error for ever, so the kit reads only so much after one.
const AFTER_A_FAILURE: u32 = 8;

pub struct ReadDriver<'a> {
    harness: &'a Harness,
    claims: &'a Claims,
    reader: Held<'a, Box<dyn Reader>>,
    task: Task,
    sending: Option<(Held<'a, LocalFuture<()>>, Task)>,
    pub gates: Arc<Gates>,
    pub leaks: LeakCounter,
    length: u64,
    on_pending: Pattern<PollStep>,
    operates: bool,
    /// The polls in a row that were `Pending`.
    pendings: u32,
    /// How many more polls there may be before the drop.
    polls_left: u64,
    /// How many outputs have come since it reported a failure, that one included.
    since_failure: u32,
    has_abandoned: bool,
    has_ended: bool,
}

impl<'a> ReadDriver<'a> {
    pub fn open(harness: &'a Harness, subject: &'a Subject, case: &Case) -> ScriptResult<Self> {
        let (claims, gates) = (&subject.claims, Gates::new(harness, case));
        let length = claims.length_in(case);
        let (elements, leaks) = Elements::gated(length, &harness.recorder, Arc::downgrade(&gates));
        let mut inputs = Inputs { case, claims, elements, gates: &gates, sending: None };
        let reader = Held::new(harness, harness.make(|| (subject.make)(&mut inputs))?);
        harness.recorder.remark(match claims.inputs_in(case) {
            1 => format!("{}: {length}", claims.shape.unit()),
            inputs => format!("elements: {length}, inputs: {inputs}"),
        });
        let sending = inputs.sending.take().map(|it| (Held::new(harness, it), Task::new(harness)));
        drop(inputs);
        Ok(Self {
            harness,
            claims,
            reader,
            task: Task::new(harness),
            sending,
            gates,
            leaks,
            length,
            on_pending: case.on_pending(),
            operates: case.has(Operate(0)),
            pendings: 0,
            polls_left: setting!(case, DropAfter).unwrap_or(u64::MAX),
            since_failure: 0,
            has_abandoned: false,
            has_ended: false,
        })
    }

    pub fn taken(&self) -> u64 {
        self.reader.taken()
    }

    fn method(&self) -> &'static str {
        self.claims.shape.words()[0]
    }

    /// Whether there is no reason to poll it again.
    pub fn has_enough(&self) -> bool {
        let goes_on_after_failure = matches!(self.claims.shape, Shape::Stream | Shape::Bytes);
        self.has_ended
            || self.since_failure > if goes_on_after_failure { AFTER_A_FAILURE } else { 0 }
            || self.claims.is_endless && self.taken() >= self.length
    }

    pub fn read_to_end(&mut self) -> ScriptResult {
        while self.next()? {}
        Ok(())
    }

    /// Reads one output. False if there is none, or if the case is over.
    pub fn next(&mut self) -> ScriptResult<bool> {
        self.next_watched(|_| Ok(()))
    }

    /// Like `next`, and calls `look` before each poll.
    pub fn next_watched(
        &mut self,
        mut look: impl FnMut(&Self) -> ScriptResult,
    ) -> ScriptResult<bool> {
        let (mut must_wait, mut has_dropped) = (false, false);
        while !self.has_enough() && self.polls_left > 0 {
            self.poll_sender()?;
            look(self)?;
            if self.poll()?.is_ready() {
                return Ok(!self.has_ended);
            }
            if self.polls_left == 0 || self.gates.goes_silent && self.has_what_is_due() {
                break;
            }
            let step = if must_wait { Wait } else { self.on_pending.next() };
            must_wait = matches!(step, PollAgain | ChangeWaker | DropFuture);
            match step {
                PollAgain => self.harness.recorder.say(POLLED_AGAIN),
                ChangeWaker => self.task.change_waker(self.harness),
                // Only once for each output, or a future that needs two polls would never finish.
                DropFuture if !has_dropped => self.abandon()?,
                DropFutureWhenWoken if !has_dropped => self.wait().and_then(|()| self.abandon())?,
                _ => self.wait()?,
            }
            has_dropped |= matches!(step, DropFuture | DropFutureWhenWoken);
        }
        Ok(false)
    }

    /// Whatever it adds to its input may be a tail, which is due only at the end.
    fn has_what_is_due(&self) -> bool {
        self.reader.delivered() >= self.reader.due().unwrap_or(1).min(self.length)
    }

    /// Polls once, and checks what comes.
    fn poll(&mut self) -> ScriptResult<Poll<()>> {
        self.polls_left -= 1;
        let output = self.task.poll(self.harness, self.method(), |cx| self.reader.poll(cx))?;
        self.harness.recorder.say(match output {
            Poll::Pending => self.claims.shape.words()[1],
            Poll::Ready(Output::Some | Output::Wrong(_)) => self.claims.shape.words()[2],
            Poll::Ready(Output::End) => self.claims.shape.words()[3],
            Poll::Ready(Output::Failure(_)) => "-> an error",
        });
        let answer = output.map(|output| self.judge(output));
        self.pendings = if answer.is_pending() { self.pendings + 1 } else { 0 };
        // An operation may wake the task, or put a timer off, so it is not repeated for ever.
        if self.operates && !self.has_ended && self.pendings < 3 {
            self.harness.recorder.say("<- the user's operation");
            self.harness.call("the user's operation", || self.reader.operate())?;
        }
        self.harness.proceed().map(|()| answer)
    }

    /// As `poll`, with the waker of a race.
    pub fn poll_with(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        self.reader.poll(cx).map(|output| self.judge(output))
    }

    fn judge(&mut self, output: Output) {
        let is_failure = matches!(output, Output::Failure(_));
        self.since_failure += u32::from(is_failure || self.since_failure > 0);
        self.has_ended = matches!(output, Output::End);
        let breach = if self.gates.has_failed() {
            let is_swallowed =
                self.has_ended && self.since_failure == 0 && !self.claims.may_recover;
            is_swallowed.then(|| {
                Breach::new(Rule::PassesFailure, "it ended well, though an input or a call failed")
                    .or_help("if it is meant to, see `may_recover`")
            })
        } else {
            self.fault_in(output).map(|it| it.chiefly_if(self.has_abandoned, Rule::CancelSafety))
        };
        breach.into_iter().for_each(|breach| self.harness.recorder.fail(breach));
        self.harness.recorder.advance();
    }

    fn fault_in(&self, output: Output) -> Option<Breach> {
        let message = match output {
            Output::Some => return None,
            Output::Wrong(breach) => return Some(breach),
            Output::Failure(error) => format!("it failed with {error}, though no input did"),
            Output::End => {
                let due = self.reader.due().or(self.claims.is_endless.then_some(self.length))?;
                let delivered = Some(self.reader.delivered()).filter(|&count| count < due)?;
                format!("it ended after {delivered} of {due} {}", self.claims.shape.unit())
            }
        };
        Some(Breach::new(Rule::ExactlyOnce, message))
    }

    pub fn hint(&self) -> ScriptResult<Option<(usize, Option<usize>)>> {
        self.harness.call("size_hint", || self.reader.hint())
    }

    pub fn is_terminated(&self) -> ScriptResult<bool> {
        self.harness.call("is_terminated", || self.reader.is_terminated())
    }

    /// Polls a subject that has ended. True if it says so again.
    pub fn stays_ended(&mut self) -> ScriptResult<bool> {
        self.harness.recorder.say("<- polled after its end");
        loop {
            match self.task.poll(self.harness, "a poll after the end", |cx| self.reader.poll(cx))? {
                Poll::Pending if self.claims.shape == Shape::Bytes => self.wait()?,
                output => return Ok(matches!(output, Poll::Ready(Output::End))),
            }
        }
    }

    /// Polls, with no input made ready, until it waits. False if it does not.
    pub fn come_to_rest(&mut self) -> ScriptResult<bool> {
        let (mut outputs, method) = (0, self.method());
        self.polls_left = u64::MAX;
        self.harness.recorder.say("<- the inputs stay Pending");
        while !self.has_enough() && outputs < 2_000 {
            self.poll_sender()?;
            if self.poll()?.is_ready() {
                outputs += 1;
            } else if !self.task.has_woken_itself(self.harness, method)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// It must be at rest. If it `restarts`, each poll is that of a new future, as in a `select!` loop.
    pub fn expect_flat_memory(&mut self, restarts: bool) -> ScriptResult {
        expect_flat_memory(self.harness, &self.task, self.method(), |cx| {
            if restarts {
                self.reader.abandon();
            }
            self.reader.poll(cx).is_pending()
        })
    }

    /// Drops the subject, and waits until all that it held is gone.
    pub fn drop_and_await_release(self) -> ScriptResult {
        let Self { harness, reader, sending, gates, leaks, .. } = self;
        harness.recorder.say(match gates.has_waiter() {
            true => "<- drop, while an input is Pending",
            false => "<- drop",
        });
        drop((reader, sending));
        await_release(harness, &leaks)
    }

    fn abandon(&mut self) -> ScriptResult {
        self.has_abandoned |= self.claims.shape != Shape::Future;
        self.harness.recorder.say("<- the future of the call is dropped");
        self.harness.call("the drop of its future", || self.reader.abandon())?;
        self.task.change_waker(self.harness);
        Ok(())
    }

    /// Lets the inputs go on whenever they are asked, until the subject wakes its task.
    fn wait(&mut self) -> ScriptResult {
        loop {
            let (unwoken, is_silent) = (self.task.unwoken(self.method()), self.gates.goes_silent);
            let help = match self.claims.shape.has_bytes() {
                true => "if it is meant to, see `may_hold_output`",
                false => "if it is meant to, do not claim `emits_while_silent`",
            };
            let on_timeout = move || match unwoken() {
                breach if is_silent && breach.rule() == Rule::WakeUp => Breach::new(
                    Rule::OutputWhenDue,
                    "its input is silent, and it holds back output that is due",
                )
                .or_help(help),
                breach => breach,
            };
            let sender_is_woken = || self.sending.as_ref().is_some_and(|it| it.1.is_woken());
            self.gates.serve_until(self.harness, &self.task, sender_is_woken, on_timeout)?;
            self.poll_sender()?;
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
