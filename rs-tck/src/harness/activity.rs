//! The calls into the subject, and whose fault it is when one does not return normally.

use crate::{
    Rule,
    oracle::{Action, Breach, Oracle, Place, Signal},
};

/// What the kit's own subscriber panics with.
pub struct DeliberatePanic;

#[derive(Clone, Copy)]
pub enum Activity {
    /// A call of `subscribe`.
    Subscribe,
    /// A call of a subscription.
    Act(Action, Place),
    /// The reading of a publisher's batch.
    Read,
    /// A call of a subscriber, perhaps from inside its own `request`.
    Signal { signal: Signal, in_request: bool },
    /// The kit's subscriber, between an element and its answer to it.
    Answer,
    /// A call from another thread, which a batch's `next` waits for.
    ConcurrentCall,
    /// The drop of a subscriber's owner.
    DropOwner,
    /// A call of an owner's `lose_interest`, from another thread.
    Leave,
}

impl Activity {
    /// `oracle` is as it was when the call began. Without a panic, the call is stuck.
    pub fn call_breach(self, oracle: &Oracle, panic: Option<&str>) -> Breach {
        let outcome = panic.unwrap_or("did not return");
        match self {
            Self::Act(action, place) => oracle.call_breach(action, place, panic),
            Self::Subscribe => Breach::new(Rule::SubscribeFirst, format!("subscribe {outcome}")),
            Self::Read => Breach::new(Rule::Batches, format!("a batch's `next` {outcome}"))
                .also_if(oracle.scenario.must_fail(), Rule::SignalsFailure),
            // All that it calls of the subject, outside any other activity, is an element's drop.
            Self::Answer => Breach::new(Rule::ExactlyOnce, format!("an element's drop {outcome}")),
            Self::ConcurrentCall => {
                let message =
                    format!("a call from another thread {outcome} during a batch's `next`");
                Breach::new(Rule::Batches, message)
            }
            Self::DropOwner => {
                Breach::new(Rule::CancelsWhenDone, format!("its owner's drop {outcome}"))
            }
            Self::Leave => Breach::new(Rule::CancelsWhenDone, format!("`lose_interest` {outcome}")),
            Self::Signal { signal, in_request } => {
                let element = matches!(signal, Signal::Next | Signal::Batch);
                let end = matches!(signal, Signal::Complete | Signal::Error);
                let stuck_in_request = in_request && panic.is_none();
                let place = if in_request { " inside request" } else { "" };
                Breach::new(Rule::SignalsReturn, format!("{signal}{place} {outcome}"))
                    .also_if(signal == Signal::Batch, Rule::Batches)
                    .also_if(
                        signal == Signal::Complete && panic.is_some(),
                        Rule::UnrequestedCompletion,
                    )
                    .also_if(signal == Signal::Error && panic.is_some(), Rule::UnrequestedFailure)
                    .also_if(signal == Signal::Drop, Rule::NoSilentDrop)
                    .chiefly_if(element && oracle.cancelled, Rule::LateElements)
                    .chiefly_if(element && stuck_in_request, Rule::DeliveryInRequest)
                    .chiefly_if(end && stuck_in_request, Rule::EndInRequest)
            }
        }
    }

    /// Of several stuck calls, the likeliest to hold up the others has the highest rank.
    pub fn rank(self) -> u8 {
        match self {
            Self::Answer | Self::DropOwner | Self::Leave => 0,
            Self::Subscribe | Self::Act(_, Place::Outside | Place::OtherThread) => 1,
            Self::Read | Self::Signal { .. } => 2,
            Self::Act(..) => 3,
            Self::ConcurrentCall => 4,
        }
    }
}
