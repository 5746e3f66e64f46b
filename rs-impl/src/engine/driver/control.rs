//! What other threads may tell a stage while it runs: more demand, or stop.

use std::sync::Weak;

use rs_api::Error;

use crate::engine::{
    Ending, InletHandle, Leniency, Links, Peer, Vertex,
    sync::{AtomicBool, AtomicU64, Mutex, Ordering::*},
};

pub struct Control {
    pub vertex: Vertex,
    requested: AtomicU64,
    halted: AtomicBool,
    /// Set once there is something in `state` for each step to look at.
    pub(super) is_stopping: AtomicBool,
    /// Whether the driver is to [acknowledge](Self::acknowledge) its inlets.
    pub(super) is_in_doubt: AtomicBool,
    pub(super) state: Mutex<ControlState>,
}

#[derive(Default)]
pub struct ControlState {
    pub halt: Option<Ending>,
    pub drain: Option<Box<Drain>>,
    pub links: Links,
}

/// How sources are to end.
#[derive(Clone)]
pub struct Drain {
    /// An error is the failure of the graph that the stage is part of.
    pub end: Result<(), Error>,
    pub leniency: Leniency,
}

impl Control {
    pub fn new(peer: Weak<dyn Peer>) -> Self {
        let (requested, halted, is_stopping, is_in_doubt, state) = Default::default();
        Self { vertex: Vertex::new(peer), requested, halted, is_stopping, is_in_doubt, state }
    }

    #[inline]
    pub fn request(&self, n: u64) {
        // 3.17: saturate. No stream is long enough to use up `u64::MAX`.
        self.requested.update(Relaxed, Relaxed, |sum| sum.saturating_add(n));
    }

    /// What has been requested since the last call.
    #[inline]
    pub fn take_requested(&self) -> u64 {
        // The run state orders these accesses: every request is followed by a notification.
        if self.requested.load(Relaxed) == 0 { 0 } else { self.requested.swap(0, Relaxed) }
    }

    /// Stops the stage. The first reason stands.
    ///
    /// Upstream is cancelled from here and not by the stage, which may be inside a `request` that
    /// only this cancel can end.
    pub fn halt(&self, halt: Ending) {
        let mut state = self.state.lock();
        let halt = state.halt.get_or_insert(halt).clone();
        let inlets = state.links.inlets();
        drop(state);
        inlets.iter().for_each(|inlet| halt.cancel(&**inlet));
        // Last, or another thread could drop the stage, whose inlets would cancel with no cause.
        self.halted.store(true, Release);
    }

    /// Stops the stage with no signal to its subscriber, even if it had failed before.
    pub fn subscriber_panicked(&self, panic: Error) {
        let halt = Ending::of_subscriber_panic(panic);
        self.state.lock().halt = Some(halt.clone());
        self.halt(halt);
    }

    pub fn reason(&self) -> Option<Ending> {
        if self.is_halted() { self.state.lock().halt.clone() } else { None }
    }

    #[inline]
    pub fn is_halted(&self) -> bool {
        self.halted.load(Acquire)
    }

    /// Says that sources are to end with this result. A failure then takes the place of a completion.
    pub fn drain(&self, end: Result<(), Error>, leniency: Leniency) {
        let mut state = self.state.lock();
        let drain = state.drain.get_or_insert_with(|| Box::new(Drain { end: Ok(()), leniency }));
        (drain.end, drain.leniency) = (drain.end.clone().and(end), drain.leniency.min(leniency));
        self.is_stopping.store(true, Relaxed);
    }

    #[inline]
    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Relaxed)
    }

    #[inline]
    pub fn drained(&self) -> Option<Drain> {
        self.is_stopping().then(|| self.state.lock().drain.as_deref().cloned())?
    }

    /// Registers an inlet, which is cancelled when the stage halts, and drained when it is stopped.
    pub fn register_inlet(&self, inlet: InletHandle) {
        let mut state = self.state.lock();
        let (is_new, halt, stop) =
            (state.links.add_inlet(&inlet), state.halt.clone(), state.links.stop);
        drop(state);
        match halt {
            Some(halt) => halt.cancel(&*inlet),
            None if is_new => inlet.set_reader(self.vertex.handle(), stop),
            None => {}
        }
    }
}
