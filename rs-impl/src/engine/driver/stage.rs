//! The state machine that an operator writes.

use std::sync::Arc;

use rs_api::{Error, Publisher, Subscriber};

use crate::engine::{AnyMailbox, Context, Driver, Scope, Scoped};

/// A sequential state machine with one output. The [module's page](crate::stage) has an example.
///
/// Its driver calls [`step`](Self::step) whenever something may have changed: demand came, an inlet
/// has news, or an alarm is due. Steps never overlap, and may come when nothing has changed.
/// However the stream ends, the stage is dropped before its subscriber hears of it.
#[doc(alias("GraphStage", "GraphStageLogic"))]
pub trait Stage: Send + 'static {
    /// The type of the elements that it emits.
    type Item: Send + 'static;

    /// Does a bounded amount of work, and does not block. An error or a panic fails the stream.
    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Self::Item>>) -> Result<Step, Error>;

    /// Called before the drop, if the stream has failed or was cancelled with a cause.
    fn halted(&mut self, _cause: &Error) {}

    /// Where its steps run. A stage that polls a foreign future or stream with its
    /// [waker](Context::waker) needs a task, since that may be woken under a lock.
    fn home(&self) -> Home {
        Home::Caller
    }

    /// Called before each step once sources are to end so. True ends the stream in its place.
    #[doc(hidden)]
    fn wind_down(&mut self, _end: &Result<(), Error>) -> bool {
        true
    }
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
    /// On the thread that brings the change. Inside Tokio, long work moves to a task.
    Caller,
    /// On a Tokio task of its own. The name goes into the error if there is no runtime.
    Task(&'static str),
}

impl<G: Stage> Publisher for Scoped<G> {
    type Item = G::Item;

    fn subscribe<S: Subscriber<G::Item>>(self, subscriber: S) {
        Driver::new(self.1.or_inherited()).start(self.0, subscriber);
    }
}

/// A stage that owns its inlets, and so ends when they do.
pub struct Fed<G>(G);

/// An inlet, as seen from outside its stage.
#[derive(Clone)]
pub struct InletHandle(pub(crate) Arc<dyn AnyMailbox>);

impl InletHandle {
    /// Says that the inlet closes a loop. Call it before the stage starts.
    pub fn mark_as_feedback(&self) {
        self.0.mark_as_feedback();
    }
}

impl<G: Stage> Fed<G> {
    pub fn start(
        stage: G,
        inlets: &[InletHandle],
        scope: Scope,
        subscriber: impl Subscriber<G::Item>,
    ) {
        let driver = Driver::new(scope.pinned());
        // So that a cancel keeps its cause even for an inlet that has not been pulled.
        inlets
            .iter()
            .for_each(|inlet| driver.control().register_upstream(Arc::downgrade(&inlet.0) as _));
        driver.start(Self(stage), subscriber);
    }
}

impl<G: Stage> Stage for Fed<G> {
    type Item = G::Item;

    #[inline]
    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<G::Item>>) -> Result<Step, Error> {
        self.0.step(cx)
    }

    fn halted(&mut self, cause: &Error) {
        self.0.halted(cause);
    }

    fn home(&self) -> Home {
        self.0.home()
    }

    fn wind_down(&mut self, _: &Result<(), Error>) -> bool {
        false
    }
}
