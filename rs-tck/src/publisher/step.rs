//! The language of schedules.

use crate::Action;

/// One step of a schedule, which says what the kit's subscriber does. A failed schedule is printed
/// in this form, to be pasted into [`PublisherTck::replay`](crate::PublisherTck::replay).
///
/// Steps that name a [`Moment`], and those that shape the stream, hold from the start wherever they
/// stand. The others are taken in order once `on_subscribe` has come. After the last, the kit waits
/// for what it is owed, cancels, and waits to be released.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Acts outside any signal.
    Do(Action),
    /// Acts so many times.
    Repeat(u64, Action),
    /// Acts on a thread that is outside the runtime.
    OffRuntime(Action),
    /// Takes two actions on two threads at once, each so many times.
    Race(u64, Action, Action),
    /// Waits until the publisher owes nothing.
    Settle,
    /// Waits briefly, and then until the publisher is idle, for a signal that must not come.
    Quiet,

    /// Acts inside a signal.
    Inside(Moment, Action),
    /// Acts on another thread, while the signal waits for that.
    Beside(Moment, Action),
    /// Acts on another thread, just as the signal returns.
    Leaving(Moment, Action),
    /// Leaves the rest of a batch unread once it has cancelled.
    StopReading,
    /// Reads batches with `fold`, which an iterator may override, and not with `next`.
    ReadByFold,
    /// Has a [context](rs_api::Subscriber::context), of a type that only the kit knows.
    WithContext,

    /// Uses the stream that fails after its elements.
    Failing,
    /// Uses the stream that waits for ever after its elements.
    Stalling,
    /// Connects a processor's output before its input.
    OutputFirst,
    /// Feeds a processor from another thread.
    ThreadedInput,
    /// Feeds a processor in batches.
    BatchedInput,
    /// Ends a processor's input only when one more element is requested.
    LateEnd,
    /// Feeds a processor a few more of the elements that it had requested, after it cancels.
    LingeringInput,
}

/// A call of the kit's subscriber, at which a [`Step`] acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Moment {
    /// `on_subscribe`.
    Subscribe,
    /// The arrival of this element, counted from 1.
    Next(u64),
    /// The arrival of each element.
    EveryNext,
    /// `on_complete` or `on_error`, where the only action that is taken is a panic.
    End,
    /// Its `Drop`, unless a terminal signal came first.
    Release,
}

impl Step {
    pub(crate) fn moment(self) -> Option<Moment> {
        match self {
            Self::Inside(moment, _) | Self::Beside(moment, _) | Self::Leaving(moment, _) => {
                Some(moment)
            }
            _ => None,
        }
    }
}

/// A stream, and what is done to it.
#[derive(Clone, Debug)]
pub struct Case {
    pub length: u64,
    pub steps: Vec<Step>,
}

impl Case {
    pub fn new(length: u64, steps: impl IntoIterator<Item = Step>) -> Self {
        Self { length, steps: steps.into_iter().collect() }
    }

    pub fn has(&self, step: Step) -> bool {
        self.steps.contains(&step)
    }

    pub fn with(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.steps.extend(steps);
        self
    }

    /// Rust code that replays itst `tck`.
    pub fn snippet(&self) -> String {
        let Self { length, steps } = self;
        let import = "use rs_tck::{Action::*, Moment::*, Step::*};";
        format!("{import}\ntck.replay({length}, &{steps:?}).assert_conformant();")
    }
}
