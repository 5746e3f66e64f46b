//! One channel, as the kit takes the part of all its users.

use std::{mem, task::Poll};

use super::{
    Claims, Subject,
    ledger::{Fate, Ledger},
    party::{Receiving, Sending},
};
use crate::{
    Elements,
    PollStep::{self, *},
    Rule,
    element::LeakCounter,
    harness::{Harness, ScriptResult},
    oracle::Breach,
    polling::held::await_release,
};

pub struct ChannelDriver<'a> {
    pub harness: &'a Harness,
    pub claims: &'a Claims,
    pub senders: Vec<Sending<'a>>,
    pub receivers: Vec<Receiving<'a>>,
    pub ledger: Ledger,
    elements: Elements,
    pub leaks: LeakCounter,
    /// The most sends in one `Fill`.
    fill: u64,
    pub is_closed: bool,
    /// The next poll is another task's.
    changes_waker: bool,
    pub has_abandoned: bool,
}

impl<'a> ChannelDriver<'a> {
    pub fn open(harness: &'a Harness, subject: &'a Subject, fill: u64) -> ScriptResult<Self> {
        let claims = &subject.claims;
        let (senders, receivers) =
            harness.make(|| (subject.make)(claims.senders, claims.receivers))?;
        let (elements, leaks) = Elements::new(u64::MAX, &harness.recorder);
        Ok(Self {
            harness,
            claims,
            senders: senders.into_iter().map(|it| Sending::new(harness, it.here())).collect(),
            receivers: receivers.into_iter().map(|it| Receiving::new(harness, it)).collect(),
            ledger: Ledger::new(claims),
            elements,
            leaks,
            fill,
            is_closed: false,
            changes_waker: false,
            has_abandoned: false,
        })
    }

    /// A step that is not possible at this point does nothing.
    pub fn step(&mut self, step: PollStep) -> ScriptResult {
        let (senders, receivers) = (self.senders.len(), self.receivers.len());
        match step {
            PollSend(sender) => self.send(sender % senders).map(drop)?,
            Fill(sender) => self.fill(sender % senders).map(drop)?,
            PollReceive(receiver) => self.receive(receiver % receivers).map(drop)?,
            DropSend(sender) | DropSender(sender)
                if !self.claims.is_atomic && self.senders[sender % senders].element().is_some() => {
            }
            DropSend(sender) if !self.claims.is_signal => self.abandon_send(sender % senders),
            DropReceive(receiver) => self.abandon_receive(receiver % receivers)?,
            DropSender(sender) if !self.claims.is_signal => self.drop_sender(sender % senders)?,
            DropReceiver(receiver) => self.drop_receiver(receiver % receivers)?,
            Close if self.claims.can_close => self.close()?,
            ChangeWaker => self.changes_waker = true,
            Settle => self.settle()?,
            Rest => self.rest()?,
            _ => {}
        }
        self.harness.proceed()
    }

    /// Lets all that is due happen, ends the channel, and waits until all that it held is gone.
    pub fn finish(mut self) -> ScriptResult {
        self.settle()?;
        (0..self.senders.len()).try_for_each(|sender| self.step(DropSender(sender)))?;
        self.settle()?;
        self.harness.recorder.say("<- every end is dropped");
        drop((self.senders, self.receivers, self.elements));
        await_release(self.harness, &self.leaks)
    }

    pub fn sent(&self) -> u64 {
        self.ledger.started()
    }

    /// Sends until a send waits. False if none does.
    pub fn fill(&mut self, sender: usize) -> ScriptResult<bool> {
        for _ in 0..self.fill {
            if !self.send(sender)? {
                break;
            }
        }
        Ok(self.senders[sender].element().is_some())
    }

    /// Polls the sender's call, which is a new send if it has none. True if that is done.
    pub fn send(&mut self, sender: usize) -> ScriptResult<bool> {
        let may_panic = self.claims.is_lenient && !self.has_receivers();
        let has_room = self.ledger.started() < self.claims.max_len
            && (!self.claims.is_signal || self.ledger.has_all_arrived());
        let party = &mut self.senders[sender];
        if party.can_send() && has_room && !self.is_closed {
            party.start(self.elements.get(self.ledger.start(sender)));
        }
        if party.call.is_some() && mem::take(&mut self.changes_waker) {
            party.task.change_waker(self.harness);
        }
        let (element, is_done) = (party.element(), party.poll(may_panic)?);
        if let Some(element) = element {
            let answer = if is_done { "done" } else { "Pending" };
            self.note(format!("sender {sender}, Element({element}): {answer}"));
        }
        if is_done {
            element.inspect(|&element| self.ledger.decide(element, Fate::Sent));
            self.harness.recorder.advance();
        }
        Ok(is_done)
    }

