//! Lets a channel's users go on until nothing more is due.
//!
//! Only a user that has been woken is polled again. A receiver starts a receive only if no other is
//! waiting, so that it cannot make up for a wake-up that another has missed.

use super::{
    driver::ChannelDriver,
    party::{Receiving, Sending},
};
use crate::{Rule, harness::ScriptResult, oracle::Breach};

impl ChannelDriver<'_> {
    pub fn settle(&mut self) -> ScriptResult {
        loop {
            let polled = self.poll_woken()?;
            let listener = (0..self.receivers.len()).find(|&receiver| self.must_listen(receiver));
            match (self.what_is_due(), listener, polled) {
                (_, _, Some(true)) => {}
                (Some(_), Some(receiver), _) => self.receive(receiver).map(drop)?,
                (_, _, Some(false)) => {}
                (Some(due), None, None) => self.wait(due)?,
                (None, _, None) => return Ok(()),
            }
        }
    }

    /// Finds a lost wake-up that the next receive would make up for.
    pub fn rest(&mut self) -> ScriptResult {
        while self.poll_woken()?.is_some()
            || self.harness.quiet().and_then(|()| self.poll_woken())?.is_some()
        {}
        self.harness.recorder.remark("polled, with no wake-up");
        if self.poll_waiting(false)? != Some(true) {
            return Ok(());
        }
        let message = "a send or a receive could go on, and had not been woken";
        self.harness.fail("it gets on", Breach::new(Rule::WakeUp, message))
    }

    fn poll_woken(&mut self) -> ScriptResult<Option<bool>> {
        let outcome = self.poll_waiting(true)?;
        // A user that wakes itself must not starve the runtime's tasks.
        if outcome == Some(false) {
            self.harness.yield_now()?;
        }
        Ok(outcome)
    }

    fn what_is_due(&self) -> Option<String> {
        if let Some(element) = self.owed() {
            return Some(format!("Element({element}) has been sent"));
        }
        if self.senders.iter().any(|sender| sender.call.is_some()) {
            return Some(match self.has_receivers() {
                true => "a sender waits, while a receiver takes all that there is".to_owned(),
                false => "a sender waits, and every receiver has gone".to_owned(),
            });
        }
        let goes_on = self.receivers.iter().any(Receiving::can_receive);
        (self.must_end() && goes_on).then(|| "every sender has gone or closed".to_owned())
    }

    fn owed(&self) -> Option<u64> {
        let mut receivers = self.receivers.iter().enumerate().filter(|(_, it)| it.items.is_some());
        receivers.find_map(|(receiver, _)| self.ledger.owed_to(receiver))
    }

    fn must_end(&self) -> bool {
        self.is_closed || !self.senders.iter().any(|it| it.is_there() || it.call.is_some())
    }

    fn must_listen(&self, receiver: usize) -> bool {
        let party = &self.receivers[receiver];
        let is_alone = self.claims.is_broadcast || !self.receivers.iter().any(|it| it.is_waiting);
        party.can_receive() && !party.is_waiting && is_alone
    }

    /// Polls each user that waits. `None` if there is none, or else whether any has got on.
    fn poll_waiting(&mut self, only_woken: bool) -> ScriptResult<Option<bool>> {
        let mut outcome = None;
        for sender in 0..self.senders.len() {
            let Sending { call, task, .. } = &self.senders[sender];
            if call.is_some() && (task.is_woken() || !only_woken) {
                outcome = outcome.max(Some(self.send(sender)?));
            }
        }
        for receiver in 0..self.receivers.len() {
            let Receiving { is_waiting, task, .. } = &self.receivers[receiver];
            if *is_waiting && (task.is_woken() || !only_woken) {
                outcome = outcome.max(Some(self.receive(receiver)?));
            }
        }
        Ok(outcome)
    }

    fn wait(&mut self, due: String) -> ScriptResult {
        let senders = self.senders.iter().filter(|it| it.call.is_some()).map(|it| &it.task);
        let receivers = self.receivers.iter().filter(|it| it.is_waiting).map(|it| &it.task);
        let tasks: Vec<_> = senders.chain(receivers).map(|task| task.wakes()).collect();
        let (watched, harness) = (tasks.clone(), self.harness);
        let on_timeout = move || match watched.iter().any(|it| it.is_misdirected()) {
            true => {
                Breach::new(Rule::LatestWaker, format!("{due}, and an earlier waker was woken"))
            }
            false => Breach::new(Rule::WakeUp, format!("{due}, and no wake-up came")),
        };
        let is_woken = || tasks.iter().any(|task| task.is_woken());
        harness.until_or_diagnose(is_woken, on_timeout, || _ = self.diagnose())
    }

    /// A wake-up was lost only if a poll without one gets on.
    fn diagnose(&mut self) -> ScriptResult {
        self.harness.recorder.remark("polled, with no wake-up");
        let Some(element) = self.owed() else { return Ok(()) };
        if self.poll_waiting(false)? == Some(true) {
            return Ok(());
        }
        self.harness.recorder.retract();
        match self.claims.is_lenient {
            true => self.harness.skip("its receiver holds elements back"),
            false if self.claims.is_signal => self.lose("the signal is lost".to_owned()),
            false => self.lose(format!("Element({element}) was sent, and does not arrive")),
        }
    }
}
