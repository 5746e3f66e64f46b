//! One collection, as the kit changes and polls it.

use std::{collections::BTreeSet, sync::Arc, task::Poll};

use super::{Change, Collection, Subject};
use crate::{
    Elements,
    PollStep::{self, *},
    Rule,
    element::LeakCounter,
    harness::{Harness, ScriptResult},
    oracle::Breach,
    polling::{
        Gates,
        case::Case,
        held::{Held, await_release},
        idle::expect_flat_memory,
        items::Item,
        task::{POLLED_AGAIN, Task},
    },
};

const METHOD: &str = "poll_next";

pub struct CollectionDriver<'a> {
    harness: &'a Harness,
    collection: Held<'a, Box<dyn Collection>>,
    task: Task,
    gates: Arc<Gates>,
    elements: Elements,
    leaks: LeakCounter,
    entries: BTreeSet<u64>,
    max_len: u64,
    /// The most inserts in one `Fill`.
    fill: u64,
    is_waiting: bool,
    ends_when_empty: bool,
    changes_wake: bool,
}

impl<'a> CollectionDriver<'a> {
    /// Unless the user has said, one that waits while it is empty must be woken by its changes. So
    /// must one whose first insert wakes.
    pub fn open(harness: &'a Harness, subject: &Subject, case: &Case) -> ScriptResult<Self> {
        let mut sample = Self::make(harness, subject, case)?;
        sample.poll_until_at_rest()?;
        let ends_when_empty = !sample.is_waiting;
        sample.insert()?;
        let changes_wake =
            subject.changes_wake.unwrap_or(!ends_when_empty || sample.task.is_woken());
        drop(sample);
        harness.end_round()?;
        Ok(Self { ends_when_empty, changes_wake, ..Self::make(harness, subject, case)? })
    }

    fn make(harness: &'a Harness, subject: &Subject, case: &Case) -> ScriptResult<Self> {
        let gates = Gates::new(harness, case);
        let (elements, leaks) =
            Elements::gated(u64::MAX, &harness.recorder, Arc::downgrade(&gates));
        Ok(Self {
            harness,
            collection: Held::new(harness, harness.make(&subject.make)?),
            task: Task::new(harness),
            gates,
            elements,
            leaks,
            entries: BTreeSet::new(),
            max_len: subject.max_len,
            fill: case.length,
            is_waiting: false,
            ends_when_empty: true,
            changes_wake: true,
        })
    }

    /// A step that is not possible at this point does nothing.
    pub fn step(&mut self, step: PollStep) -> ScriptResult {
        let entry =
            |at: usize| self.entries.iter().copied().nth(at.checked_rem(self.entries.len())?);
        match step {
            PollSend(_) => self.insert(),
            Fill(_) => (0..self.fill).try_for_each(|_| self.insert()),
            PollReceive(_) => self.poll().map(drop),
            ChangeWaker => {
                self.task.change_waker(self.harness);
                self.poll().map(drop)
            }
            Release => self.gates.release(self.harness),
            Remove(at) => entry(at).map_or(Ok(()), |entry| self.change(Change::Remove(entry))),
            Operate(at) => entry(at).map_or(Ok(()), |entry| self.change(Change::Update(entry))),
            Clear => self.change(Change::Clear),
            Settle => self.settle(),
            Rest => self.rest(),
            _ => Ok(()),
        }
    }

    /// Polls whenever it is woken, until every entry has come out and it has no more to say.
    pub fn settle(&mut self) -> ScriptResult {
        loop {
            self.poll_until_at_rest()?;
            if self.entries.is_empty() && !(self.is_waiting && self.ends_when_empty) {
                return Ok(());
            }
            self.gates.serve_until(
                self.harness,
                &self.task,
                || false,
                self.task.unwoken(METHOD),
            )?;
        }
    }

