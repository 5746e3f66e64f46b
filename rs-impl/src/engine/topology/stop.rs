//! A graceful stop travels up, from peer to peer, to the sources. Everything between them and the
//! switch then ends as it would at any completion.

use std::{collections::HashMap, mem, sync::Arc};

use rs_api::{Error, ErrorKind, Subscription};

use crate::engine::{Nesting, Peer, Port, Vertex};

/// A stop on its way. Each entry has the [`Nesting`] of its switch.
#[derive(Default)]
#[must_use]
pub struct Stop {
    peers: Vec<(Arc<dyn Peer>, Nesting)>,
    ports: Vec<(Arc<Port>, Nesting)>,
}

impl Stop {
    /// Passes the stop to `upstream`. False if that is foreign, and can only be cancelled.
    pub fn reach(&mut self, upstream: &dyn Subscription, nesting: Nesting) -> bool {
        let peer = Vertex::of(upstream).and_then(Vertex::peer);
        peer.map(|peer| self.peers.push((peer, nesting))).is_some()
    }

    /// Leaves the stop at a junction's output, until it is known which others it reaches.
    pub fn wait_at(&mut self, port: Arc<Port>, nesting: Nesting) {
        self.ports.push((port, nesting));
    }

    /// It crosses a junction if no other branch still wants elements. Otherwise only the branches
    /// that it has reached are ended.
    pub fn run(mut self) {
        loop {
            while let Some((peer, nesting)) = self.peers.pop() {
                peer.drain(nesting, &mut self);
            }
            let mut crosses = HashMap::new();
            for (port, nesting) in mem::take(&mut self.ports) {
                match port.junction() {
                    Some(junction)
                        if *crosses
                            .entry(Arc::as_ptr(&junction).addr())
                            .or_insert_with(|| junction.control().lets_a_stop_cross()) =>
                    {
                        self.peers.push((junction, nesting));
                    }
                    _ => self.ports.push((port, nesting)),
                }
            }
            if self.peers.is_empty() {
                return self.ports.iter().for_each(|(port, _)| port.leave());
            }
        }
    }
}

/// What ends a stream of bytes that a stop has cut.
pub fn stopped_in_mid_data() -> Error {
    Error::with_kind(ErrorKind::Stopped, "the stream was stopped before the end of its data")
}
