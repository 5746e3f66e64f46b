//! A graph that is wired, and how it starts.

use std::{mem, ops::Range, sync::Arc};

use tokio::sync::oneshot;

use super::{Graph, Placed, Shape, loops::Loops};
use crate::{
    RunnableDef,
    blueprint::{
        part::{Change, Start, Starter},
        picture::{Draw, Picture, Role},
    },
    engine::{Port, Switch},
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

    /// For each stream, whether it is part of a loop.
    fn lines_in_loops(&self) -> Vec<bool> {
        let mut picture = Picture::default();
        self.draw_junctions(&mut picture);
        let edges = Vec::from_iter(self.graph.lines.iter().map(|line| {
            let first = picture.edges.len();
            picture.apart(|picture| line.def().draw(picture));
            first..picture.edges.len()
        }));
        let loops = Loops::of(&picture);
        let is_in_loop = |own: Range<usize>| picture.edges[own].iter().any(|it| loops.contains(it));
        edges.into_iter().map(is_in_loop).collect()
    }

    /// Builds every stream. The open ends are left to the caller, with the settings for them.
    pub(super) fn build(self) -> (Starter, S, Change) {
        let (picture, in_loops) = (self.picture(), self.lines_in_loops());
        let (loops, Graph { junctions, lines }) = (Loops::of(&picture), self.graph);
        prepare_loops(&junctions, &picture, &loops);
        prepare_diamonds(&junctions, &picture);
        let mut junctions = Vec::from_iter(junctions.into_iter().enumerate());
        // Downstream first, so that each finds all its demand in place.
        junctions.sort_by_key(|(node, _)| loops.component(*node));

        let lines = Vec::from_iter(lines.into_iter().map(Line::build).zip(in_loops));
        let start = Starter::new(|(), scope| {
            let looped = scope.with(|settings| settings.is_in_loop = true);
            for (line, is_in_loop) in lines {
                line.start(if is_in_loop { &looped } else { scope });
            }
            for (_, Placed { ports, junction, .. }) in junctions {
                ports.wiring.start(junction, scope);
            }
        });
        let failure = Arc::<Switch>::default();
        (start, self.shape, Arc::new(move |settings| settings.graph = Some(failure.clone())))
    }
}

/// Gives each loop room to move, and ends it when nothing wants what comes out of it.
fn prepare_loops(junctions: &[Placed], picture: &Picture, loops: &Loops) {
    let mut ports: Vec<[Vec<Arc<Port>>; 2]> = vec![Default::default(); loops.count()];
    for edge in &picture.edges {
        let (from, is_inside) = (junctions.get(edge.from.node), loops.contains(edge));
        if let Some(Placed { ports: own, .. }) = from.filter(|it| it.ports.outputs.len() > 1) {
            let port = own.wiring.outlets[edge.from.index].clone();
            let [inner, exits] = &mut ports[loops.component(edge.from.node)];
            if is_inside { inner.push(port) } else { exits.push(port) }
        }
        if let Some(to) = junctions.get(edge.to.node).filter(|_| is_inside)
            && to.ports.inputs.len() > 1
            && matches!(to.role, Role::Merges | Role::Passes)
        {
            to.ports.wiring.inlets[edge.to.index].mark_as_feedback();
        }
    }
    for [inner, exits] in ports.iter().filter(|[inner, _]| !inner.is_empty()) {
        inner.iter().for_each(|port| port.mark_as_buffered());
        Port::follow(inner, exits);
    }
}

/// A zip takes no more from one branch while it waits for the other. So where branches that move in
/// lockstep lead to zips, each gets room to fall behind.
fn prepare_diamonds(junctions: &[Placed], picture: &Picture) {
    let Picture { nodes, edges, .. } = picture;
    let mut inputs = vec![Vec::new(); nodes.len()];
    edges.iter().for_each(|edge| inputs[edge.to.node].push(&edge.from));
    let mut reached = Vec::from_iter(nodes.iter().map(|node| node.role == Role::Zips));
    let mut unvisited = Vec::from_iter((0..nodes.len()).filter(|&node| reached[node]));
    let mut zipped = vec![Vec::new(); nodes.len()];
    while let Some(node) = unvisited.pop() {
        for from in &inputs[node] {
            zipped[from.node].push(from.index);
            unvisited.extend((!mem::replace(&mut reached[from.node], true)).then_some(from.node));
        }
    }
    for (Placed { ports, .. }, outputs) in junctions.iter().zip(zipped) {
        if ports.is_lockstep && outputs.len() > 1 {
            outputs.into_iter().for_each(|index| ports.wiring.outlets[index].mark_as_buffered());
        }
    }
}
