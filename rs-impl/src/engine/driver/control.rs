//! What other threads may tell a stage while it runs: more demand, or stop.

use std::sync::Weak;

use rs_api::{Error, Subscription};

use crate::engine::{
    Ending,
    sync::{AtomicBool, AtomicU64, Mutex, Ordering::*},
};

#[derive(Default)]
pub struct Control {
    requested: AtomicU64,
    halted: AtomicBool,
    draining: AtomicBool,
    state: Mutex<ControlState>,
}

#[derive(Default)]
struct ControlState {
    halt: Option<Ending>,
    /// The failure of the graph that the stage is part of.
    failure: Option<Error>,
    upstreams: Vec<Weak<dyn Subscription>>,
}

impl Control {
    #[inline]
    pub fn request(&self, n: u64) {
        // 3.17: saturate. No stream is long enough to use up `u64::MAX`.
        _ = self.requested.fetch_update(Relaxed, Relaxed, |sum| Some(sum.saturating_add(n)));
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
        let upstreams = state.upstreams.clone();
        drop(state);
        upstreams.iter().filter_map(Weak::upgrade).for_each(|upstream| halt.cancel(&*upstream));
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

    /// Says that sources are to end with this result: the stream's materializer is shutting down gracefully, or
    /// its graph has failed. From then on that failure takes the place of a completion.
    pub fn drain(&self, end: Result<(), Error>) {
        let mut state = self.state.lock();
        state.failure = state.failure.take().or(end.err());
        self.draining.store(true, Relaxed);
    }

    #[inline]
    pub fn drained(&self) -> Option<Result<(), Error>> {
        self.is_draining().then(|| self.state.lock().failure.clone().map_or(Ok(()), Err))
    }

    #[inline]
    pub fn is_draining(&self) -> bool {
        self.draining.load(Relaxed)
    }

    /// Registers `upstream`, which is cancelled when the stage halts, with the same cause.
    pub fn register_upstream(&self, upstream: Weak<dyn Subscription>) {
        let mut state = self.state.lock();
        if state.upstreams.len() == state.upstreams.capacity() {
            // A stage may read any number of streams, one after another.
            state.upstreams.retain(|upstream| upstream.strong_count() > 0);
            let alive = state.upstreams.len();
            state.upstreams.reserve(alive);
        }
        let Some(halt) = state.halt.clone() else { return state.upstreams.push(upstream) };
        drop(state);
        upstream.upgrade().inspect(|upstream| halt.cancel(&**upstream));
    }
}
