//! A driver's part in a graceful stop, and in the search for a stall.

use std::sync::Arc;

use rs_api::{Error, ErrorKind, Subscriber};

use super::{Driver, Machine};
use crate::engine::{
    Control, Drain, Ending, Idle, Length, Leniency, Member, Partner, Peer, Reach, Schedulable,
    Scheduled, Stage, Step, Stop, Stopped, Vertex, Waiting, Waits, WindDown, stopped_in_mid_data,
};

/// How many elements a source of unknown length may emit after a stop, if it is an inner stream.
const GRACE: u16 = 10_000;

/// Whether a source goes on in spite of a stop.
#[derive(Default)]
pub struct Grace {
    pub is_given: bool,
    /// The elements since the stop.
    pub emitted: u16,
}

impl<G: Stage, S: Subscriber<G::Item>> Driver<G, S> {
    /// Does what a stop asks for before a step. An answer takes the place of the step.
    #[cold]
    pub(super) fn wind_down(
        &self,
        stage: &mut G,
        grace: &mut Grace,
    ) -> Option<Result<Step, Error>> {
        self.control.take_leaving().iter().for_each(|port| port.cut());
        let Drain { end, leniency } = self.control.drained()?;
        let (length, partner) = (stage.length(), self.scope.get().partner);
        let is_wanted = match length {
            _ if leniency == Leniency::None || !self.is_source => false,
            Length::Finite => true,
            Length::Unknown => partner != Some(Partner::IfFinite),
            Length::Endless => {
                leniency == Leniency::Full || partner == Some(Partner::IfSelfSufficient)
            }
        };
        let has_grace =
            G::GENERATES && (grace.emitted < GRACE || partner == Some(Partner::IfSelfSufficient));
        grace.is_given = is_wanted && (length == Length::Finite || has_grace);
        if grace.is_given {
            return None;
        }
        // Accepted work that is cut must not pass for whole. A source that only waits has none.
        let is_cut = is_wanted && partner.is_none() && (G::GENERATES || length != Length::Endless);
        let stopped = if length == Length::Endless { Stopped::Live } else { Stopped::Partway };
        let is_graceful = end.is_ok();
        let (stopped, end) = match stage.wind_down(&end) {
            _ if !self.is_source => return None,
            WindDown::Ignore => return None,
            WindDown::Drain if !G::GENERATES => (Stopped::Live, None),
            WindDown::Drain if !is_cut => (stopped, None),
            WindDown::Complete if !is_cut => (stopped, Some(Ok(()))),
            _ => (Stopped::Partway, Some(end.and(Err(stopped_in_mid_data())))),
        };
        self.control.vertex.mark_as_stopped(if is_graceful { stopped } else { Stopped::No });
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
            Ok(()) if self.scope.get().partner.is_some() => {
                self.control.drain(end, Leniency::UnlessEndless)
            }
            _ => self.control.drain(end, Leniency::None),
        }
        self.notify();
    }
}

impl<G: Stage, S: Subscriber<G::Item>> Peer for Driver<G, S> {
    fn vertex(&self) -> &Vertex {
        &self.control.vertex
    }

    fn drain(self: Arc<Self>, reach: Reach, stop: &mut Stop) {
        let (reach, leniency) = reach.at(self.vertex(), &self.scope);
        if self.control.pass_stop_on(reach, stop) {
            self.control.drain(Ok(()), leniency);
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
