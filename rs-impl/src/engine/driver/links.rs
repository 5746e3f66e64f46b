//! A driver's links to its neighbours, and what a stop and the search for a stall make of them.

use std::{
    mem,
    sync::{Arc, Weak},
};

use crate::engine::{
    AnyMailbox, Awaiting, Control, For, Idle, InletHandle, Peer, Port, Reach, Remedies, Stop,
    Waiting, Waits,
    sync::{AtomicU64, Ordering::Relaxed},
};

/// A driver, as its ports see it.
pub trait Scheduled: Peer {
    fn control(&self) -> &Control;
    fn wake(&self);
}

/// How a driver went idle last, for other threads to read. The run state orders the accesses.
#[derive(Default)]
pub struct Rest(AtomicU64);

impl Rest {
    #[inline]
    pub fn record(&self, has_demand: bool, waiting: Waiting) {
        let runs = (self.0.load(Relaxed) >> 3) + 1;
        self.0.store(runs << 3 | (waiting as u64) << 1 | u64::from(has_demand), Relaxed);
    }

    pub fn read(&self) -> (Idle, Waiting) {
        let bits = self.0.load(Relaxed);
        let waiting = [Waiting::Links, Waiting::Port, Waiting::Outside][(bits >> 1 & 3) as usize];
        (Idle { runs: bits >> 3, has_demand: bits & 1 == 1 }, waiting)
    }
}

#[derive(Default)]
pub struct Links {
    inlets: Vec<Weak<dyn AnyMailbox>>,
    /// The stop that has come up to here.
    pub(super) stop: Option<Reach>,
    /// Boxed, since only a junction has any.
    outputs: Option<Box<Outputs>>,
}

#[derive(Default)]
struct Outputs {
    /// All but those of a hub's consumers and of `group_by`'s groups.
    ports: Vec<Weak<Port>>,
    blocked_on: Weak<Port>,
    /// The ports to end before the next step.
    leaving: Vec<Arc<Port>>,
    suspect: Option<Suspect>,
}

/// A junction that may be part of a stall.
pub struct Suspect {
    pub name: String,
    /// What the user can do. Only a junction that has one is examined.
    pub advice: Option<&'static str>,
    /// Whether it may stall while it waits for elements, too.
    pub may_starve: bool,
}

impl Links {
    /// False if it is the first again, which is there from the start. Others do no harm twice.
    pub(super) fn add_inlet(&mut self, inlet: &InletHandle) -> bool {
        let inlet = Arc::downgrade(inlet);
        let is_new = !self.inlets.first().is_some_and(|first| first.ptr_eq(&inlet));
        is_new.then(|| push_and_prune(&mut self.inlets, inlet)).is_some()
    }

    pub(super) fn inlets(&self) -> Vec<InletHandle> {
        self.inlets.iter().filter_map(Weak::upgrade).collect()
    }

    pub(super) fn block_on(&mut self, port: &Arc<Port>) {
        self.outputs().blocked_on = Arc::downgrade(port);
    }

    fn outputs(&mut self) -> &mut Outputs {
        self.outputs.get_or_insert_default()
    }

    fn ports(&self) -> Vec<Arc<Port>> {
        self.outputs.iter().flat_map(|it| &it.ports).filter_map(Weak::upgrade).collect()
    }
}

/// A stage may have any number of links, one after another.
fn push_and_prune<T: ?Sized>(links: &mut Vec<Weak<T>>, link: Weak<T>) {
    if links.len() == links.capacity() {
        links.retain(|link| link.strong_count() > 0);
        links.reserve_exact(links.len().max(1));
    }
    links.push(link);
}

impl Control {
    pub fn register_port(&self, port: &Arc<Port>) {
        push_and_prune(&mut self.state.lock().links.outputs().ports, Arc::downgrade(port));
    }

    pub fn mark_as_suspect(&self, suspect: Suspect) {
        suspect.advice.inspect(|_| self.vertex.mark_as_suspect());
        self.state.lock().links.outputs().suspect = Some(suspect);
    }

    pub fn suspect_name(&self) -> Option<String> {
        Some(self.state.lock().links.outputs.as_ref()?.suspect.as_ref()?.name.clone())
    }

