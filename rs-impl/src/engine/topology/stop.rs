//! A graceful stop travels up, from peer to peer, to the sources. Everything between them and the
//! switch then ends as it would at any completion.

use std::{collections::HashMap, mem, sync::Arc};

use rs_api::{Error, ErrorKind, Subscription};

use crate::engine::{Peer, Port, Scope, Vertex};

/// Where a stop comes from. It is gentler with the streams nested below its switch, which are work
/// that was accepted. A greater one is stricter.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub struct Reach {
    nesting: u16,
    /// False once it has passed a `take` or its like in such a stream.
    is_unlimited: bool,
    /// Whether it has gone into such a stream.
    is_inside: bool,
}

/// What a stop asks of a source.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Leniency {
    None,
    /// It may go on, unless it is known to be endless.
    UnlessEndless,
    /// Even then, since only a part of it will be taken.
    Full,
}

impl Reach {
    pub fn from(scope: &Scope) -> Self {
        Self { nesting: scope.get().nesting, is_unlimited: true, is_inside: false }
    }

    /// The stop as it goes on from a peer, and what it asks of that one.
    pub fn at(self, peer: &Vertex, scope: &Scope) -> (Self, Leniency) {
        if scope.get().nesting <= self.nesting {
            return (self, Leniency::None);
        }
        let is_unlimited = self.is_unlimited && !peer.is_limited();
        let leniency = if is_unlimited { Leniency::UnlessEndless } else { Leniency::Full };
        (Self { is_unlimited, is_inside: true, ..self }, leniency)
    }
}

/// A stop on its way.
#[derive(Default)]
#[must_use]
pub struct Stop {
    peers: Vec<(Arc<dyn Peer>, Reach)>,
    ports: Vec<(Arc<Port>, Reach)>,
    is_late: bool,
}

impl Stop {
    /// For a link that connects after the stop has passed its reader.
    pub fn late() -> Self {
        Self { is_late: true, ..Self::default() }
    }

    /// Passes the stop to `upstream`. False if that is foreign, and can only be cancelled.
    pub fn reach(&mut self, upstream: &dyn Subscription, reach: Reach) -> bool {
        let peer = Vertex::of(upstream).and_then(Vertex::peer);
        peer.map(|peer| self.peers.push((peer, reach))).is_some()
    }

    /// Leaves the stop at a junction's output, until it is known which others it reaches.
    pub fn wait_at(&mut self, port: Arc<Port>, reach: Reach) {
        self.ports.push((port, reach));
    }

    /// It crosses a junction if no other branch still wants elements. Otherwise only the branches
    /// that it has reached are ended.
    pub fn run(mut self) {
        loop {
            while let Some((peer, reach)) = self.peers.pop() {
                peer.drain(reach, &mut self);
            }
            let mut crosses = HashMap::new();
            for (port, reach) in mem::take(&mut self.ports) {
                match port.junction() {
                    Some(junction)
                        if *crosses
                            .entry(Arc::as_ptr(&junction).addr())
                            .or_insert_with(|| junction.control().lets_a_stop_cross()) =>
                    {
                        self.peers.push((junction, reach));
                    }
                    _ => self.ports.push((port, reach)),
                }
            }
            if self.peers.is_empty() {
                break;
            }
        }
        for (port, reach) in &self.ports {
            // The stop that passed the reader may still be on its way to this substream's parent.
            let has_a_parent =
                || port.junction().is_some_and(|it| it.control().has_a_leading_port());
            if !(self.is_late && reach.is_inside && has_a_parent()) {
                port.leave();
            }
        }
    }
}

/// What ends a stream of bytes that a stop has cut.
pub fn stopped_in_mid_data() -> Error {
    Error::with_kind(ErrorKind::Stopped, "the stream was stopped before the end of its data")
}
