//! What keeps loops and diamonds moving, and has them watched for a stall.

use std::{mem, sync::Arc};

use super::{Placed, loops::Loops};
use crate::{
    blueprint::picture::{Node, Picture, Role},
    engine::{Loop, Port, Suspect},
};

/// What is known of one component.
#[derive(Clone, Default)]
struct Component {
    of: Option<Arc<Loop>>,
    inner: Vec<Arc<Port>>,
    exits: Vec<Arc<Port>>,
    /// Whether elements enter it, other than the first ones that an operator prepends.
    has_an_entrance: bool,
}

/// Gives each loop room to move, and ends it when nothing wants what comes out of it.
pub fn prepare_loops(junctions: &mut [Placed], picture: &Picture, loops: &Loops) {
    let mut components = vec![Component::default(); loops.count()];
    for edge in &picture.edges {
        let (from, is_inside) = (junctions.get(edge.from.node), loops.contains(edge));
        if let Some(Placed { ports: own, .. }) = from.filter(|it| it.ports.outputs.len() > 1) {
            let port = own.wiring.outlets[edge.from.index].clone();
            let Component { inner, exits, .. } = &mut components[loops.component(edge.from.node)];
            if is_inside { inner.push(port) } else { exits.push(port) }
        }
        let (to, component) =
            (&picture.nodes[edge.to.node], &mut components[loops.component(edge.to.node)]);
        if !is_inside {
            component.has_an_entrance |= to.is_junction || to.role != Role::Passes;
            continue;
        }
        let of = component.of.get_or_insert_default();
        if let Some(to) = junctions.get(edge.to.node)
            && to.ports.inputs.len() > 1
            && matches!(to.role, Role::Merges | Role::Passes)
        {
            to.ports.wiring.inlets[edge.to.index].mark_as_feedback(of.clone());
        }
    }
    for Component { inner, exits, .. } in components.iter().filter(|it| !it.inner.is_empty()) {
        for port in inner {
            port.mark_as_buffered();
            port.mark_as_in_loop();
        }
        Port::follow(inner, exits);
    }
    for (node, Placed { ports, .. }) in junctions.iter_mut().enumerate() {
        let Component { of, has_an_entrance, .. } = &components[loops.component(node)];
        ports.wiring.is_source = of.is_some() && !has_an_entrance && ports.outputs.len() > 1;
        ports.wiring.in_loop = of.clone();
    }
}

/// A zip takes no more from one branch while it waits for the other. So where branches that move in
/// lockstep lead to zips, each gets room to fall behind.
pub fn prepare_diamonds(junctions: &[Placed], picture: &Picture) {
    let zipped = outputs_that_lead_to(picture, |node, _| node.role == Role::Zips);
    for (Placed { ports, .. }, outputs) in junctions.iter().zip(zipped) {
        if ports.is_lockstep && outputs.len() > 1 {
            outputs.into_iter().for_each(|index| ports.wiring.outlets[index].mark_as_buffered());
        }
    }
}

/// A junction may stall in a loop, or if its branches lead to a join that reads them in some order.
pub fn name_suspects(junctions: &mut [Placed], picture: &Picture) {
    let joined =
        outputs_that_lead_to(picture, |node, inputs| inputs > 1 && node.role != Role::Merges);
    for (Placed { name, place, role, ports, .. }, outputs) in junctions.iter_mut().zip(joined) {
        let is_in_loop = ports.wiring.in_loop.is_some();
        let advice = if is_in_loop {
            "A loop must let out as many elements as it makes, and a zip in it needs one back for each"
        } else {
            "Put a `buffer` on the branch that is read later, as large as the other may get ahead, \
             or join the branches with a `merge`"
        };
        let may_starve = is_in_loop && *role == Role::Zips;
        if is_in_loop || outputs.len() > 1 || ports.inputs.len() > 1 {
            let name = format!("`{name}` at {place}");
            let advice = (is_in_loop || outputs.len() > 1).then_some(advice);
            ports.wiring.suspect = Some(Suspect { name, advice, may_starve });
        }
    }
}

/// For each node, its outputs from which some `is_goal` can be reached. That is also told how many
/// inputs a node has.
fn outputs_that_lead_to(
    picture: &Picture,
    is_goal: impl Fn(&Node, usize) -> bool,
) -> Vec<Vec<usize>> {
    let Picture { nodes, edges, .. } = picture;
    let mut inputs = vec![Vec::new(); nodes.len()];
    edges.iter().for_each(|edge| inputs[edge.to.node].push(&edge.from));
    let mut reached =
        Vec::from_iter(nodes.iter().zip(&inputs).map(|(it, from)| is_goal(it, from.len())));
    let mut unvisited = Vec::from_iter((0..nodes.len()).filter(|&node| reached[node]));
    let mut outputs = vec![Vec::new(); nodes.len()];
    while let Some(node) = unvisited.pop() {
        for from in &inputs[node] {
            outputs[from.node].push(from.index);
            unvisited.extend((!mem::replace(&mut reached[from.node], true)).then_some(from.node));
        }
    }
    outputs
}
