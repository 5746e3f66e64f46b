//! Turns a case into streams, with an edge on each side of every part.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
    mpsc::{Receiver, channel},
};

use proptest::sample::Index;
use rs_impl::prelude::*;

use super::{
    case::Case,
    edge::Edge,
    hub::{HubKind, Ports},
    link::Link,
    upset::Upset,
};
use crate::model::{
    junction::{Kind, Node},
    stream::Stream,
    token::{Item, Token},
};

#[derive(Debug)]
pub enum Role<'a> {
    Source(&'a Stream),
    Link(&'a Link),
    Junction(Kind),
    Hub(HubKind),
    /// With its place among the results.
    Sink(usize),
}

/// One piece of the graph, and the edges into it and out of it.
pub struct Part<'a> {
    pub role: Role<'a>,
    pub token: Token,
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
}

/// A stream so far, and its last edge.
type Open = (usize, BoxSource<Item>);
type Stamps = Arc<AtomicU64>;
pub type Outcome = Completion<Vec<Item>>;

pub struct Wiring<'a> {
    pub case: &'a Case,
    pub upset: Arc<Upset>,
    pub parts: Vec<Part<'a>>,
    pub edges: Vec<Edge>,
    open: Vec<Open>,
    lines: Vec<BoxRunnable>,
    outcomes: Vec<Receiver<Outcome>>,
    /// How many of the case's sources and rows have been used.
    sources: usize,
    rows: usize,
}

fn in_turn<'a, T>(all: &'a [T], used: &mut usize) -> &'a T {
    *used += 1;
    &all[(*used - 1) % all.len()]
}

impl<'a> Wiring<'a> {
    pub fn new(case: &'a Case) -> Self {
        let upset = Arc::new(Upset::new(case.plan, case.buffer));
        let (parts, edges, open, lines, outcomes) = Default::default();
        Self { case, upset, parts, edges, open, lines, outcomes, sources: 0, rows: 0 }
    }

    /// Streams with no junction run outside a graph, where a failure does not reach so far.
    pub fn is_a_graph(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.role, Role::Junction(_)))
    }

    pub fn start(&mut self) -> Vec<Outcome> {
        let graph = Graph::build_once(|g| {
            self.source();
            self.case.nodes.iter().for_each(|(node, hub)| self.node(g, node, *hub));
            std::mem::take(&mut self.open).into_iter().for_each(|open| self.sink(open));
            if self.is_a_graph() {
                self.lines.drain(..).for_each(|line| _ = g.add(line));
            }
        });
        self.upset.materializer.run(graph.unwrap());
        self.lines.drain(..).for_each(|line| self.upset.materializer.run(line));
        self.outcomes.drain(..).map(|outcome| outcome.try_recv().unwrap()).collect()
    }

    fn edge(&mut self, source: BoxSource<Item>) -> Open {
        let index = self.edges.len();
        self.edges.push(Edge::new(index, self.upset.clone()));
        (index, source.via(Flow::from_processor(self.edges[index].clone())).boxed())
    }

    fn source(&mut self) {
        let (stream, fuse) = in_turn(&self.case.sources, &mut self.sources);
        let token = Token::blowing_at(*fuse);
        let open = self.edge(stream.source(&token).boxed());
        let role = Role::Source(stream);
        self.parts.push(Part { role, token, inputs: vec![], outputs: vec![open.0] });
        self.row(open);
    }

    fn row(&mut self, mut open: Open) {
        for (link, fuse) in in_turn(&self.case.rows, &mut self.rows) {
            let (token, inputs) = (Token::blowing_at(*fuse), vec![open.0]);
            open = self.edge(open.1.via(link.flow(&token, &self.upset)).boxed());
            self.parts.push(Part { role: Role::Link(link), token, inputs, outputs: vec![open.0] });
        }
        self.open.push(open);
    }

    fn node(&mut self, g: &mut Graph, &(kind, width, ref picks): &Node, hub: Option<HubKind>) {
        let token = Token::default();
        let (role, (sinks, sources)): (_, Ports) = match (hub, kind) {
            (Some(hub), _) => (Role::Hub(hub), hub.ports(width, self.case.buffer, &token)),
            (None, Kind::Source(_)) => return self.source(),
            (None, _) => {
                let (inputs, outputs) = kind.ports(g, width);
                let inputs = inputs.into_iter().map(Sink::boxed).collect();
                (Role::Junction(kind), (inputs, outputs.into_iter().map(Source::boxed).collect()))
            }
        };
        let (waits, stamps) = (hub.is_none() && kind.holds_inputs_up(), Arc::default());
        let feed = |(sink, pick)| self.feed(sink, pick, waits, Arc::clone(&stamps));
        let inputs = sinks.into_iter().zip(picks).map(feed).collect();
        let outputs = sources.into_iter().map(|source| self.output(source)).collect();
        self.parts.push(Part { role, token, inputs, outputs });
    }

    /// Each element that enters a junction gets a greater value than any before it.
    fn feed(&mut self, sink: BoxSink<Item>, pick: &Index, waits: bool, stamps: Stamps) -> usize {
        if self.open.is_empty() {
            self.source();
        }
        let (_, mut source) = self.open.remove(pick.index(self.open.len()));
        if waits {
            source = source.buffer(usize::MAX, Overflow::Backpressure).boxed();
        }
        let stamp = move |x: Item| {
            let value = stamps.fetch_add(100, Relaxed) + x.0 % 100;
            x.with(value)
        };
        let (edge, source) = self.edge(source.map(stamp).boxed());
        self.lines.push(source.to(sink).boxed());
        edge
    }

    fn output(&mut self, source: BoxSource<Item>) -> usize {
        let (edge, source) = self.edge(source);
        let small = self.edge(source.map(|x| x.clone().with(x.0 % 100)).boxed());
        self.row(small);
        edge
    }

    fn sink(&mut self, (edge, source): Open) {
        let place = self.outcomes.len();
        let token = Token::blowing_at(self.case.sinks[place % self.case.sinks.len()].1);
        let (sender, outcome) = channel();
        let same = token.with(|_, x| x);
        let sink = Sink::fold(Vec::new(), move |mut all, x| {
            all.push(same(x));
            all
        });
        self.lines.push(source.to_mat(sink, move |(), it| sender.send(it).unwrap()).boxed());
        self.outcomes.push(outcome);
        self.parts.push(Part {
            role: Role::Sink(place),
            token,
            inputs: vec![edge],
            outputs: vec![],
        });
    }
}
