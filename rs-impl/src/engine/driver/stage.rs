//! The state machine that an operator writes.

use std::any::type_name;

use rs_api::{Error, Publisher, Subscriber};

use crate::engine::{
    Context, Driver, Feeder, Inlet, NoSteps, Operator, Scope, ScopedPublisher, Stepped, Steps,
    stall, subscribe_in_its_scope,
};

/// A sequential state machine with one output. The [module's page](crate::stage) has an example.
///
/// Its driver calls [`step`](Self::step) whenever something may have changed: demand came, an inlet
/// has changed, or an alarm is due. Steps never overlap, and may come when nothing has changed.
/// However the stream ends, the stage is dropped before its subscriber hears of it.
#[doc(alias("GraphStage", "GraphStageLogic"))]
pub trait Stage: Send + 'static {
    /// The type of the elements that it emits.
    type Item: Send + 'static;

    /// Whether it is a source that makes its next element whenever it is asked, and waits for no event.
    #[doc(hidden)]
    const GENERATES: bool = false;

    /// Whether it is a source that gives its stream by [`into_steps`](Self::into_steps) too.
    #[doc(hidden)]
    const IS_AT_HAND: bool = false;

    /// Does a bounded amount of work, and does not block. An error or a panic fails the stream.
    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Self::Item>>) -> Result<Step, Error>;

    /// Called before the drop, if the stream has failed or was cancelled with a cause.
    fn halted(&mut self, _cause: &Error) {}

    /// Where its steps run. A task of its own is faster for a stage that is often
    /// [woken](Context::waker).
    fn home(&self) -> Home {
        Home::Caller
    }

    /// What a source does about a graceful stop. It is asked before each step from then on. `end` is
    /// an error if the reason is that its graph has failed. A stage with an upstream ends with that.
    fn wind_down(&mut self, _end: &Result<(), Error>) -> WindDown {
        WindDown::Complete
    }

    /// What is known of a source's length, which decides what a graceful stop has cut off.
    fn length(&self) -> Length {
        Length::Unknown
    }

    /// Whether it awaits nothing at present, though clones of its waker live.
    #[doc(hidden)]
    fn is_at_rest(&self) -> bool {
        false
    }

    #[doc(hidden)]
    fn into_steps(self) -> impl Steps<Self::Item>
    where
        Self: Sized,
    {
        NoSteps::unreachable()
    }

    /// Its name in an error.
    #[doc(hidden)]
    fn name() -> Option<String> {
        Some(stall::operator_name(type_name::<Self>()))
    }
}

/// What is known of a source's length. See [`Stage::length`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// It is sure to end. As an inner stream, it may do so after a kill switch's shutdown.
    Finite,
    /// It may have an end. As an inner stream, a kill switch fails it rather than hide a cut.
    Unknown,
    /// It has no end of its own, so it is whole wherever it stops.
    Endless,
}

impl Length {
    /// From the `size_hint` of an iterator or a stream.
    pub fn of((least, most): (usize, Option<usize>)) -> Self {
        match most {
            None if least == usize::MAX => Self::Endless,
            // So many take centuries. A range up to `u64::MAX` is how people write "for ever".
            _ if least as u64 >= 1 << 62 => Self::Endless,
            Some(most) if most < i32::MAX as usize => Self::Finite,
            _ => Self::Unknown,
        }
    }
}

/// What a source does about a graceful stop. See [`Stage::wind_down`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindDown {
    /// It completes now.
    Complete,
    /// It has closed its intake. Its steps go on, until it has emitted what it had accepted.
    Drain,
    /// It fails now with [`Stopped`](rs_api::ErrorKind::Stopped), since its elements are arbitrary
    /// pieces of a whole, such as the chunks of a file.
    Cut,
    /// Its steps go on, since it had come to its end before the stop.
    Ignore,
}

/// What is to follow a step.
#[derive(Debug)]
pub enum Step {
    /// Another step when something changes, or at once if this one emitted.
    Wait,
    /// Another step at once.
    Again,
    /// The end of the stream.
    Complete,
    /// The end of the stream, with a failure that arose elsewhere. An `Err` from the step differs
    /// in that it [names](Error::section) the stage's section.
    Fail(Error),
}

impl Step {
    /// The step of a stage that would wait for two things. An end counts as a wait.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if matches!(self, Self::Again) || matches!(other, Self::Again) {
            Self::Again
        } else {
            Self::Wait
        }
    }
}

impl From<Result<(), Error>> for Step {
    fn from(end: Result<(), Error>) -> Self {
        end.map_or_else(Self::Fail, |()| Self::Complete)
    }
}

/// Where a stage's steps run.
#[derive(Clone, Copy, Debug)]
pub enum Home {
    /// On the thread that requests or delivers. Inside Tokio, long work moves to a task. So does a
    /// step that the stage's [waker](Context::waker) brings about; outside Tokio that takes a thread.
    Caller,
    /// On a Tokio task of its own. The name goes into the error if there is no runtime.
    Task(&'static str),
}

/// A stage with no upstream, as a publisher.
pub struct Driven<G>(pub G);

impl<G: Stage> ScopedPublisher for Driven<G> {
    fn subscribe_in<S: Subscriber<G::Item>>(self, subscriber: S, scope: &Scope) {
        Driver::new(scope.clone(), &[]).start(self.0, subscriber);
    }
}

impl<G: Stage> Publisher for Driven<G> {
    subscribe_in_its_scope!(G::Item);
    const IS_AT_HAND: bool = G::IS_AT_HAND;

    #[inline]
    fn into_steps(self) -> impl Iterator<Item = Stepped<G::Item>> + Send + 'static {
        self.0.into_steps()
    }
}

/// A stage with an upstream, as an operator: its arguments, and the function that makes it for each
/// run. It is `Clone` when the arguments are.
pub struct Staged<I, A, G>(pub A, pub fn(A, Inlet<I>) -> G);

impl<I, A: Clone, G> Clone for Staged<I, A, G> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1)
    }
}

impl<I: Send + 'static, A: Send + 'static, G: Stage> Operator<I> for Staged<I, A, G> {
    type Item = G::Item;
    type Input<S: Subscriber<G::Item>> = Feeder<I>;

    fn wrap<S: Subscriber<G::Item>>(self, downstream: S, scope: &Scope) -> Feeder<I> {
        let (feeder, input) = Inlet::new();
        let driver = Driver::new(scope.pinned(), &[input.handle()]);
        driver.start(self.1(self.0, input), downstream);
        feeder
    }
}
