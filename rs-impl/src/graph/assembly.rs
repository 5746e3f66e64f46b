//! A graph that is wired, and how it starts.

use std::{ops::Range, sync::Arc};

use tokio::sync::oneshot;

use super::{
    Graph, Placed, Shape,
    liveness::{name_suspects, prepare_diamonds, prepare_loops},
    loops::Loops,
};
use crate::{
    RunnableDef,
    blueprint::{
        part::{Change, Start, Starter},
        picture::{Draw, Picture},
    },
    engine::Switch,
};

/// The definition of a graph of any shape.
#[derive(Clone)]
pub struct GraphDef<A>(pub(super) A);

impl<A: Draw> Draw for GraphDef<A> {
    fn draw(&self, picture: &mut Picture) {
        self.0.draw(picture);
    }
}

pub trait Assemble: Draw + Send + 'static {
    type Shape: Shape;

    fn assemble(self) -> Assembly<Self::Shape>;
}

/// A closure that wires a fresh graph for each use.
#[derive(Clone)]
pub struct Recipe<F>(pub(super) F);

impl<S: Shape, F: FnOnce(&mut Graph) -> S + Clone + Send + 'static> Assemble for Recipe<F> {
    type Shape = S;

    fn assemble(self) -> Assembly<S> {
        Assembly::of(self.0)
    }
}

impl<S: Shape, F: FnOnce(&mut Graph) -> S + Clone> Draw for Recipe<F> {
    fn draw(&self, picture: &mut Picture) {
        Assembly::of(self.0.clone()).draw(picture);
    }
}

/// One stream of a graph.
pub(super) trait Line: Send {
    fn def(&self) -> &dyn Draw;
    fn build(self: Box<Self>) -> Starter;
}

impl<D: RunnableDef> Line for (D, oneshot::Sender<D::Mat>) {
    fn def(&self) -> &dyn Draw {
        &self.0
    }

    fn build(self: Box<Self>) -> Starter {
        let (stream, mat) = self.0.build();
        _ = self.1.send(mat);
        Starter::new(|(), scope| stream.start(scope))
    }
}

pub struct Assembly<S> {
    pub(super) graph: Graph,
    shape: S,
}

impl<S: Shape> Assemble for Assembly<S> {
    type Shape = S;

    fn assemble(self) -> Self {
        self
    }
}

impl<S: Shape> Draw for Assembly<S> {
    fn draw(&self, picture: &mut Picture) {
        self.draw_junctions(picture);
        self.draw_streams(picture);
    }
}

impl<S: Shape> Assembly<S> {
    pub(super) fn of(wire: impl FnOnce(&mut Graph) -> S) -> Self {
        let mut graph = Graph { junctions: Vec::new(), lines: Vec::new() };
        let shape = wire(&mut graph);
        Self { graph, shape }
    }

    /// Its picture, in which the junctions come first.
    pub(super) fn picture(&self) -> Picture {
        let (mut picture, (input, output)) = (Picture::default(), self.shape.ends());
        self.draw_junctions(&mut picture);
        picture.stream((input.is_some(), output.is_some()), |picture| self.draw_streams(picture));
        picture
    }

    fn draw_junctions(&self, picture: &mut Picture) {
        for Placed { name, role, ports, .. } in &self.graph.junctions {
            picture.junction(name.clone(), *role, [&ports.inputs, &ports.outputs]);
        }
    }

    fn draw_streams(&self, picture: &mut Picture) {
        let (input, output) = self.shape.ends();
        input.inspect(|sink| sink.draw(picture));
        for line in &self.graph.lines {
            picture.cut();
            line.def().draw(picture);
        }
        picture.cut();
        output.inspect(|source| source.draw(picture));
    }

    /// For each stream, a junction of the loop that it is part of.
    fn lines_in_loops(&self) -> Vec<Option<usize>> {
        let mut picture = Picture::default();
        self.draw_junctions(&mut picture);
        let edges = Vec::from_iter(self.graph.lines.iter().map(|line| {
            let first = picture.edges.len();
            picture.apart(|picture| line.def().draw(picture));
            first..picture.edges.len()
        }));
        let (loops, junctions) = (Loops::of(&picture), self.graph.junctions.len());
        let junction_of = |own: Range<usize>| {
            let mut edges = picture.edges[own].iter();
            Some(edges.find(|it| loops.contains(it) && it.to.node < junctions)?.to.node)
        };
        edges.into_iter().map(junction_of).collect()
    }

    /// Builds every stream. The open ends are left to the caller, with the settings for them.
    pub(super) fn build(self) -> (Starter, S, Change) {
        let (picture, in_loops) = (self.picture(), self.lines_in_loops());
        let (loops, Graph { mut junctions, lines }) = (Loops::of(&picture), self.graph);
        prepare_loops(&mut junctions, &picture, &loops);
        prepare_diamonds(&junctions, &picture);
        name_suspects(&mut junctions, &picture);
        let in_loops =
            in_loops.into_iter().map(|node| junctions[node?].ports.wiring.in_loop.clone());
        let in_loops = Vec::from_iter(in_loops);
        let mut junctions = Vec::from_iter(junctions.into_iter().enumerate());
        // Downstream first, so that each finds all its demand in place.
        junctions.sort_by_key(|(node, _)| loops.component(*node));

        let lines = Vec::from_iter(lines.into_iter().map(Line::build).zip(in_loops));
        let start = Starter::new(|(), scope| {
            for (line, in_loop) in lines {
                let looped = in_loop.map(|of| scope.with(|settings| settings.in_loop = Some(of)));
                line.start(looped.as_ref().unwrap_or(scope));
            }
            for (_, Placed { ports, junction, .. }) in junctions {
                ports.wiring.start(junction, scope);
            }
        });
        let failure = Arc::<Switch>::default();
        (start, self.shape, Arc::new(move |settings| settings.graph = Some(failure.clone())))
    }
}
