//! Starts a call on another thread, timed to collide with what this thread does next.

use std::{
    hash::{BuildHasher, RandomState},
    hint,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::*},
    },
    thread,
    time::{Duration, Instant},
};

use tokio::{runtime::Handle, task::JoinHandle};

use super::Scene;

/// What the other thread gives just before its call.
pub struct Cue {
    given: Arc<AtomicBool>,
    jitter: Jitter,
}

impl Cue {
    pub fn give(self) {
        self.given.store(true, Release);
        self.jitter.pass();
    }
}

impl Scene {
    /// Returns within some nanoseconds, either way, of the moment that `call` returns from its cue.
    pub fn elsewhere(
        &self,
        runtime: &Handle,
        call: impl FnOnce(Cue) + Send + 'static,
    ) -> JoinHandle<()> {
        let (given, jitter) = (Arc::new(AtomicBool::new(false)), Jitter::new());
        let cue = Cue { given: given.clone(), jitter: Jitter::new() };
        let thread = runtime.spawn_blocking(|| call(cue));
        self.block_until(Duration::MAX, || given.load(Acquire) || thread.is_finished());
        jitter.pass();
        thread
    }

    /// Spins at first, since a race is lost in the time that a wake-up takes.
    pub fn block_until(&self, limit: Duration, done: impl Fn() -> bool) {
        const SPIN: Duration = Duration::from_micros(200);
        let start = Instant::now();
        while !(0..200).any(|_| done()) {
            match start.elapsed() {
                waited if waited > limit || self.is_over() => return,
                waited if waited > SPIN => thread::sleep(waited.min(SPIN * 5)),
                _ => thread::yield_now(),
            }
        }
    }
}

/// A random delay, counted in work so that it grows with the subject's steps in a debug build.
struct Jitter(u64);

impl Jitter {
    fn new() -> Self {
        let random = RandomState::new().hash_one(());
        Self((random >> 8) % (8 << (random % 8)))
    }

    fn pass(self) {
        (0..self.0).for_each(|step| _ = hint::black_box(step));
    }
}
