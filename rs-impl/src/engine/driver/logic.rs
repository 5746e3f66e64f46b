//! Stages that have an input.

use rs_api::{Error, Publisher, Subscriber};

use crate::engine::{Context, Driver, Feeder, Home, Inlet, Operator, Scope, Scoped, Stage, Step};

/// A [`Stage`] that reads from upstream.
///
/// `Self` is part of a blueprint, and is cloned with it. What holds elements goes in `State`,
/// which each run makes afresh, so that elements need not be `Clone`.
pub trait Logic<I>: Send + 'static {
    type Item: Send + 'static;
    type State: Default + Send + 'static;

    fn step(
        &mut self,
        state: &mut Self::State,
        input: &mut Inlet<I>,
        cx: &mut Context<'_, impl Subscriber<Self::Item>>,
    ) -> Result<Step, Error>;

    fn home(&self) -> Home {
        Home::Caller
    }

    /// Called before upstream is connected.
    fn start(&mut self, _input: &mut Inlet<I>, _: &Scope) {}
}

/// A [`Logic`] as an operator.
#[derive(Clone)]
pub struct Staged<L>(pub L);

impl<I: Send + 'static, L: Logic<I>> Operator<I> for Scoped<Staged<L>> {
    type Item = L::Item;
    type Input<S: Subscriber<L::Item>> = Feeder<I>;

    fn wrap<S: Subscriber<L::Item>>(self, downstream: S) -> Feeder<I> {
        let (Self(Staged(logic), scope), (feeder, input)) = (self, Inlet::new());
        Flowing::new(logic, input).start(scope.pinned(), downstream);
        feeder
    }
}

pub struct Flowing<I, L: Logic<I>> {
    input: Inlet<I>,
    logic: L,
    state: L::State,
}

impl<I: Send + 'static, L: Logic<I>> Flowing<I, L> {
    pub fn new(logic: L, input: Inlet<I>) -> Self {
        Self { input, logic, state: L::State::default() }
    }

    fn start(mut self, scope: Scope, downstream: impl Subscriber<L::Item>) {
        self.logic.start(&mut self.input, &scope);
        let driver = Driver::new(scope);
        // Before the first step, so that even a cancel inside `on_subscribe` keeps its cause.
        self.input.attach(driver.control(), driver.clone().into());
        driver.start(self, downstream);
    }
}

impl<I: Send + 'static, L: Logic<I>> Stage for Flowing<I, L> {
    type Item = L::Item;

    #[inline]
    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<L::Item>>) -> Result<Step, Error> {
        self.logic.step(&mut self.state, &mut self.input, cx)
    }

    fn home(&self) -> Home {
        self.logic.home()
    }

    /// It ends when its input does.
    fn wind_down(&mut self, _: &Result<(), Error>) -> bool {
        false
    }
}

/// Passes on what its feeder gets, and asks upstream only for what the subscriber wants.
impl<T: Send + 'static> Publisher for Inlet<T> {
    type Item = T;

    fn subscribe<S: Subscriber<T>>(self, subscriber: S) {
        Flowing::new(Relay, self).start(Scope::default(), subscriber);
    }
}

pub struct Relay;

impl<T: Send + 'static> Logic<T> for Relay {
    type Item = T;
    type State = ();

    fn step(
        &mut self,
        (): &mut (),
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        // Not `relay`: a conversion to a trait must take no element that was not requested.
        input.pull_up_to(cx, cx.demand());
        input.pass_on(cx);
        Ok(input.outcome())
    }
}
