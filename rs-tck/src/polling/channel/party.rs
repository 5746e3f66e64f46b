//! A sender or a receiver, with its task and the call that it is in.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    task::Poll,
};

use super::Sender;
use crate::{
    Element,
    fixture::LocalFuture,
    harness::{Harness, ScriptResult},
    polling::{
        held::Held,
        idle::expect_flat_memory,
        items::{Item, Items},
        task::Task,
    },
};

pub struct Sending<'a> {
    harness: &'a Harness,
    /// A send, with the index of its element, or its leaving.
    pub call: Option<(Held<'a, LocalFuture<()>>, Option<u64>)>,
    sender: Option<Held<'a, Box<dyn Sender>>>,
    pub task: Task,
    /// A send has panicked, as one that is unwrapped does when it is refused.
    pub was_refused: bool,
}

impl<'a> Sending<'a> {
    pub fn new(harness: &'a Harness, sender: Box<dyn Sender>) -> Self {
        let (sender, task) = (Some(Held::new(harness, sender)), Task::new(harness));
        Self { harness, call: None, sender, task, was_refused: false }
    }

    pub fn is_there(&self) -> bool {
        self.sender.is_some()
    }

    pub fn can_send(&self) -> bool {
        self.is_there() && self.call.is_none() && !self.was_refused
    }

    /// The element whose send is `Pending`.
    pub fn element(&self) -> Option<u64> {
        self.call.as_ref()?.1
    }

    pub fn start(&mut self, element: Element) {
        let index = Some(element.index());
        self.call =
            self.sender.as_ref().map(|it| (Held::new(self.harness, it.send(element)), index));
    }

    /// Its next poll drops it.
    pub fn leave(&mut self) {
        if let Some(sender) = self.sender.take() {
            self.call = Some((Held::new(self.harness, sender.into_inner().leave()), None));
        }
    }

    pub fn close(&self) -> ScriptResult {
        self.harness.call("the close", || self.sender.iter().for_each(|sender| sender.close()))
    }

    pub fn method(&self) -> &'static str {
        if self.element().is_some() { "a send" } else { "a sender's close or drop" }
    }

    /// Its send must be waiting. If it `restarts`, each poll is that of a new one.
    pub fn expect_flat_memory(&mut self, restarts: bool) -> ScriptResult {
        let (Some(sender), Some((call, _))) = (&self.sender, &mut self.call) else { return Ok(()) };
        expect_flat_memory(self.harness, &self.task, "a send", |cx| {
            if restarts {
                **call = sender.send(Element::new(0));
            }
            call.as_mut().poll(cx).is_pending()
        })
    }

    /// Whether its call is done.
    pub fn poll(&mut self, may_panic: bool) -> ScriptResult<bool> {
        let method = self.method();
        let Some((call, _)) = &mut self.call else { return Ok(false) };
        let answer = self.task.poll(self.harness, method, |cx| {
            match catch_unwind(AssertUnwindSafe(|| call.as_mut().poll(cx))) {
                Err(panic) if !may_panic => resume_unwind(panic),
                answer => answer.ok(),
            }
        })?;
        self.was_refused |= answer.is_none();
        Ok(self.call.take_if(|_| answer != Some(Poll::Pending)).is_some())
    }
}

pub struct Receiving<'a> {
    harness: &'a Harness,
    pub items: Option<Held<'a, Box<dyn Items>>>,
    pub task: Task,
    pub is_waiting: bool,
    pub has_ended: bool,
}

impl<'a> Receiving<'a> {
    pub const METHOD: &'static str = "a receive";

    pub fn new(harness: &'a Harness, items: Box<dyn Items>) -> Self {
        let (items, task) = (Some(Held::new(harness, items)), Task::new(harness));
        Self { harness, items, task, is_waiting: false, has_ended: false }
    }

    pub fn can_receive(&self) -> bool {
        self.items.is_some() && !self.has_ended
    }

    pub fn poll(&mut self) -> ScriptResult<Poll<Option<Result<Item, String>>>> {
        let Some(items) = &mut self.items else { return Ok(Poll::Pending) };
        let answer = self.task.poll(self.harness, Self::METHOD, |cx| items.poll(cx))?;
        self.is_waiting = answer.is_pending();
        self.has_ended = matches!(answer, Poll::Ready(None));
        Ok(answer)
    }

    /// It must be waiting. If it `restarts`, each poll is that of a new receive.
    pub fn expect_flat_memory(&mut self, restarts: bool) -> ScriptResult {
        let Some(items) = &mut self.items else { return Ok(()) };
        expect_flat_memory(self.harness, &self.task, Self::METHOD, |cx| {
            if restarts {
                items.abandon();
            }
            items.poll(cx).is_pending()
        })
    }

    pub fn abandon(&mut self) -> ScriptResult {
        self.is_waiting = false;
        self.harness
            .call("the drop of a receive", || self.items.as_mut().map(|it| it.abandon()))?;
        self.task.replace_waker();
        Ok(())
    }
}
