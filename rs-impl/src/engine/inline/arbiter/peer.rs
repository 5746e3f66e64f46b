//! An arbiter's part in a graceful stop, and in the search for a stall.

use std::sync::Arc;

use super::{Locked, Shared, State};
use crate::engine::{
    For, Idle, Leniency, Link, Peer, Reach, Schedulable, Stop, Stopped, Vertex, Waits,
};

impl Shared {
    /// A foreign publisher is cancelled instead, and counts as complete.
    pub(super) fn pass_stop_on(&self, mut state: Locked<'_>, reach: Reach, stop: &mut Stop) {
        let (State { upstream, inner, .. }, mut foreign) = (&mut *state, Vec::new());
        for side in [upstream].into_iter().chain(inner) {
            if matches!(&side.link, Link::Open(upstream) if !stop.reach(&**upstream, reach)) {
                self.vertex.mark_as_stopped(Stopped::Live);
                foreign.extend(side.link.cancel(None));
                side.end = Some(Ok(()));
            }
        }
        state.cancelling += 1;
        drop(state);
        foreign.iter().for_each(|upstream| upstream.cancel());
        self.state.lock().cancelling -= 1;
    }
}

impl Peer for Shared {
    fn vertex(&self) -> &Vertex {
        &self.vertex
    }

    fn drain(self: Arc<Self>, reach: Reach, stop: &mut Stop) {
        let ((reach, leniency), mut state) =
            (reach.at(&self.vertex, &self.scope), self.state.lock());
        if state.stop < Some(reach) {
            (state.stop, state.cuts_the_endless) = (Some(reach), leniency != Leniency::Full);
            state.drained = state.drained.take().or((leniency == Leniency::None).then_some(Ok(())));
            self.pass_stop_on(state, reach, stop);
            self.notify();
        }
    }

    fn idle(&self) -> Option<Idle> {
        let state = self.state.lock();
        let machine = state.machine.as_ref().filter(|_| !state.is_running)?;
        Some(Idle { runs: state.runs, has_demand: machine.ledger.demand > 0 })
    }

    fn waits(&self) -> Option<Waits> {
        let state = self.state.lock();
        let machine = state.machine.as_ref().filter(|_| state.halt.is_none())?;
        let current = state.inner.as_ref().unwrap_or(&state.upstream);
        let peer = match (machine.ledger.demand, machine.ledger.awaited) {
            (0, _) => (self.vertex.reader()?, For::Demand),
            (_, 0) => return None,
            _ => (current.link.vertex()?.peer()?, For::Elements),
        };
        Some(Waits {
            peers: vec![peer],
            has_deadline: machine.typed.has_deadline(),
            remedies: None,
        })
    }

    fn name(&self) -> Option<String> {
        Some(self.state.lock().machine.as_ref()?.typed.name())
    }
}
