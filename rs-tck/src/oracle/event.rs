//! What can happen between a publisher and a subscriber.

use std::fmt;

use rs_api::Error;

use crate::rule::Party;

/// Something that a subscriber does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Calls `request`.
    Request(u64),
    /// Calls `cancel`.
    Cancel,
    /// Calls `cancel_with`.
    CancelWith,
    /// Drops its handle to the subscription.
    DropHandle,
    /// Panics. Outside a signal this does nothing.
    Panic,
}

/// A method of the subscriber.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Subscribe,
    Next,
    Batch,
    Complete,
    Error,
    Drop,
}

/// Where an action is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Outside,
    Inside(Signal),
    /// On another thread, while the signal waits for it.
    Beside(Signal),
    OtherThread,
    OffRuntime,
}

#[derive(Clone, Debug)]
pub enum Event {
    Subscribed,
    Batch,
    Next,
    Completed,
    Failed(Error),
    /// The subscriber was dropped with no terminal signal.
    Dropped,
    /// The subscriber begins an action.
    Act(Action, Place),
    CancelReturned,
}

impl Action {
    pub(crate) fn cancels(self) -> bool {
        matches!(self, Self::Cancel | Self::CancelWith)
    }
}

impl Event {
    /// The end of the stream that causes it.
    pub fn party(&self) -> Party {
        match self {
            Self::Act(..) | Self::CancelReturned => Party::Subscriber,
            _ => Party::Publisher,
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request(n) => write!(f, "request({})", Amount(*n)),
            Self::Cancel => f.write_str("cancel()"),
            Self::CancelWith => f.write_str("cancel_with(..)"),
            Self::DropHandle => f.write_str("drop(subscription)"),
            Self::Panic => f.write_str("panic!()"),
        }
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Subscribe => "on_subscribe",
            Self::Next => "on_next",
            Self::Batch => "on_next_batch",
            Self::Complete => "on_complete",
            Self::Error => "on_error",
            Self::Drop => "drop(subscriber)",
        })
    }
}

/// With a leading space, unless there is nothing to say.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Outside => Ok(()),
            Self::Inside(signal) => write!(f, " inside {signal}"),
            Self::Beside(signal) => write!(f, " on another thread, during {signal}"),
            Self::OtherThread => f.write_str(" on another thread"),
            Self::OffRuntime => f.write_str(" on a thread outside the runtime"),
        }
    }
}

/// A demand, in powers of two where it is near a large one.
pub struct Amount(pub u64);

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let offset = |power: u32| i128::from(self.0) - (1 << power);
        match (31..=64).map(|power| (power, offset(power))).find(|(_, by)| by.abs() < 100) {
            Some((64, -1)) => f.write_str("u64::MAX"),
            Some((power, 0)) => write!(f, "2^{power}"),
            Some((power, by @ 1..)) => write!(f, "2^{power} + {by}"),
            Some((power, by)) => write!(f, "2^{power} - {}", -by),
            None => write!(f, "{}", self.0),
        }
    }
}
