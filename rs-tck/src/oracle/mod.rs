//! The one place where the rules are applied. It reads the events of a stream, and says which of them breaks a rule and what
//! the publisher still owes. Checks, probes and the run-time checker all ask it.

mod breach;
mod event;
mod obligation;
mod scenario;
#[cfg(test)]
mod tests;
mod trace;

use rs_api::{Error, ErrorKind};

pub use breach::Breach;
use event::Amount;
pub use event::{Action, Event, Place, Signal};
pub use scenario::Scenario;
pub use trace::Trace;

use crate::Rule;

/// How a publisher let go of its subscriber.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Completed,
    Failed,
    Dropped,
}

#[derive(Clone, Copy, Debug)]
pub struct Oracle {
    pub scenario: Scenario,
    pub subscribed: bool,
    /// The total, which saturates.
    pub requested: u64,
    pub delivered: u64,
    pub end: Option<End>,
    /// By a call or by a panic.
    pub cancelled: bool,
    pub cancelled_before_end: bool,
    pub had_batches: bool,
    pub zero_requested: bool,
    pub requests_after_end: u64,
    pub panicked: bool,
    /// Whether it ended with an invalid-demand error.
    refused_zero: bool,
    handle_dropped: bool,
    requested_in_signal: bool,
    /// The total when the first cancel returned.
    requested_before_cancel: Option<u64>,
    ignored_a_request: bool,
}

impl Oracle {
    pub fn new(scenario: Scenario) -> Self {
        Self {
            scenario,
            subscribed: false,
            requested: 0,
            delivered: 0,
            end: None,
            cancelled: false,
            cancelled_before_end: false,
            had_batches: false,
            zero_requested: false,
            requests_after_end: 0,
            panicked: false,
            refused_zero: false,
            handle_dropped: false,
            requested_in_signal: false,
            requested_before_cancel: None,
            ignored_a_request: false,
        }
    }

    #[inline]
    pub fn demand(&self) -> u64 {
        self.requested.saturating_sub(self.delivered)
    }

    /// Whether the subscriber has done something that must end the stream.
    pub fn is_stopping(&self) -> bool {
        self.cancelled || self.zero_requested
    }

    #[inline]
    pub fn observe(&mut self, event: &Event) -> Result<(), Breach> {
        match event {
            Event::Subscribed if self.subscribed => {
                Err(Breach::new(Rule::SubscribeOnce, "on_subscribe was called a second time"))
            }
            Event::Subscribed => {
                self.subscribed = true;
                Ok(())
            }
            Event::Batch => {
                self.had_batches = true;
                self.expect_subscribed(Signal::Batch)
            }
            Event::Next => self.next(),
            Event::Completed => self.ends(End::Completed, Signal::Complete, Self::completion),
            Event::Failed(error) => {
                self.refused_zero = error.kind() == ErrorKind::InvalidDemand;
                let judgement = self.ends(End::Failed, Signal::Error, |it| it.failure(error));
                self.reported(error).map_or(judgement, Err)
            }
            Event::Dropped => self.ends(End::Dropped, Signal::Drop, Self::silent_drop),
            Event::Act(action, place) => self.act(*action, *place),
            Event::CancelReturned => {
                self.requested_before_cancel.get_or_insert(self.requested);
                Ok(())
            }
        }
    }

    #[inline]
    fn next(&mut self) -> Result<(), Breach> {
        self.delivered += 1;
        let allowed = self.requested.min(self.scenario.length.unwrap_or(u64::MAX));
        if self.subscribed && self.delivered <= allowed { Ok(()) } else { self.excess() }
    }

    #[cold]
    fn excess(&self) -> Result<(), Breach> {
        self.expect_subscribed(Signal::Next)?;
        let Self { delivered, requested, .. } = *self;
        Err(if delivered <= requested {
            let message = format!("element {delivered} arrived in a stream of {}", delivered - 1);
            let help = "if its streams are not of the length asked for, see `endless`, `hot`, \
                        `fixed_len` and `outputs`";
            Breach::new(Rule::ExactlyOnce, message).also(self.rule_of_the_end()).or_help(help)
        } else if self.ignored_a_request {
            let message = "a request made after the cancel was answered with an element";
            self.after_panic(Breach::new(Rule::RequestAfterCancel, message))
        } else {
            let message = format!("element {delivered} arrived with {requested} requested");
            Breach::new(Rule::WithinDemand, message)
                .also_if(self.zero_requested, Rule::ZeroRequest)
                .also_if(self.requested_before_cancel.is_some(), Rule::CancelStops)
        })
    }

    fn expect_subscribed(&self, signal: Signal) -> Result<(), Breach> {
        if self.subscribed {
            return Ok(());
        }
        let breach =
            Breach::new(Rule::SubscribeFirst, format!("{signal} came before on_subscribe"));
        Err(breach.also_if(signal == Signal::Drop, Rule::NoSilentDrop))
    }

