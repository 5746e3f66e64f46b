//! A port's part in a graceful stop, and in the search for a stall.

use std::sync::{Arc, Weak};

use super::Port;
use crate::engine::{Awaiting, For, Idle, Peer, Reach, Scheduled, Stop, Stopped, Vertex, Waits};

impl Port {
    pub fn junction(&self) -> Option<Arc<dyn Scheduled>> {
        self.state.lock().owner.as_ref()?.upgrade()
    }

    /// Names its junction, and passes on a stop that came earlier.
    pub(crate) fn set_junction(self: &Arc<Self>, junction: Weak<dyn Scheduled>, stop: &mut Stop) {
        let mut state = self.state.lock();
        if state.owner.replace(junction).is_none() {
            state.stop.inspect(|&reach| stop.wait_at(self.clone(), reach));
        }
    }

    pub fn mark_as_leading(&self) {
        self.state.lock().leads = true;
    }

    pub fn leads(&self) -> bool {
        self.state.lock().leads
    }

    pub fn mark_as_in_loop(&self) {
        self.state.lock().is_in_loop = true;
    }

    pub fn is_in_loop(&self) -> bool {
        self.state.lock().is_in_loop
    }

    pub fn stop(&self) -> Option<Reach> {
        self.state.lock().stop
    }

    pub fn is_released(&self) -> bool {
        self.state.lock().is_released
    }

    pub fn has_demand(&self) -> bool {
        self.mailbox.upgrade().is_some_and(|it| matches!(it.awaiting(), Awaiting::Elements(_)))
    }

    /// Completes this output alone, for a stop. Its junction does that, so that no element is lost.
    pub fn leave(self: &Arc<Self>) {
        let is_starting = {
            let state = self.state.lock();
            state.owner.is_none() && state.closed.is_some()
        };
        match self.junction() {
            _ if is_starting || self.is_closed() => {}
            Some(junction) => {
                junction.control().let_go(self.clone());
                junction.wake();
            }
            None => self.cut(),
        }
    }

    pub(crate) fn cut(&self) {
        self.vertex().mark_as_stopped(Stopped::Live);
        self.end(Ok(()));
    }
}

impl Peer for Port {
    fn vertex(&self) -> &Vertex {
        &self.control.vertex
    }

    fn drain(self: Arc<Self>, reach: Reach, stop: &mut Stop) {
        if self.state.lock().stop.replace(reach) != Some(reach) {
            stop.wait_at(self, reach);
        }
    }

    fn idle(&self) -> Option<Idle> {
        Some(Idle { runs: self.is_closed().into(), has_demand: true })
    }

    fn waits(&self) -> Option<Waits> {
        let junction: Arc<dyn Peer> = self.junction().filter(|_| !self.is_closed())?;
        Some(Waits { peers: vec![(junction, For::Elements)], ..Waits::default() })
    }
}
