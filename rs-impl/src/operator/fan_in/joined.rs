//! What a junction that joins streams has in common with its operator.

use std::ops::{Deref, DerefMut};

use rs_api::{Error, Publisher, Subscriber};

use crate::{
    FlowDef, Source, SourceDef,
    blueprint::picture::{Draw, Label, Picture},
    engine::{Context, Fed, Feeder, Inlet, Operator, Scope, Stage, Step},
};

/// A way to make one stream of several. `Self` is part of a blueprint, and is cloned with it.
pub trait FanIn<L, R = L>: Send + 'static {
    type Item: Send + 'static;
    /// A pair, or [`Inlets`] if there may be any number.
    type Inlets: From<(Inlet<L>, Inlet<R>)> + Send + 'static;

    fn step(
        &mut self,
        inlets: &mut Self::Inlets,
        cx: &mut Context<'_, impl Subscriber<Self::Item>>,
    ) -> Result<Step, Error>;
}

/// A [`FanIn`] that runs.
pub struct Joining<L, R, J: FanIn<L, R>>(pub J, pub J::Inlets);

impl<L: 'static, R: 'static, J: FanIn<L, R>> Stage for Joining<L, R, J> {
    type Item = J::Item;

    #[inline]
    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<J::Item>>) -> Result<Step, Error> {
        self.0.step(&mut self.1, cx)
    }
}

pub struct Inlets<T>(pub Vec<Inlet<T>>);

impl<T> From<(Inlet<T>, Inlet<T>)> for Inlets<T> {
    fn from((first, second): (Inlet<T>, Inlet<T>)) -> Self {
        Self(vec![first, second])
    }
}

impl<T> Deref for Inlets<T> {
    type Target = Vec<Inlet<T>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Inlets<T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A [`FanIn`] as an operator, whose second input is the source `D`.
#[derive(Clone)]
pub struct Joined<D, J> {
    label: Label,
    other: D,
    fan_in: J,
    /// For the picture, whose first input is the one that must emit first.
    other_leads: bool,
}

impl<D, J> Joined<D, J> {
    pub fn new<R>(label: impl Into<Label>, other: Source<R, D>, fan_in: J) -> Self {
        Self { label: label.into(), other: other.def, fan_in, other_leads: false }
    }

    pub fn led_by_the_other(self) -> Self {
        Self { other_leads: true, ..self }
    }
}

impl<D: Draw, J> Draw for Joined<D, J> {
    fn draw(&self, picture: &mut Picture) {
        let mut inputs = [picture.cut(), picture.apart(|picture| self.other.draw(picture))];
        inputs.rotate_left(self.other_leads.into());
        picture.join(self.label, inputs);
    }
}

impl<L: Send + 'static, D: SourceDef, J: FanIn<L, D::Item>> FlowDef<L> for Joined<D, J> {
    type Item = J::Item;
    type Mat = ();
    type Operator = Built<D::Publisher, J>;

    fn build(self, scope: &Scope) -> (Self::Operator, ()) {
        (Built(self.other.build(scope).0, self.fan_in, scope.clone()), ())
    }
}

pub struct Built<P, J>(P, J, Scope);

impl<L: Send + 'static, P, J: FanIn<L, P::Item>> Operator<L> for Built<P, J>
where
    P: Publisher + Send + 'static,
{
    type Item = J::Item;
    type Input<S: Subscriber<J::Item>> = Feeder<L>;

    fn wrap<S: Subscriber<J::Item>>(self, downstream: S) -> Feeder<L> {
        let (Self(other, fan_in, scope), (feeder, input)) = (self, Inlet::new());
        let handle = input.handle();
        let stage = Joining(fan_in, (input, Inlet::from_publisher(other)).into());
        Fed::start(stage, &[handle], scope, downstream);
        feeder
    }
}
