//! One stream into a subscriber, and the waits that the checks are made of.

use std::{sync::Arc, time::Duration};

use rs_api::BoxSubscriber;
use tokio::{task::yield_now, time::sleep};

use super::Subject;
use crate::{
    Element, Hook, Outcome, Owner, Rule,
    element::LeakCounter,
    harness::{Harness, ScriptResult},
    oracle::{Breach, End, Oracle},
    upstream::{Style, Terminal, Upstream},
};

pub struct SubscriberDriver<'a> {
    pub harness: &'a Harness,
    pub upstream: Arc<Upstream>,
    pub owner: Arc<dyn Owner>,
    pub leaks: LeakCounter,
}

impl<'a> SubscriberDriver<'a> {
    /// The subscriber has had no signal yet.
    pub fn prepare(
        harness: &'a Harness,
        subject: &dyn Subject,
        style: Style,
    ) -> ScriptResult<(Self, BoxSubscriber<Element>)> {
        let (subscriber, owner) = subject.open(harness)?;
        let (upstream, leaks) = Upstream::new(harness, "", style);
        Ok((Self { harness, upstream, owner, leaks }, subscriber))
    }

    /// Subscribes, and delivers `length` elements unless the subscriber cancels first.
    pub fn start(
        harness: &'a Harness,
        subject: &dyn Subject,
        style: Style,
        length: u64,
    ) -> ScriptResult<Self> {
        let (driver, subscriber) = Self::prepare(harness, subject, style)?;
        driver.upstream.extend_to(length);
        driver.upstream.subscribe(subscriber);
        driver.feed_to(length)?;
        Ok(driver)
    }

    pub fn oracle(&self) -> Oracle {
        self.upstream.log.oracle()
    }

    pub fn feed_to(&self, length: u64) -> ScriptResult {
        self.upstream.extend_to(length);
        self.drive_until(|oracle| oracle.delivered >= length)
    }

    /// Waits for a request that the upstream does not meet. False if the subscriber cancels instead.
    pub fn until_it_wants_more(&self) -> ScriptResult<bool> {
        self.drive_until(|oracle| oracle.demand() > 0)?;
        Ok(!self.oracle().cancelled)
    }

    pub fn end_with(&self, terminal: Terminal) -> ScriptResult {
        self.upstream.end_with(terminal);
        self.drive_until(|_| false)
    }

    /// Has the owner ask for more whenever there is no demand, until `done` or the stream is over.
    fn drive_until(&self, done: impl Fn(&Oracle) -> bool) -> ScriptResult {
        let (recorder, log) = (&self.harness.recorder, self.upstream.log.clone());
        let over = |oracle: &Oracle| oracle.end.is_some() || done(oracle);
        let starved = |oracle: &Oracle| oracle.demand() == 0 && !oracle.cancelled;
        let driving = async {
            let mut backoff = Backoff::default();
            loop {
                recorder
                    .until(|| self.upstream.at_rest().is_some_and(|it| over(&it) || starved(&it)))
                    .await;
                let oracle = self.upstream.at_rest();
                if recorder.is_over() || oracle.is_some_and(|oracle| over(&oracle)) {
                    return;
                }
                match self.owner.ask_for_more().await {
                    Hook::Done => backoff.pause(self.oracle().requested).await,
                    Hook::Absent => {
                        return recorder
                            .until(|| self.upstream.at_rest().is_some_and(|it| over(&it)))
                            .await;
                    }
                }
            }
        };
        self.harness.wait_for(driving, move || log.oracle().starvation())
    }

    /// False if the owner has no such hook.
    pub fn lose_interest(&self) -> ScriptResult<bool> {
        self.leaving(self.owner.lose_interest())
    }

    /// Waits for a call of `lose_interest`.
    pub fn leaving(&self, call: impl Future<Output = Hook>) -> ScriptResult<bool> {
        self.harness.recorder.remark("the kit calls `lose_interest`");
        let stuck = || Breach::new(Rule::CancelsWhenDone, "`lose_interest` did not return");
        Ok(self.harness.wait_for(call, stuck)? == Hook::Done)
    }

    /// Sends more elements, since it may notice that its owner has left only when it passes one on.
    pub fn expect_cancel(&self) -> ScriptResult {
        self.upstream.extend_to(self.oracle().delivered + 100);
        let log = self.upstream.log.clone();
        let forgot =
            || Breach::new(Rule::CancelsWhenDone, "it did not cancel after its owner left");
        self.harness.until(|| log.oracle().cancelled, forgot)?;
        self.drive_until(|_| false)
    }

    /// Checks what the owner saw against how the stream ended. False if it has no such hook.
    pub fn expect_outcome(&self) -> ScriptResult<bool> {
        let oracle = self.oracle();
        let (rule, ending) = match oracle.end {
            Some(End::Completed) => (Rule::UnrequestedCompletion, "on_complete"),
            Some(End::Failed) => (Rule::UnrequestedFailure, "on_error"),
            _ => (Rule::NoSilentDrop, "a drop with no terminal signal"),
        };
        // After a cancel, the owner may see any outcome.
        if oracle.cancelled_before_end {
            return Ok(true);
        }
        let seeing = async {
            let mut backoff = Backoff::default();
            loop {
                match self.owner.outcome().await {
                    Some(Outcome::Pending) if !self.harness.recorder.is_over() => {
                        // The end may be queued behind elements that the owner has yet to take.
                        self.owner.ask_for_more().await;
                        backoff.pause(0).await;
                    }
                    outcome => return outcome,
                }
            }
        };
        let unaware = move || {
            Breach::new(rule, format!("its owner was still waiting after {ending}")).also_if(
                oracle.end == Some(End::Completed) && oracle.demand() > 0,
                Rule::EndWithDemandLeft,
            )
        };
        let breach = match self.harness.wait_for(seeing, unaware)? {
            Some(Outcome::Completed { .. }) if oracle.end != Some(End::Completed) => {
                Breach::new(rule, format!("its owner saw a success after {ending}"))
            }
            Some(Outcome::Completed { elements: Some(seen) }) if seen != oracle.delivered => {
                let message = format!("its owner saw {seen} of {} elements", oracle.delivered);
                Breach::new(Rule::ExactlyOnce, message).also_if(oracle.had_batches, Rule::Batches)
            }
            outcome => return Ok(outcome.is_some()),
        };
        self.harness.fail("the owner's outcome", breach)
    }

    /// Ends the round, with the stream still on or not.
    pub fn finish(self) -> ScriptResult {
        let Self { harness, upstream, owner, .. } = self;
        upstream.drop_owner(owner);
        harness.end_round()
    }
}

/// Retries at once while there is progress, and sleeps between tries when there has long been none.
#[derive(Default)]
struct Backoff {
    progress: u64,
    tries: u32,
}

impl Backoff {
    async fn pause(&mut self, progress: u64) {
        self.tries = if progress == self.progress { self.tries + 1 } else { 0 };
        self.progress = progress;
        match self.tries {
            0..200_000 if !self.tries.is_multiple_of(5_000) || self.tries == 0 => yield_now().await,
            _ => sleep(Duration::from_millis(1)).await,
        }
    }
}
