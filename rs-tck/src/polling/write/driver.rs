//! One subject as the kit writes to it, and its far end.

use std::{
    sync::Arc,
    task::{Context, Poll},
};

use super::{Call, Outputs, Subject, Writer, far_end::FarEnd};
use crate::{
    Elements,
    PollStep::{self, *},
    Rule,
    element::LeakCounter,
    harness::{Harness, ScriptResult},
    oracle::Breach,
    polling::{
        Gates,
        case::{Case, Pattern, setting},
        held::{Held, await_release},
        idle::expect_flat_memory,
        read::Output,
        task::{POLLED_AGAIN, Task},
    },
};

/// The size of a write where the case gives none.
pub const USUAL_SIZE: usize = 4_096;

pub struct WriteDriver<'a> {
    harness: &'a Harness,
    subject: &'a Subject,
    writer: Held<'a, Box<dyn Writer>>,
    task: Task,
    far_end: FarEnd<'a>,
    pub gates: Arc<Gates>,
    leaks: LeakCounter,
    on_pending: Pattern<PollStep>,
    /// How many more polls there may be before the drop.
    polls_left: u64,
    /// It has a reason to fail, other than a failure of the kit's.
    pub may_fail: bool,
    pub has_failed: bool,
}

impl<'a> WriteDriver<'a> {
    pub fn open(harness: &'a Harness, subject: &'a Subject, case: &Case) -> ScriptResult<Self> {
        let gates = Gates::new(harness, case);
        let (elements, leaks) =
            Elements::gated(u64::MAX, &harness.recorder, Arc::downgrade(&gates));
        let (writer, far_end) =
            harness.make(|| (subject.make)(Outputs { case, elements, gates: &gates }))?;
        Ok(Self {
            harness,
            subject,
            writer: Held::new(harness, writer),
            task: Task::new(harness),
            far_end: FarEnd::new(harness, far_end, &gates),
            gates,
            leaks,
            on_pending: case.on_pending(),
            polls_left: setting!(case, DropAfter).unwrap_or(u64::MAX),
            may_fail: false,
            has_failed: false,
        })
    }

    pub fn sent(&self) -> u64 {
        self.writer.sent()
    }

    /// What it has accepted, and not passed on to an inner sink of the kit's.
    pub fn held(&self) -> u64 {
        self.sent().saturating_sub(self.gates.pulled())
    }

    /// Polls until `call` is ready. False if it fails and has reason to, or if the case is over.
    pub fn drive(&mut self, call: Call, mut size: usize) -> ScriptResult<bool> {
        let mut must_wait = false;
        while self.polls_left > 0 {
            if let Poll::Ready(succeeded) = self.poll(call, size)? {
                return Ok(succeeded);
            }
            let step = if must_wait { Wait } else { self.on_pending.next() };
            must_wait = matches!(step, PollAgain | ChangeWaker | DropFuture);
            match step {
                PollAgain => self.harness.recorder.say(POLLED_AGAIN),
                ChangeWaker => self.task.change_waker(self.harness),
                DropFuture => {
                    self.harness.recorder.say("<- the call is given up, for a shorter one");
                    self.harness.recorder.implicate(Rule::CancelSafety);
                    size = size.div_ceil(3);
                }
                _ if self.polls_left > 0 => self.wait(call)?,
                _ => {}
            }
        }
        Ok(false)
    }

