//! Finds stages that wait for each other in a ring.
//!
//! On each link, one side waits for the other: for an element if there is demand, and else for
//! demand. If all that a junction waits for, directly or not, is idle and waits for nothing outside,
//! then none of it can ever move. Until then, the junction is examined again whenever one of the
//! peers that decided the matter pauses.

use std::{collections::HashSet, sync::Arc};

use rs_api::{Error, ErrorKind};

use crate::engine::{Awaiting, InletHandle, Peer};

/// A peer that is not running. It has not run between two of these that are equal.
#[derive(Clone, Copy, PartialEq)]
pub struct Idle {
    pub runs: u64,
    pub has_demand: bool,
}

/// What an idle peer waits for. Any one of them may move it.
#[derive(Default)]
pub struct Waits {
    pub peers: Vec<(Arc<dyn Peer>, For)>,
    /// Whether a time-out will end it.
    pub has_deadline: bool,
    /// For a junction that may stall.
    pub remedies: Option<Remedies>,
}

/// What may get a junction going. It is noted along with the waits, and checked with them, since
/// another thread that examines the same ring may act first.
pub struct Remedies {
    /// Inputs that nothing is asked of, and that may yet end. One element tells whether they will.
    unasked: Vec<InletHandle>,
    /// All its open inputs, if they close a loop and nothing has come round.
    starved: Vec<InletHandle>,
    has_an_entrance: bool,
    /// What the user can do.
    advice: &'static str,
}

impl Remedies {
    pub fn new(advice: &'static str, inlets: &[InletHandle]) -> Self {
        let open = Vec::from_iter(inlets.iter().filter(|it| !it.is_drained()).cloned());
        let is_unasked =
            |it: &&InletHandle| it.is_empty() && matches!(it.awaiting(), Awaiting::Nothing);
        let is_starved = open.iter().all(|inlet| inlet.is_feedback() && inlet.is_empty());
        Self {
            unasked: open.iter().filter(is_unasked).cloned().collect(),
            starved: if is_starved { open } else { Vec::new() },
            has_an_entrance: inlets.iter().any(|inlet| !inlet.is_feedback()),
            advice,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum For {
    Elements,
    Demand,
    /// It has demand. But while it runs, that demand may not have been seen yet.
    Nothing,
}

/// The idle peers that were looked at, with what each waits for if that was followed.
type Seen = Vec<(Arc<dyn Peer>, Idle, Option<Waits>)>;

enum Finding {
    Running(Arc<dyn Peer>),
    WaitsOutside,
    Closed,
}

/// Fails `junction` if it can never move again, unless a loop can be ended instead.
pub fn examine(junction: Arc<dyn Peer>) {
    let vertex = junction.vertex();
    loop {
        vertex.unpark();
        let mut seen = Seen::new();
        let finding = explore(&junction, &mut seen);
        if let Finding::Running(peer) = finding {
            vertex.park();
            peer.vertex().watch(vertex);
            match (peer.idle(), peer.vertex().has_ended()) {
                (None, false) => return,
                _ => continue,
            }
        }
        seen.iter().for_each(|(peer, ..)| peer.vertex().watch(vertex));
        if seen.iter().all(|(peer, idle, _)| peer.idle() == Some(*idle))
            && (matches!(finding, Finding::WaitsOutside) || resolve(&*junction, &seen))
        {
            return;
        }
    }
}

fn explore(junction: &Arc<dyn Peer>, seen: &mut Seen) -> Finding {
    let (mut unvisited, mut followed) = (vec![(junction.clone(), For::Demand)], HashSet::new());
    while let Some((peer, awaited)) = unvisited.pop() {
        if peer.vertex().has_ended() {
            return Finding::WaitsOutside;
        }
        let Some(idle) = peer.idle() else { return Finding::Running(peer) };
        let follows = awaited != For::Nothing && followed.insert(Arc::as_ptr(&peer).addr());
        let mut waits = follows.then(|| peer.waits()).flatten();
        // A request may still be on its way, through a boundary's pump.
        let is_in_transit = awaited == For::Elements && !idle.has_demand;
        let needs_its_reader = awaited == For::Elements || follows && !idle.has_demand;
        let is_open = follows && waits.is_none()
            || is_in_transit
            || needs_its_reader && peer.vertex().is_opaque()
            || seen.is_empty() && waits.as_ref().is_some_and(|it| it.remedies.is_none());
        unvisited.extend(waits.iter_mut().flat_map(|waits| waits.peers.drain(..)));
        seen.push((peer, idle, waits));
        if is_open {
            return Finding::WaitsOutside;
        }
    }
    Finding::Closed
}

/// Acts on a set of peers that wait only for each other. False if it must be examined again.
fn resolve(junction: &dyn Peer, seen: &Seen) -> bool {
    let waits = || seen.iter().flat_map(|(_, _, waits)| waits);
    let remedies = || waits().flat_map(|waits| &waits.remedies);
    if let Some(inlet) = remedies().flat_map(|it| &it.unasked).next() {
        inlet.probe();
        return false;
    }
    // A loop ends where its elements came in, so that the end goes all the way round.
    if let Some(entry) =
        remedies().filter(|it| !it.starved.is_empty()).max_by_key(|it| it.has_an_entrance)
    {
        entry.starved.iter().for_each(|inlet| inlet.seal());
        return false;
    }
    if let Some(own) = remedies().next().filter(|_| !waits().any(|it| it.has_deadline)) {
        let followed = seen.iter().filter(|(.., waits)| waits.is_some());
        junction.fail(stalled(followed.filter_map(|(peer, ..)| peer.name()), own.advice));
    }
    true
}

fn stalled(names: impl Iterator<Item = String>, advice: &str) -> Error {
    let mut named = HashSet::new();
    let names = Vec::from_iter(names.filter(|name| named.insert(name.clone()))).join(", ");
    let message = format!("the stream can never move again: {names} wait for each other. {advice}");
    Error::with_kind(ErrorKind::Stalled, message)
}

/// `flat_map_merge` for `rs_impl::FlatMapMerge<T>`.
pub fn operator_name(type_name: &str) -> String {
    let mut name = String::new();
    for letter in short_type_name(type_name).chars() {
        name.extend((letter.is_uppercase() && !name.is_empty()).then_some('_'));
        name.extend(letter.to_lowercase());
    }
    format!("`{name}`")
}

/// Without its path and its parameters.
pub fn short_type_name(type_name: &str) -> &str {
    let path = type_name.split('<').next().unwrap_or_default();
    path.rsplit("::").next().unwrap_or_default()
}
