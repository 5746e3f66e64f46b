//! One stream into a subscriber, and the waits that the checks are made of.

use std::{sync::Arc, time::Duration};

use rs_api::BoxSubscriber;
use tokio::{task::yield_now, time::sleep};

use super::Subject;
use crate::{
    Element, Hook, Outcome, Owner, Rule,
    element::Census,
    harness::{Played, Stage},
    oracle::{Breach, End, Oracle},
    supply::{Finale, Style, Supply},
};

pub struct Feeding<'a> {
    pub stage: &'a Stage,
    pub supply: Arc<Supply>,
    pub owner: Arc<dyn Owner>,
    pub census: Census,
}

impl<'a> Feeding<'a> {
    /// The subscriber has had no signal yet.
    pub fn prepare(
        stage: &'a Stage,
        subject: &dyn Subject,
        style: Style,
    ) -> Played<(Self, BoxSubscriber<Element>)> {
        let (subscriber, owner) = subject.open(stage)?;
        let (supply, census) = Supply::new(stage, "", style);
        Ok((Self { stage, supply, owner, census }, subscriber))
    }

    /// Subscribes, and delivers `length` elements unless the subscriber cancels first.
    pub fn start(
        stage: &'a Stage,
        subject: &dyn Subject,
        style: Style,
        length: u64,
    ) -> Played<Self> {
        let (feeding, subscriber) = Self::prepare(stage, subject, style)?;
        feeding.supply.extend_to(length);
        feeding.supply.serve(subscriber);
        feeding.feed_to(length)?;
        Ok(feeding)
    }

    pub fn oracle(&self) -> Oracle {
        self.supply.link.oracle()
    }

    pub fn feed_to(&self, length: u64) -> Played {
        self.supply.extend_to(length);
        self.coax(|oracle| oracle.delivered >= length)
    }

    /// Waits for a request that the supply does not meet. False if the subscriber cancels instead.
    pub fn until_it_wants_more(&self) -> Played<bool> {
        self.coax(|oracle| oracle.demand() > 0)?;
        Ok(!self.oracle().cancelled)
    }

    pub fn end_with(&self, finale: Finale) -> Played {
        self.supply.end_with(finale);
        self.coax(|_| false)
    }

    /// Has the owner ask for more whenever there is no demand, until `done` or the stream is over.
    fn coax(&self, done: impl Fn(&Oracle) -> bool) -> Played {
        let (scene, link) = (&self.stage.scene, self.supply.link.clone());
        let over = |oracle: &Oracle| oracle.end.is_some() || done(oracle);
        let starved = |oracle: &Oracle| oracle.demand() == 0 && !oracle.cancelled;
        let coaxing = async {
            let mut patience = Patience::default();
            loop {
                scene
                    .until(|| self.supply.at_rest().is_some_and(|it| over(&it) || starved(&it)))
                    .await;
                let oracle = self.supply.at_rest();
                if scene.is_over() || oracle.is_some_and(|oracle| over(&oracle)) {
                    return;
                }
                match self.owner.ask_for_more().await {
                    Hook::Done => patience.pause(self.oracle().requested).await,
                    Hook::Absent => {
                        return scene
                            .until(|| self.supply.at_rest().is_some_and(|it| over(&it)))
                            .await;
                    }
                }
            }
        };
        self.stage.wait_for(coaxing, move || link.oracle().starvation())
    }

    /// False if the owner has no such hook.
    pub fn lose_interest(&self) -> Played<bool> {
        self.leaving(self.owner.lose_interest())
    }

    /// Waits for a call of `lose_interest`.
    pub fn leaving(&self, call: impl Future<Output = Hook>) -> Played<bool> {
        self.stage.scene.remark("the kit calls `lose_interest`");
        let stuck = || Breach::new(Rule::CancelsWhenDone, "`lose_interest` did not return");
        Ok(self.stage.wait_for(call, stuck)? == Hook::Done)
    }

    /// It may learn of its owner's loss only from trying to pass an element on, so it gets some.
    pub fn expect_cancel(&self) -> Played {
        self.supply.extend_to(self.oracle().delivered + 100);
        let link = self.supply.link.clone();
        let forgot =
            || Breach::new(Rule::CancelsWhenDone, "it did not cancel after its owner left");
        self.stage.until(|| link.oracle().cancelled, forgot)?;
        self.coax(|_| false)
    }

    /// Checks what the owner saw against how the stream ended. False if it has no such hook.
    pub fn expect_outcome(&self) -> Played<bool> {
        let oracle = self.oracle();
        let (rule, ending) = match oracle.end {
            Some(End::Completed) => (Rule::UnrequestedCompletion, "on_complete"),
            Some(End::Failed) => (Rule::UnrequestedFailure, "on_error"),
            _ => (Rule::NoSilentDrop, "a drop with no terminal signal"),
        };
        // A subscriber that has cancelled has made up its own mind.
        if oracle.cancelled_before_end {
            return Ok(true);
        }
        let seeing = async {
            let mut patience = Patience::default();
            loop {
                match self.owner.outcome().await {
                    Some(Outcome::Pending) if !self.stage.scene.is_over() => {
                        // The end may be queued behind elements that the owner has yet to take.
                        self.owner.ask_for_more().await;
                        patience.pause(0).await;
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
        let breach = match self.stage.wait_for(seeing, unaware)? {
            Some(Outcome::Completed { .. }) if oracle.end != Some(End::Completed) => {
                Breach::new(rule, format!("its owner saw a success after {ending}"))
            }
            Some(Outcome::Completed { elements: Some(seen) }) if seen != oracle.delivered => {
                let message = format!("its owner saw {seen} of {} elements", oracle.delivered);
                Breach::new(Rule::ExactlyOnce, message).also_if(oracle.had_batches, Rule::Batches)
            }
            outcome => return Ok(outcome.is_some()),
        };
        self.stage.fail("the owner's outcome", breach)
    }

    /// Ends the round, with the stream still on or not.
    pub fn finish(self) -> Played {
        let Self { stage, supply, owner, .. } = self;
        supply.drop_owner(owner);
        stage.end_round()
    }
}

/// Asks again at once while that helps, and slowly when it has long stopped helping.
#[derive(Default)]
struct Patience {
    progress: u64,
    tries: u32,
}

impl Patience {
    async fn pause(&mut self, progress: u64) {
        self.tries = if progress == self.progress { self.tries + 1 } else { 0 };
        self.progress = progress;
        match self.tries {
            0..200_000 if !self.tries.is_multiple_of(5_000) || self.tries == 0 => yield_now().await,
            _ => sleep(Duration::from_millis(1)).await,
        }
    }
}