    /// Writes, with nothing reading, until it stays `Pending`. False if it holds more than `most`,
    /// or fails and has reason to.
    pub fn fill(&mut self, most: u64) -> ScriptResult<bool> {
        let (mut pauses, method) = (0, self.subject.words(Call::Write)[0]);
        while self.held() <= most {
            match self.poll(Call::Write, USUAL_SIZE)? {
                Poll::Ready(true) => pauses = 0,
                Poll::Ready(false) => break,
                Poll::Pending if self.task.has_woken_itself(self.harness, method)? => {}
                // It may only be busy, or it may look again on a timer for ever.
                Poll::Pending => {
                    self.harness.quiet()?;
                    pauses += 1;
                    if !self.task.is_woken() || pauses == 20 {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// Polls `call`, with nothing reading, for as long as it wakes itself.
    pub fn come_to_rest(&mut self, call: Call) -> ScriptResult {
        let method = self.subject.words(call)[0];
        while self.poll(call, 0)?.is_pending()
            && self.task.has_woken_itself(self.harness, method)?
        {}
        Ok(())
    }

    /// It must be full.
    pub fn expect_flat_memory(&mut self) -> ScriptResult {
        expect_flat_memory(self.harness, &self.task, self.subject.words(Call::Write)[0], |cx| {
            self.writer.poll(Call::Write, USUAL_SIZE, cx).is_pending()
        })
    }

    /// Waits for the wake-up that the last `Pending` of `call` has promised.
    pub fn wait(&mut self, call: Call) -> ScriptResult {
        loop {
            while self.far_end.is_woken() && !self.task.is_woken() {
                self.read()?;
            }
            let unwoken = self.task.unwoken(self.subject.words(call)[0]);
            self.gates.serve_until(
                self.harness,
                &self.task,
                || self.far_end.is_woken(),
                unwoken,
            )?;
            if self.task.is_woken() {
                // One that always wakes itself must get its room too.
                return self.read();
            }
        }
    }

    /// Reads, without touching the subject, until all that was sent has arrived after `call`.
    pub fn expect_all(&mut self, call: Call) -> ScriptResult {
        let (sent, method, unit) = (self.sent(), self.subject.words(call)[0], self.subject.unit());
        self.far_end.read_until(sent, |far_end| {
            let arrived = Some(far_end.delivered()).filter(|&arrived| arrived < sent)?;
            Some(format!("{arrived} of {sent} {unit} had arrived after {method} was ready"))
        })
    }

    /// Drops the subject, which has been closed, and reads to the end.
    pub fn expect_end(mut self) -> ScriptResult {
        if !self.has_failed {
            self.expect_all(Call::Close)?;
        }
        let sent = self.sent();
        self.harness.recorder.say("<- drop");
        drop(self.writer);
        self.far_end.read_until(sent, |far_end| {
            let goes_on = !far_end.has_ended && !self.has_failed;
            goes_on.then(|| "its far end goes on after its close and its drop".to_owned())
        })
    }

    pub fn leave_far_end(&mut self) {
        self.far_end.leave();
        self.may_fail = true;
    }

    pub fn drop_and_await_release(self) -> ScriptResult {
        self.harness.recorder.say("<- drop");
        drop((self.writer, self.far_end));
        await_release(self.harness, &self.leaks)
    }

    /// As `drive`, with the waker of a race. The far end is read with it too.
    pub fn poll_with(&mut self, call: Call, cx: &mut Context<'_>) -> Poll<ScriptResult> {
        let answer = self.writer.poll(call, 1, cx);
        self.far_end.read_with(self.writer.sent(), cx)?;
        answer.map(|result| self.judge(call, result).map(drop))
    }

    fn poll(&mut self, call: Call, size: usize) -> ScriptResult<Poll<bool>> {
        self.polls_left -= 1;
        let [method, pending, ready] = self.subject.words(call);
        let answer = self.task.poll(self.harness, method, |cx| self.writer.poll(call, size, cx))?;
        let Poll::Ready(result) = answer else {
            self.harness.recorder.say(pending);
            return Ok(Poll::Pending);
        };
        self.harness.recorder.say(if result.is_ok() { ready } else { "-> an error" });
        self.judge(call, result).map(Poll::Ready)
    }

    fn judge(&mut self, call: Call, result: Result<(), Output>) -> ScriptResult<bool> {
        let method = self.subject.words(call)[0];
        self.harness.recorder.advance();
        self.has_failed |= result.is_err();
        match result {
            Err(Output::Wrong(breach)) => self.harness.fail("its answer is wrong", breach),
            Err(Output::Failure(error)) if !self.may_fail && !self.gates.has_failed() => {
                let message = format!("{method} failed while its far end was reading");
                self.harness.fail(&error, Breach::new(Rule::ExactlyOnce, message))
            }
            result => Ok(result.is_ok()),
        }
    }

    fn read(&mut self) -> ScriptResult {
        self.far_end.read(self.writer.sent())
    }
}
