//! The state machine that an operator writes, and the ways to start one.

use rs_api::{Error, Publisher, Subscriber};

use super::{Context, Feeder, Inlet, driver::Driver};

/// A sequential state machine with one output.
///
/// The driver calls [`step`](Self::step) whenever something may have changed: demand came, an
/// inlet has news, or the waker was woken. Steps never overlap. A panic in one fails the stream.
/// However the stream ends, the stage is dropped before its subscriber hears of it.
pub trait Stage: Send + 'static {
    type Item: Send + 'static;

    /// Does a bounded amount of work. An error fails the stream.
    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Self::Item>>) -> Result<Step, Error>;
}

/// What is to follow a step.
pub enum Step {
    /// Another step when something changes, or at once if this one emitted.
    Wait,
    /// Another step at once.
    Again,
    /// The end of the stream.
    Complete,
}

/// Where a stage's steps run.
#[derive(Clone, Copy)]
pub enum Home {
    /// On the thread that brings the change. Inside Tokio, long work moves to a task.
    Caller,
    /// On a Tokio task of its own. The name is the operator's, for when there is no runtime.
    Task(&'static str),
}

/// A stage as a publisher, run by its callers.
pub struct Staged<G>(pub G);

impl<G: Stage> Publisher for Staged<G> {
    type Item = G::Item;

    fn subscribe<S: Subscriber<G::Item>>(self, subscriber: S) {
        Driver::new().start(self.0, subscriber, Home::Caller);
    }
}

/// Starts a stage that reads from an inlet, and returns the subscriber that feeds it.
pub fn start_flow<I: Send + 'static, G: Stage>(
    downstream: impl Subscriber<G::Item>,
    home: Home,
    stage: impl FnOnce(Inlet<I>) -> G,
) -> Feeder<I> {
    let (feeder, inlet) = Inlet::new();
    start_on(inlet, downstream, home, stage);
    feeder
}

fn start_on<I: Send + 'static, G: Stage>(
    mut inlet: Inlet<I>,
    downstream: impl Subscriber<G::Item>,
    home: Home,
    stage: impl FnOnce(Inlet<I>) -> G,
) {
    let driver = Driver::new();
    // Before the first step, so that even a cancel inside `on_subscribe` keeps its cause.
    inlet.attach(driver.control(), driver.clone().into());
    driver.start(stage(inlet), downstream, home);
}

/// Passes on what its feeder gets, and asks upstream only for what the subscriber wants.
impl<T: Send + 'static> Publisher for Inlet<T> {
    type Item = T;

    fn subscribe<S: Subscriber<T>>(self, subscriber: S) {
        start_on(self, subscriber, Home::Caller, |input| Relay { input, buffer: None });
    }
}

/// The stage that passes its input on.
pub struct Relay<T> {
    pub input: Inlet<T>,
    /// How far to read ahead. Without it, upstream is asked only for what downstream wants.
    pub buffer: Option<usize>,
}

impl<T: Send + 'static> Stage for Relay<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let window = self.buffer.unwrap_or(cx.demand());
        self.input.pull(cx, window);
        self.input.emit(cx);
        self.input.outcome()
    }
}
