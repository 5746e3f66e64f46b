//! The state machine that an operator writes.

use rs_api::{Error, Publisher, Subscriber};

use super::{Context, Scoped, driver::Driver};

/// A sequential state machine with one output.
///
/// The driver calls [`step`](Self::step) whenever something may have changed: demand came, an
/// inlet has news, or the waker was woken. Steps never overlap. A panic in one fails the stream.
/// However the stream ends, the stage is dropped before its subscriber hears of it.
pub trait Stage: Send + 'static {
    type Item: Send + 'static;

    /// Does a bounded amount of work. An error fails the stream, as one that arose here.
    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Self::Item>>) -> Result<Step, Error>;

    fn home(&self) -> Home {
        Home::Caller
    }

    /// Called before the drop, if the stream has failed or was cancelled with a cause.
    fn halted(&mut self, _cause: &Error) {}

    /// Called before each step of a graceful shutdown. True completes the stream in its place.
    fn wind_down(&mut self) -> bool {
        true
    }
}

/// What is to follow a step.
pub enum Step {
    /// Another step when something changes, or at once if this one emitted.
    Wait,
    /// Another step at once.
    Again,
    /// The end of the stream.
    Complete,
    /// The end of the stream, with a failure that arose elsewhere.
    Fail(Error),
}

impl Step {
    /// The step of a stage that would wait for two things. An end counts as a wait.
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
#[derive(Clone, Copy)]
pub enum Home {
    /// On the thread that brings the change. Inside Tokio, long work moves to a task.
    Caller,
    /// On a Tokio task of its own. The name is the operator's, for when there is no runtime.
    Task(&'static str),
}

impl<G: Stage> Publisher for Scoped<G> {
    type Item = G::Item;

    fn subscribe<S: Subscriber<G::Item>>(self, subscriber: S) {
        Driver::new(self.1.or_inherited()).start(self.0, subscriber);
    }
}
