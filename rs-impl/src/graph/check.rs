//! The mistakes in a graph that the compiler cannot see.

use rs_api::Error;

use super::{Placed, Shape, assembly::Assembly, loops::Loops};
use crate::blueprint::picture::{Edge, Picture, Role};

impl<S: Shape> Assembly<S> {
    pub(super) fn check(&self) -> Result<(), Error> {
        let (picture, junctions) = (self.picture(), &self.graph.junctions);
        let open = Vec::from_iter(junctions.iter().flat_map(|it| open_ports(it, &picture)));
        if !open.is_empty() {
            return Err(Error::new(format!("not connected: {}", open.join("; "))));
        }
        let analysis = Analysis { loops: Loops::of(&picture), picture: &picture, junctions };
        analysis
            .stuck_loop()
            .or_else(|| analysis.cramped_loop())
            .map_or(Ok(()), |fault| Err(Error::new(fault)))
    }
}

fn open_ports(junction: &Placed, picture: &Picture) -> impl Iterator<Item = String> {
    let Placed { name, place, ports, .. } = junction;
    [("input", &ports.inputs), ("output", &ports.outputs)].into_iter().flat_map(
        move |(side, ports)| {
            let open = ports.iter().filter(|port| picture.is_open(port));
            open.map(move |port| format!("the {side} `{port}` of `{name}` at {place}"))
        },
    )
}

struct Analysis<'a> {
    picture: &'a Picture,
    junctions: &'a [Placed],
    loops: Loops,
}

impl Analysis<'_> {
    /// A loop in which every part waits for another.
    fn stuck_loop(&self) -> Option<String> {
        let (edges, moves) = (&self.picture.edges, self.moving_nodes());
        let is_stuck = |edge: &&Edge| self.loops.contains(edge) && !moves[edge.to.node];
        // Those downstream of it are stuck only because it is.
        let first =
            edges.iter().filter(is_stuck).max_by_key(|it| self.loops.component(it.to.node))?;
        let is_entrance = |edge: &&Edge| {
            let same_loop =
                self.loops.component(edge.to.node) == self.loops.component(first.to.node);
            same_loop && moves[edge.from.node] && !moves[edge.to.node]
        };
        Some(match edges.iter().find(is_entrance) {
            Some(entrance) => format!(
                "a loop can never move: {} waits for an element that must first come out of it. \
                 Put a first element before that input, with `prepend`",
                self.name(entrance.to.node),
            ),
            None => format!(
                "a loop can never move: nothing enters the one through {}. \
                 Add a `Graph::merge` with a source, or a first element with `prepend`",
                self.name(first.to.node),
            ),
        })
    }

    /// For each node, whether it may ever emit.
    fn moving_nodes(&self) -> Vec<bool> {
        let Picture { nodes, edges, .. } = self.picture;
        let (mut needs, mut feeds) = (vec![0_usize; nodes.len()], vec![Vec::new(); nodes.len()]);
        for Edge { from, to } in edges {
            needs[to.node] = match nodes[to.node].role {
                Role::Zips => needs[to.node] + 1,
                Role::Merges => 1,
                Role::Passes | Role::Boundary if to.index == 0 => 1,
                _ => continue,
            };
            feeds[from.node].push(to.node);
        }
        let mut started = Vec::from_iter((0..nodes.len()).filter(|&node| needs[node] == 0));
        while let Some(node) = started.pop() {
            for &next in &feeds[node] {
                started.extend((needs[next] == 1).then_some(next));
                needs[next] = needs[next].saturating_sub(1);
            }
        }
        needs.into_iter().map(|needs| needs == 0).collect()
    }

    /// A loop that is entered by the operator `merge`, which cannot tell which input is which.
    fn cramped_loop(&self) -> Option<String> {
        let Picture { nodes, edges, .. } = self.picture;
        let is_operator =
            |node: usize| nodes[node].role == Role::Merges && !nodes[node].is_junction;
        let mut inputs_in_loop = vec![0; nodes.len()];
        for edge in edges.iter().filter(|it| self.loops.contains(it) && is_operator(it.to.node)) {
            inputs_in_loop[edge.to.node] += 1;
        }
        inputs_in_loop.contains(&1).then(|| {
            "a loop would fill up and stall: elements enter it by the operator `merge`. \
             Use the junction `Graph::merge`, which keeps room for what comes round"
                .to_owned()
        })
    }

    fn name(&self, node: usize) -> String {
        let place = self.junctions.get(node).map(|junction| format!(" at {}", junction.place));
        format!("`{}`{}", self.picture.nodes[node].name, place.unwrap_or_default())
    }
}