    fn ends(
        &mut self,
        end: End,
        signal: Signal,
        fault: impl FnOnce(&Self) -> Option<Breach>,
    ) -> Result<(), Breach> {
        // After a cancel, any end is legal.
        let fault = if self.cancelled { None } else { fault(self) };
        (self.end, self.cancelled_before_end) = (Some(end), self.cancelled);
        self.expect_subscribed(signal)?;
        fault.map_or(Ok(()), Err)
    }

    fn completion(&self) -> Option<Breach> {
        let missing = self.scenario.length.filter(|&length| self.delivered < length);
        let breach = if self.scenario.may_complete {
            let message = format!("it completed after {} of {} elements", self.delivered, missing?);
            Breach::new(Rule::ExactlyOnce, message).also(Rule::SignalsCompletion)
        } else if self.scenario.may_fail {
            Breach::new(Rule::SignalsFailure, "a stream that cannot succeed ended with on_complete")
        } else {
            Breach::new(Rule::SignalsCompletion, "an endless stream completed")
        };
        Some(self.in_context(breach.also_if(self.has_large_demand(), Rule::LargeDemand)))
    }

    fn failure(&self, error: &Error) -> Option<Breach> {
        let invalid_demand = error.kind() == ErrorKind::InvalidDemand;
        if self.scenario.may_fail || (self.zero_requested && invalid_demand) {
            return None;
        }
        let message = format!("it failed with the {:?} error \"{error}\"", error.kind());
        let breach = Breach::new(Rule::SignalsCompletion, message)
            .also_if(self.has_large_demand(), Rule::LargeDemand);
        Some(self.in_context(breach.also_if(invalid_demand, Rule::ZeroRequest)))
    }

    /// A bridge stops a breach that the traits cannot carry, and names it in an error. On live
    /// traffic, that error may come from anywhere upstream.
    fn reported(&self, error: &Error) -> Option<Breach> {
        let number = error.rule().filter(|_| self.scenario.is_scripted)?;
        let rule = Rule::SPEC.iter().find(|rule| rule.number() == number)?;
        Some(Breach::new(*rule, error.to_string()))
    }

    fn silent_drop(&self) -> Option<Breach> {
        if self.handle_dropped && self.demand() == 0 {
            return None;
        }
        let message = "the subscriber was dropped with no terminal signal";
        let at_the_end = self.scenario.length == Some(self.delivered) || self.scenario.must_fail();
        let breach = Breach::new(Rule::NoSilentDrop, message);
        // A publisher's task that overflows dies so. On live traffic, large demand is no clue.
        let suspect = self.scenario.answers && self.has_large_demand();
        let breach = breach.also_if(at_the_end, self.rule_of_the_end());
        Some(self.in_context(breach.also_if(suspect, Rule::LargeDemand)))
    }

    fn act(&mut self, action: Action, place: Place) -> Result<(), Breach> {
        match action {
            Action::Request(0) => self.zero_requested = true,
            Action::Request(n) => self.request(n, place),
            Action::Cancel | Action::CancelWith => self.cancelled = true,
            Action::DropHandle => self.handle_dropped = true,
            Action::Panic => {
                (self.cancelled, self.panicked) = (true, true);
                self.requested_before_cancel.get_or_insert(self.requested);
            }
        }
        match (action, place) {
            (_, Place::Inside(Signal::Complete | Signal::Error)) => {
                Err(Breach::new(Rule::NoCallFromEnd, format!("{action} was called{place}")))
            }
            (Action::Request(0), _) if self.end.is_none() && !self.cancelled => {
                Err(Breach::new(Rule::ZeroRequest, "request(0) was called"))
            }
            _ => Ok(()),
        }
    }

    fn request(&mut self, n: u64, place: Place) {
        self.requests_after_end += u64::from(self.end.is_some());
        self.requested_in_signal |= matches!(place, Place::Inside(_));
        // A delivering thread may look for a cancel, miss it, and then see a later request. Once
        // it has answered such a request, it has had the chance to look again.
        if self.requested_before_cancel.is_some_and(|before| self.delivered > before) {
            self.ignored_a_request = true;
        } else {
            self.requested = self.requested.saturating_add(n);
        }
    }

    fn rule_of_the_end(&self) -> Rule {
        match self.scenario {
            Scenario { relays_failure: true, .. } => Rule::PassesFailure,
            Scenario { may_complete: true, .. } => Rule::SignalsCompletion,
            _ => Rule::SignalsFailure,
        }
    }

    fn has_large_demand(&self) -> bool {
        self.requested > u64::from(u16::MAX)
    }

    /// Adds the rules that the stream's history makes likely to be the real cause.
    fn in_context(&self, breach: Breach) -> Breach {
        breach
            .chiefly_if(self.handle_dropped, Rule::HandleDrop)
            .chiefly_if(self.zero_requested, Rule::ZeroRequest)
    }

    fn after_panic(&self, breach: Breach) -> Breach {
        breach.chiefly_if(self.panicked, Rule::SignalsReturn)
    }
}