    /// Finds a lost wake-up that another entry's would make up for.
    fn rest(&mut self) -> ScriptResult {
        self.harness.quiet()?;
        if !self.is_waiting || self.task.is_woken() {
            return Ok(());
        }
        let unwoken = self.task.unwoken(METHOD)();
        self.harness.recorder.say(POLLED_AGAIN);
        self.poll()?;
        if self.is_waiting { Ok(()) } else { self.harness.fail("it could go on", unwoken) }
    }

    pub fn poll_until_at_rest(&mut self) -> ScriptResult {
        while !self.is_waiting || self.task.has_woken_itself(self.harness, METHOD)? {
            if self.poll()? {
                break;
            }
        }
        Ok(())
    }

    /// It must be at rest.
    pub fn expect_flat_memory(&mut self) -> ScriptResult {
        if !self.is_waiting {
            return self.harness.skip("it never waited");
        }
        expect_flat_memory(self.harness, &self.task, METHOD, |cx| {
            self.collection.poll(cx).is_pending()
        })
    }

    pub fn drop_and_await_release(self) -> ScriptResult {
        self.harness.recorder.say("<- drop");
        drop((self.collection, self.elements));
        await_release(self.harness, &self.leaks)
    }

    fn insert(&mut self) -> ScriptResult {
        let has_room = (self.entries.len() as u64) < self.max_len;
        let Some(element) = has_room.then(|| self.elements.next()).flatten() else { return Ok(()) };
        self.harness.recorder.remark(format!("{element:?} is inserted"));
        self.entries.insert(element.index());
        self.harness.call("the insert", || self.collection.insert(element))?;
        self.after_a_change()
    }

    fn change(&mut self, change: Change) -> ScriptResult {
        if !self.harness.call("the user's operation", || self.collection.change(change))? {
            return Ok(());
        }
        self.harness.recorder.remark(match change {
            Change::Remove(entry) => format!("Element({entry}) is removed"),
            Change::Update(entry) => format!("Element({entry}) is updated"),
            Change::Clear => "it is cleared".to_owned(),
        });
        match change {
            Change::Remove(entry) => _ = self.entries.remove(&entry),
            Change::Update(_) => {}
            Change::Clear => self.entries.clear(),
        }
        self.after_a_change()
    }

    fn after_a_change(&mut self) -> ScriptResult {
        self.is_waiting &= self.changes_wake;
        self.harness.recorder.advance();
        let (left, hint) =
            (self.entries.len(), self.harness.call("size_hint", || self.collection.hint())?);
        match hint.filter(|&(least, most)| left < least || most.is_some_and(|most| left > most)) {
            Some(hint) => {
                let message = format!("with {left} entries, `size_hint` was {hint:?}");
                self.harness.fail("size_hint", Breach::new(Rule::TrueSizeHint, message))
            }
            None => Ok(()),
        }
    }

    /// True if it has ended.
    fn poll(&mut self) -> ScriptResult<bool> {
        let answer = self.task.poll(self.harness, METHOD, |cx| self.collection.poll(cx))?;
        self.is_waiting = answer.is_pending();
        let fault = match &answer {
            Poll::Pending => {
                self.harness.recorder.say("-> poll_next: Pending");
                return Ok(false);
            }
            Poll::Ready(Some(Ok(Item::Element(index)))) if self.entries.remove(index) => None,
            Poll::Ready(Some(Ok(item))) => Some(format!("{item} came out, and is not in it")),
            Poll::Ready(Some(Err(error))) => Some(format!("it failed with {error}")),
            Poll::Ready(None) => {
                self.entries.first().map(|it| format!("it ended with Element({it}) in it"))
            }
        };
        let has_ended = matches!(answer, Poll::Ready(None));
        self.harness.recorder.say(if has_ended {
            "-> poll_next: None"
        } else {
            "-> poll_next: Some"
        });
        self.harness.recorder.advance();
        fault.map_or(Ok(has_ended), |it| {
            self.harness.fail("that is wrong", Breach::new(Rule::ExactlyOnce, it))
        })
    }
}
