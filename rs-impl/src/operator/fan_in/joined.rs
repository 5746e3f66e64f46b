//! An operator whose second input is a source.

use crate::{
    FlowDef, Source, SourceDef,
    blueprint::picture::{Draw, Label, Picture},
    engine::{Inlet, Operator, Staged},
};

pub struct Joined<D: SourceDef, A, Op> {
    label: Label,
    other: D,
    arguments: A,
    make: fn(D::Publisher, A) -> Op,
    /// For the picture, whose first input is the one that must emit first.
    other_leads: bool,
}

impl<D: SourceDef, A, Op> Joined<D, A, Op> {
    pub fn new(
        label: impl Into<Label>,
        other: Source<D::Item, D>,
        arguments: A,
        make: fn(D::Publisher, A) -> Op,
    ) -> Self {
        Self { label: label.into(), other: other.def, arguments, make, other_leads: false }
    }

    pub fn led_by_the_other(self) -> Self {
        Self { other_leads: true, ..self }
    }
}

type Make<L, R, A, G> = fn(A, Inlet<L>, Inlet<R>) -> G;

/// A stage with two inputs, of which the second is the source `D`.
pub type Paired<L, D, A, G> = Joined<
    D,
    (A, Make<L, <D as SourceDef>::Item, A, G>),
    Staged<L, (Inlet<<D as SourceDef>::Item>, A, Make<L, <D as SourceDef>::Item, A, G>), G>,
>;

pub fn paired<L, D: SourceDef, A, G>(
    label: impl Into<Label>,
    other: Source<D::Item, D>,
    arguments: A,
    make: Make<L, D::Item, A, G>,
) -> Paired<L, D, A, G> {
    Joined::new(label, other, (arguments, make), |other, (arguments, make)| {
        let parts = (Inlet::from_publisher(other), arguments, make);
        Staged(parts, |(right, arguments, make), left| make(arguments, left, right))
    })
}

impl<D: SourceDef + Clone, A: Clone, Op> Clone for Joined<D, A, Op> {
    fn clone(&self) -> Self {
        Self { other: self.other.clone(), arguments: self.arguments.clone(), ..*self }
    }
}

impl<D: SourceDef, A, Op> Draw for Joined<D, A, Op> {
    fn draw(&self, picture: &mut Picture) {
        let mut inputs = [picture.cut(), picture.apart(|picture| self.other.draw(picture))];
        inputs.rotate_left(self.other_leads.into());
        picture.join(self.label, inputs);
    }
}

impl<L, D: SourceDef, A: Send + 'static, Op: Operator<L>> FlowDef<L> for Joined<D, A, Op> {
    type Item = Op::Item;
    type Mat = ();
    type Operator = Op;

    fn build(self) -> (Op, ()) {
        ((self.make)(self.other.build().0, self.arguments), ())
    }
}
