//! Decides when each of the kit's inputs is ready, and which call fails.

use std::{
    collections::BTreeMap,
    io, mem,
    sync::{Arc, Mutex, Weak},
    task::{Context, Poll, Waker},
};

use crate::{
    PollStep::{self, *},
    Rule,
    harness::{Harness, Recorder, ScriptResult, hook_point, lock},
    oracle::Breach,
    polling::{
        case::{Case, Pattern, setting},
        task::Task,
    },
};

/// The kit's side of all the inputs of one subject.
pub struct Gates {
    recorder: Weak<Recorder>,
    fails_at: Option<u64>,
    pub goes_silent: bool,
    state: Mutex<State>,
}

struct State {
    answers: Pattern<PollStep>,
    choices: Pattern<usize>,
    /// The inputs that are `Pending`, by the order in which they began to be.
    waiting: BTreeMap<u64, Waker>,
    tickets: u64,
    /// The other side of a race, which makes the inputs ready.
    opener: Option<Waker>,
    /// How many elements or bytes the inputs have given, or an inner sink has taken.
    pulled: u64,
    /// How many polls and calls could have failed.
    attempts: u64,
}

impl Gates {
    pub fn new(harness: &Harness, case: &Case) -> Arc<Self> {
        let (waiting, tickets, opener, pulled, attempts) = Default::default();
        let (answers, choices) = (case.answers(), case.choices());
        let state = State { answers, choices, waiting, tickets, opener, pulled, attempts };
        Arc::new(Self {
            recorder: Arc::downgrade(&harness.recorder),
            fails_at: setting!(case, FailAt),
            goes_silent: case.has(Silence),
            state: Mutex::new(state),
        })
    }

    pub fn pulled(&self) -> u64 {
        lock(&self.state).pulled
    }

    pub fn count_pulled(&self, count: u64) {
        lock(&self.state).pulled += count;
    }

    pub fn attempts(&self) -> u64 {
        lock(&self.state).attempts
    }

    pub fn has_failed(&self) -> bool {
        self.fails_at.is_some_and(|at| self.attempts() > at)
    }

    /// Fails once at most. A later failure would hide that the first was swallowed.
    pub fn attempt(&self) -> io::Result<()> {
        let mut state = lock(&self.state);
        state.attempts += 1;
        if self.fails_at != Some(state.attempts - 1) {
            return Ok(());
        }
        drop(state);
        self.recorder.upgrade().inspect(|recorder| recorder.say("<- the kit's input fails"));
        Err(io::Error::other("the kit has made this fail"))
    }

    pub fn has_been_pending(&self) -> bool {
        lock(&self.state).tickets > 0
    }

    pub fn has_waiter(&self) -> bool {
        !lock(&self.state).waiting.is_empty()
    }

    /// Makes one of the inputs that are `Pending` ready, and returns the waker to wake.
    fn open(&self) -> Option<Waker> {
        let mut state = lock(&self.state);
        let choice = state.choices.next().checked_rem(state.waiting.len())?;
        let ticket = *state.waiting.keys().nth(choice)?;
        state.waiting.remove(&ticket)
    }

    /// As `open`, for the other side of a race.
    pub fn poll_open(&self, cx: &Context<'_>) -> Poll<Waker> {
        let opener = cx.waker().clone();
        let _earlier = lock(&self.state).opener.replace(opener);
        self.open().map_or(Poll::Pending, Poll::Ready)
    }

    /// Makes one input ready, if any is `Pending`.
    pub fn release(&self, harness: &Harness) -> ScriptResult {
        let Some(waker) = self.open() else { return Ok(()) };
        harness.recorder.say("<- an input is ready");
        harness.call("a wake-up", || waker.wake())
    }

    /// Lets the inputs go on whenever they are asked, until `task` is woken or `other` is true.
    pub fn serve_until(
        &self,
        harness: &Harness,
        task: &Task,
        other: impl Fn() -> bool,
        on_timeout: impl Fn() -> Breach + Send + Sync + 'static,
    ) -> ScriptResult {
        let on_timeout = Arc::new(on_timeout);
        loop {
            self.release(harness)?;
            let (is_due, on_timeout) = (|| task.is_woken() || other(), on_timeout.clone());
            harness.yield_until(|| is_due() || self.has_waiter(), move || on_timeout())?;
            if is_due() {
                return Ok(());
            }
        }
    }

    pub fn fail(&self, remark: &str, rule: Rule, message: &str) {
        let breach = Breach::new(rule, message);
        self.recorder.upgrade().inspect(|recorder| recorder.fail_at(remark, breach));
    }
}

/// One input's side of [`Gates`].
pub struct Gate {
    pub gates: Arc<Gates>,
    /// It has been `Pending` for its next answer. It stays so while this is among the waiting.
    ticket: Option<u64>,
    /// The waker of an input that has gone silent, which a real one would keep too.
    silent: Option<Waker>,
}

impl Gate {
    pub fn new(gates: &Arc<Gates>) -> Self {
        Self { gates: gates.clone(), ticket: None, silent: None }
    }

    /// Whether the input may give its next answer.
    pub fn poll_pass(&mut self, cx: &Context<'_>) -> Poll<()> {
        let Some(recorder) = self.gates.recorder.upgrade() else { return Poll::Ready(()) };
        recorder.threads.register();
        hook_point();
        let (waker, mut state) = (cx.waker().clone(), lock(&self.gates.state));
        let answer = match self.ticket.map(|ticket| state.waiting.get_mut(&ticket)) {
            Some(Some(registered)) => {
                let _earlier = mem::replace(registered, waker);
                drop(state);
                return Poll::Pending;
            }
            Some(None) => InputReady,
            None => state.answers.next(),
        };
        let is_pending = matches!(answer, InputPending | InputYields);
        state.tickets += u64::from(is_pending);
        self.ticket = is_pending.then_some(state.tickets);
        if let Some(ticket) = self.ticket.filter(|_| answer == InputPending) {
            state.waiting.insert(ticket, waker);
            let opener = state.opener.take();
            drop(state);
            recorder.notify();
            opener.into_iter().for_each(Waker::wake);
            hook_point();
            return Poll::Pending;
        }
        drop(state);
        if answer != InputReady {
            recorder.say("<- an input wakes its task during its poll");
            waker.wake();
        }
        if answer == InputWakes {
            self.gates.open().into_iter().for_each(Waker::wake);
        }
        recorder.advance();
        if self.ticket.is_some() { Poll::Pending } else { Poll::Ready(()) }
    }

    /// As `poll_pass`, for the end of an input.
    pub fn poll_end(&mut self, cx: &Context<'_>) -> Poll<()> {
        if self.gates.goes_silent {
            self.silent = Some(cx.waker().clone());
            return Poll::Pending;
        }
        self.poll_pass(cx)
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        // The waker may own the subject's elements.
        let _waker = self.ticket.and_then(|ticket| lock(&self.gates.state).waiting.remove(&ticket));
    }
}
