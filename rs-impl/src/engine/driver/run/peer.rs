//! A driver's part in a graceful stop, and in the search for a stall.

use std::sync::Arc;

use rs_api::{Error, ErrorKind, Subscriber};

use super::{Driver, Machine};
use crate::engine::{
    Control, Ending, Idle, Member, Nesting, Partner, Peer, Schedulable, Scheduled, Stage, Step,
    Stop, Stopped, Vertex, Waiting, Waits, WindDown, stopped_in_mid_data,
};

impl<G: Stage, S: Subscriber<G::Item>> Driver<G, S> {
    /// Does what a stop asks for before a step. An answer takes the place of the step.
    #[cold]
    pub(super) fn wind_down(&self, stage: &mut G) -> Option<Result<Step, Error>> {
        self.control.take_leaving().iter().for_each(|port| port.cut());
        let is_wanted = G::GENERATES && self.scope.get().partner == Some(Partner::IfSelfSufficient);
        let is_spared = || stage.is_finite() || is_wanted && !self.scope.may_block();
        let drain = self.control.drained().filter(|drain| !(drain.is_lenient && is_spared()))?;
        let (stopped, end) = match stage.wind_down(&drain.end) {
            _ if !self.is_source => return None,
            WindDown::Ignore => return None,
            WindDown::Drain => (Stopped::Live, None),
            WindDown::Complete if stage.is_finite() => (Stopped::Partway, Some(Ok(()))),
            WindDown::Complete => (Stopped::Live, Some(Ok(()))),
            WindDown::Cut => (Stopped::Partway, Some(drain.end.and(Err(stopped_in_mid_data())))),
        };
        self.control.vertex.mark_as_stopped(stopped);
        end.map(|end| Ok(end.into()))
    }

    pub(super) fn waiting(&self, machine: &Machine<G, S>) -> Waiting {
        let is_awaited =
            machine.waker.as_ref().is_some_and(|(_, clones)| clones.strong_count() > 1);
        match machine.waiting {
            Waiting::Links if is_awaited && !machine.stage.is_at_rest() => Waiting::Outside,
            waiting => waiting,
        }
    }
}

impl<G: Stage, S: Subscriber<G::Item>> Member for Driver<G, S> {
    fn stop(&self, end: Result<(), Error>, _: &mut Stop) {
        match end {
            Err(error) if error.kind() == ErrorKind::Aborted => {
                self.control.halt(Ending::Failed(error))
            }
            end => {
                self.control.drain(end.clone(), end.is_ok() && self.scope.get().partner.is_some())
            }
        }
        self.notify();
    }
}

impl<G: Stage, S: Subscriber<G::Item>> Peer for Driver<G, S> {
    fn vertex(&self) -> &Vertex {
        &self.control.vertex
    }

    fn drain(self: Arc<Self>, nesting: Nesting, stop: &mut Stop) {
        let is_inner = self.scope.get().nesting > nesting;
        if !(is_inner && self.vertex().is_limited()) && self.control.pass_stop_on(nesting, stop) {
            self.control.drain(Ok(()), is_inner);
            self.notify();
        }
    }

    fn idle(&self) -> Option<Idle> {
        (!self.run_state.is_running_and_will_see()).then(|| self.rest.read().0)
    }

    fn waits(&self) -> Option<Waits> {
        let (idle, waiting) = self.rest.read();
        let waits = self.control.waits(waiting, idle.has_demand);
        if self.control.is_in_doubt() {
            self.notify();
        }
        waits
    }

    fn name(&self) -> Option<String> {
        self.control.suspect_name().or_else(G::name)
    }

    fn fail(&self, error: Error) {
        self.halt(Ending::Failed(self.scope.blame(error)));
    }
}

impl<G: Stage, S: Subscriber<G::Item>> Scheduled for Driver<G, S> {
    fn control(&self) -> &Control {
        &self.control
    }

    fn wake(&self) {
        self.notify();
    }
}
