//! The loops in a picture.

use petgraph::{algo::kosaraju_scc, graph::DiGraph};

use crate::blueprint::picture::{Edge, Picture};

/// The picture's *components*: nodes that can all reach each other. A node in no loop is alone in
/// one. They are numbered from downstream up.
pub struct Loops {
    component: Vec<usize>,
    count: usize,
}

impl Loops {
    pub fn of(picture: &Picture) -> Self {
        let edges = picture.edges.iter().map(|edge| (edge.from.node, edge.to.node));
        let mut graph = DiGraph::<(), (), usize>::from_edges(edges);
        (graph.node_count()..picture.nodes.len()).for_each(|_| _ = graph.add_node(()));
        let (components, mut component) = (kosaraju_scc(&graph), vec![0; picture.nodes.len()]);
        for (number, nodes) in components.iter().enumerate() {
            nodes.iter().for_each(|node| component[node.index()] = number);
        }
        Self { component, count: components.len() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn component(&self, node: usize) -> usize {
        self.component[node]
    }

    /// Whether `edge` is part of a loop.
    pub fn contains(&self, edge: &Edge) -> bool {
        self.component[edge.from.node] == self.component[edge.to.node]
    }
}