    /// Polls the receiver once. True if it had an element or the end.
    pub fn receive(&mut self, receiver: usize) -> ScriptResult<bool> {
        let party = &mut self.receivers[receiver];
        if !party.can_receive() {
            return Ok(false);
        }
        if mem::take(&mut self.changes_waker) {
            party.task.change_waker(self.harness);
        }
        let answer = party.poll()?;
        party.has_ended |= self.claims.is_signal && self.claims.max_len == 1 && answer.is_ready();
        let (what, outcome) = match answer {
            Poll::Pending => {
                self.note(format!("receiver {receiver}: Pending"));
                return Ok(false);
            }
            Poll::Ready(Some(Ok(item))) => (item.to_string(), self.ledger.arrive(receiver, &item)),
            Poll::Ready(Some(Err(error))) => (error, Err("a receive failed".to_owned())),
            Poll::Ready(None) => ("the end".to_owned(), self.may_end(receiver)),
        };
        self.note(format!("receiver {receiver}: {what}"));
        self.harness.recorder.advance();
        outcome.map(|()| true).or_else(|message| self.lose(message))
    }

    fn may_end(&self, receiver: usize) -> Result<(), String> {
        // A one-shot ends after its element.
        let is_spent = self.ledger.started() >= self.claims.max_len;
        if !self.is_closed && !is_spent && self.senders.iter().any(Sending::is_there) {
            return Err("it ended, though a sender is still there".to_owned());
        }
        // The element may have been handed to another receiver.
        let others_wait =
            !self.claims.is_broadcast && self.receivers.iter().any(|it| it.is_waiting);
        match self.ledger.owed_to(receiver).filter(|_| !others_wait) {
            Some(element) => Err(format!("it ended without Element({element}), which was sent")),
            None => Ok(()),
        }
    }

    pub fn lose<T>(&self, message: String) -> ScriptResult<T> {
        let breach = Breach::new(Rule::ExactlyOnce, message);
        self.harness
            .fail("that is wrong", breach.chiefly_if(self.has_abandoned, Rule::CancelSafety))
    }

    pub fn has_receivers(&self) -> bool {
        self.receivers.iter().any(|receiver| receiver.items.is_some())
    }

    fn abandon_send(&mut self, sender: usize) {
        let Some(element) = self.senders[sender].element() else { return };
        self.note(format!("sender {sender} drops its send"));
        self.harness.recorder.implicate(Rule::CancelSafety);
        self.ledger.decide(element, Fate::Abandoned);
        self.senders[sender].call = None;
        self.senders[sender].task.replace_waker();
    }

    fn abandon_receive(&mut self, receiver: usize) -> ScriptResult {
        if !self.receivers[receiver].is_waiting {
            return Ok(());
        }
        self.note(format!("receiver {receiver} drops its receive"));
        self.has_abandoned = true;
        self.ledger.may_reorder |= self.receivers.len() > 1 && !self.claims.is_broadcast;
        self.receivers[receiver].abandon()
    }

    fn drop_sender(&mut self, sender: usize) -> ScriptResult {
        if self.senders[sender].is_there() {
            self.abandon_send(sender);
            self.note(format!("sender {sender} leaves"));
            self.senders[sender].leave();
            self.send(sender)?;
        }
        Ok(())
    }

    fn drop_receiver(&mut self, receiver: usize) -> ScriptResult {
        self.abandon_receive(receiver)?;
        self.note(format!("receiver {receiver} is dropped"));
        self.receivers[receiver].items = None;
        Ok(())
    }

    fn close(&mut self) -> ScriptResult {
        let Some(sender) = self.senders.iter().position(Sending::is_there) else { return Ok(()) };
        self.abandon_send(sender);
        // A send that waits may be refused, or may still deliver.
        for element in self.senders.iter().filter_map(Sending::element) {
            self.ledger.decide(element, Fate::Abandoned);
        }
        self.note(format!("sender {sender} closes the channel"));
        self.is_closed = true;
        self.senders[sender].close()
    }

    fn note(&self, event: String) {
        self.harness.recorder.remark(event);
    }
}
