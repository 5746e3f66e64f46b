//! What each side owes, and the breach that it is if nothing comes.

use super::{Action, Amount, Breach, End, Oracle, Place, Signal};
use crate::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obligation {
    Subscription,
    Element,
    End,
    InvalidDemand,
    Release,
}

impl Oracle {
    #[inline]
    pub fn owed(&self) -> Option<Obligation> {
        match self {
            Self { end: Some(_), .. } => None,
            Self { subscribed: false, .. } => Some(Obligation::Subscription),
            Self { cancelled: true, .. } => Some(Obligation::Release),
            Self { zero_requested: true, .. } => Some(Obligation::InvalidDemand),
            // A publisher may find its end only when it looks for one more element.
            _ if self.demand() == 0 || !self.scenario.answers => None,
            _ if self.scenario.length == Some(self.delivered) => Some(Obligation::End),
            _ => Some(Obligation::Element),
        }
    }

    /// The breach if the publisher stays silent. With no handle, nobody can look for a
    /// [lost wake-up](Self::lost_wake_up), so its rule is named too.
    pub fn silence(&self) -> Option<Breach> {
        let (delivered, requested) = (self.delivered, Amount(self.requested));
        Some(match self.owed()? {
            Obligation::Subscription => {
                Breach::new(Rule::SubscribeFirst, "on_subscribe did not come")
            }
            Obligation::Release => {
                let cause = if self.panicked { "its panic" } else { "the cancel" };
                let message = format!("the subscriber was not dropped after {cause}");
                self.after_panic(Breach::new(Rule::CancelReleases, message))
            }
            Obligation::InvalidDemand => {
                Breach::new(Rule::ZeroRequest, "request(0) was not answered with on_error")
                    .also_if(self.handle_dropped, Rule::DemandAddsUp)
            }
            Obligation::End => {
                let signal =
                    if self.scenario.may_complete { Signal::Complete } else { Signal::Error };
                let message = format!("{signal} did not follow the last of {delivered} elements");
                Breach::new(self.rule_of_the_end(), message)
                    .also_if(self.handle_dropped, Rule::HandleDrop)
                    .also_if(self.handle_dropped, Rule::DemandAddsUp)
            }
            Obligation::Element => {
                let message =
                    format!("it stalled with {requested} requested, {delivered} delivered");
                let Self { scenario, .. } = self;
                let may_be_over =
                    scenario.must_fail() || (scenario.length.is_none() && scenario.may_complete);
                let breach = Breach::new(Rule::DemandAddsUp, message)
                    .also_if(self.requested_in_signal, Rule::RequestInSignal)
                    .also_if(may_be_over, self.rule_of_the_end())
                    .also_if(self.has_large_demand(), Rule::LargeDemand)
                    .chiefly_if(self.requested >= 1 << 31, Rule::LargeDemand);
                self.in_context(breach)
            }
        })
    }

    /// The breach if a silent publisher became `woken` after one more `request(1)`, and so shows
    /// that it had recorded the earlier call and slept through it.
    pub fn lost_wake_up(&self, woken: &Self) -> Option<Breach> {
        let (elements, has_ended) = (woken.delivered - self.delivered, woken.end.is_some());
        let rule = match self.owed()? {
            Obligation::Release if woken.end == Some(End::Dropped) => Rule::CancelReleases,
            Obligation::InvalidDemand if woken.refused_zero => Rule::DemandAddsUp,
            Obligation::End if has_ended => Rule::DemandAddsUp,
            // The new request alone accounts for one signal.
            Obligation::Element if elements + u64::from(has_ended) > 1 => Rule::DemandAddsUp,
            _ => return None,
        };
        let silence = self.silence()?;
        let breach = Breach::new(rule, format!("lost wake-up: {}", silence.message()));
        Some(silence.rules().iter().fold(breach, |breach, &rule| breach.also(rule)))
    }

    /// The breach if the subscriber stays silent while there are elements for it.
    pub fn starvation(&self) -> Breach {
        let help = "a subscriber that waits for its owner needs `Owner::ask_for_more`, \
                    and that hook must not wait for an element";
        let outcome = if self.handle_dropped { "dropped its subscription" } else { "fell silent" };
        let message =
            format!("it {outcome} after {} elements, with no request or cancel", self.delivered);
        Breach::new(Rule::Requests, message)
            .also_if(self.delivered > 0, Rule::CancelsWhenDone)
            .chiefly_if(self.handle_dropped, Rule::CancelsWhenDone)
            .or_help(help)
    }

    /// The breach if elements keep coming to a subscriber that has stopped the stream.
    pub fn flood(&self) -> Breach {
        if !self.cancelled {
            return Breach::new(Rule::ZeroRequest, "elements kept coming after request(0)");
        }
        let cause = if self.panicked { "the subscriber panicked" } else { "the cancel" };
        let breach = Breach::new(Rule::CancelStops, format!("elements kept coming after {cause}"));
        self.after_panic(breach.also(Rule::SignalsStop))
    }

    /// The breach if an action that is about to be taken does not return normally.
    pub fn call_breach(&self, action: Action, place: Place, panic: Option<&str>) -> Breach {
        let message = format!("{action}{place} {}", panic.unwrap_or("did not return"));
        let inside = matches!(place, Place::Inside(_));
        let breach = match action {
            Action::Request(n) => Breach::new(Rule::RequestReturns, message)
                .chiefly_if(inside, Rule::RequestInSignal)
                .also_if(n == 0, Rule::ZeroRequest)
                .also_if(self.requested.saturating_add(n) > u64::from(u16::MAX), Rule::LargeDemand)
                .also_if(self.cancelled, Rule::RequestAfterCancel),
            Action::Cancel | Action::CancelWith => {
                let rule = if panic.is_some() { Rule::CancelReturns } else { Rule::PromptCancel };
                Breach::new(rule, message)
                    .also_if(inside, Rule::CancelStops)
                    .also_if(self.cancelled, Rule::CancelAfterCancel)
                    .also_if(self.cancelled || place == Place::OffRuntime, Rule::PromptCancel)
            }
            Action::DropHandle | Action::Panic => Breach::new(Rule::HandleDrop, message),
        };
        self.after_panic(breach.also_if(self.end.is_some() && !self.cancelled, Rule::EndReleases))
    }
}
