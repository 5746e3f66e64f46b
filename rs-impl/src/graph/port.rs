//! The ends of a junction that a graph connects.

use std::fmt;

use crate::{
    Sink, SinkDef, Source, SourceDef,
    blueprint::{
        part::Unscoped,
        picture::{Draw, Picture, PortName},
    },
    engine::{Emitter, Feeder, Inlet, Outlet, Ports},
};

/// An input of a junction: a [`Sink`] that one stream of its graph must end in.
pub type Input<T> = Sink<T, InputDef<T>>;

/// An output of a junction: a [`Source`] that one stream of its graph must start from.
pub type Output<T> = Source<T, OutputDef<T>>;

pub struct InputDef<T>(PortName, Feeder<T>);

pub struct OutputDef<T>(PortName, Emitter<T>);

impl<T> Draw for InputDef<T> {
    fn draw(&self, picture: &mut Picture) {
        picture.enter(&self.0);
    }
}

impl<T> Draw for OutputDef<T> {
    fn draw(&self, picture: &mut Picture) {
        picture.leave(&self.0);
    }
}

impl<T: Send + 'static> SinkDef<T> for InputDef<T> {
    type Mat = ();
    type Subscriber = Feeder<T>;
    type Part = Unscoped<Feeder<T>>;

    fn build(self) -> (Self::Part, ()) {
        (Unscoped(self.1), ())
    }
}

impl<T: Send + 'static> SourceDef for OutputDef<T> {
    type Item = T;
    type Mat = ();
    type Publisher = Emitter<T>;

    fn build(self) -> (Emitter<T>, ()) {
        (self.1, ())
    }
}

/// Opens the ports of a junction of your own, in [`Graph::junction`](super::Graph::junction).
pub struct JunctionPorts {
    pub(super) inputs: Vec<PortName>,
    pub(super) outputs: Vec<PortName>,
    pub(super) wiring: Ports,
    /// Whether it emits only when all its outputs have demand.
    pub(crate) is_lockstep: bool,
}

impl JunctionPorts {
    pub(super) fn new() -> Self {
        Self {
            inputs: Vec::new(),
            outputs: Vec::new(),
            wiring: Ports::default(),
            is_lockstep: false,
        }
    }

    /// An input: the graph's end of it, and the junction's.
    pub fn input<T: Send + 'static>(&mut self, name: &str) -> (Input<T>, Inlet<T>) {
        let (name, (feeder, inlet)) = (PortName::from(name), self.wiring.inlet());
        self.inputs.push(name.clone());
        (Sink::from_def(InputDef(name, feeder)), inlet)
    }

    /// An output: the junction's end of it, and the graph's.
    pub fn output<T: Send + 'static>(&mut self, name: &str) -> (Outlet<T>, Output<T>) {
        let (name, (outlet, emitter)) = (PortName::from(name), self.wiring.outlet());
        self.outputs.push(name.clone());
        (outlet, Source::from_def(OutputDef(name, emitter)))
    }
}

impl fmt::Debug for JunctionPorts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("JunctionPorts");
        fields.field("inputs", &self.inputs).field("outputs", &self.outputs).finish()
    }
}

/// Says how many ports a junction has on one side. An array of names gives an array of ports, and a
/// number gives a `Vec` of ports that are named from 0 up.
///
/// The names appear in pictures and errors. A junction's method panics if there are none.
pub trait PortNames {
    /// One `P` for each name.
    type Of<P>;

    #[doc(hidden)]
    fn count(&self) -> usize;

    #[doc(hidden)]
    fn each<P>(self, open: impl FnMut(&str) -> P) -> Self::Of<P>;
}

impl<const N: usize> PortNames for [&str; N] {
    type Of<P> = [P; N];

    fn count(&self) -> usize {
        N
    }

    fn each<P>(self, open: impl FnMut(&str) -> P) -> [P; N] {
        self.map(open)
    }
}

impl PortNames for usize {
    type Of<P> = Vec<P>;

    fn count(&self) -> usize {
        *self
    }

    fn each<P>(self, mut open: impl FnMut(&str) -> P) -> Vec<P> {
        (0..self).map(|index| open(&index.to_string())).collect()
    }
}