    /// Passes a stop on to the inlets. False if it has done that before.
    pub fn pass_stop_on(&self, reach: Reach, stop: &mut Stop) -> bool {
        let mut state = self.state.lock();
        let is_new = state.links.stop < Some(reach);
        state.links.stop = state.links.stop.max(Some(reach));
        let inlets = if is_new { state.links.inlets() } else { Vec::new() };
        drop(state);
        inlets.iter().for_each(|inlet| inlet.drain(reach, stop));
        is_new
    }

    /// Whether a stop has reached every output that keeps the junction going.
    pub fn lets_a_stop_cross(&self) -> bool {
        let state = self.state.lock();
        let (has_crossed, mut ports) = (state.links.stop.is_some(), state.links.ports());
        drop(state);
        ports.retain(|port| !port.is_closed());
        let is_reached = |port: &Arc<Port>| port.stop().is_some();
        has_crossed
            || ports.iter().any(|port| is_reached(port) && (port.leads() || port.is_in_loop()))
            || ports.iter().any(is_reached)
                && ports.iter().all(|it| is_reached(it) || it.is_in_loop())
    }

    pub fn has_a_leading_port(&self) -> bool {
        let ports = self.state.lock().links.ports();
        ports.iter().any(|port| port.leads() && !port.is_closed())
    }

    /// Has `port` ended between two steps, when no element is on its way into it.
    pub fn let_go(&self, port: Arc<Port>) {
        self.state.lock().links.outputs().leaving.push(port);
        self.is_stopping.store(true, Relaxed);
    }

    pub fn take_leaving(&self) -> Vec<Arc<Port>> {
        self.state
            .lock()
            .links
            .outputs
            .as_mut()
            .map(|it| mem::take(&mut it.leaving))
            .unwrap_or_default()
    }

    #[inline]
    pub fn is_in_doubt(&self) -> bool {
        self.is_in_doubt.load(Relaxed)
    }

    /// A stage need not look at every inlet that has woken it. This tells such a one from an inlet
    /// whose wake-up is still on its way.
    #[cold]
    pub fn acknowledge(&self) {
        self.is_in_doubt.store(false, Relaxed);
        let inlets = self.state.lock().links.inlets();
        inlets.iter().for_each(|inlet| inlet.acknowledge());
    }

    /// What an idle driver waits for. See [`Peer::waits`].
    pub fn waits(&self, waiting: Waiting, has_demand: bool) -> Option<Waits> {
        let state = Some(self.state.lock())
            .filter(|it| it.halt.is_none() && waiting != Waiting::Outside)?;
        let (links, is_blocked) = (&state.links, waiting == Waiting::Port);
        let (outputs, inlets) = (links.outputs.as_deref(), links.inlets());
        let suspect = outputs.and_then(|it| it.suspect.as_ref());
        let (advice, may_starve) =
            (suspect.and_then(|it| it.advice), suspect.is_some_and(|it| it.may_starve));
        let ports = if is_blocked { vec![outputs?.blocked_on.upgrade()?] } else { links.ports() };
        drop(state);

        let (inlets, mut peers) = (if is_blocked { &[] } else { &inlets[..] }, Vec::new());
        let mut remedies = advice.map(|advice| Remedies::new(advice, inlets));
        for inlet in inlets {
            match inlet.awaiting() {
                Awaiting::Nothing => continue,
                Awaiting::Elements(upstream) => peers.push((upstream, For::Elements)),
                Awaiting::Outside => return None,
                Awaiting::Stage => {
                    self.is_in_doubt.store(true, Relaxed);
                    return None;
                }
            }
            // It is up to what it waits for.
            remedies.take_if(|_| !may_starve && !inlet.is_feedback());
        }
        if !has_demand {
            peers.push((self.vertex.reader()?, For::Demand));
        }
        for port in ports.iter().filter(|port| !port.is_released()) {
            let awaited = if port.has_demand() { For::Nothing } else { For::Demand };
            peers.push((port.vertex().reader().filter(|_| !port.is_closed())?, awaited));
        }
        // With no link to wait on, it waits for something else: a source does.
        peers.iter().find(|(_, awaited)| *awaited != For::Nothing)?;
        Some(Waits { peers, has_deadline: false, remedies })
    }
}
