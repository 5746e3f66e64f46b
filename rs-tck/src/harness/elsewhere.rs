//! Starts a call on another thread, timed to collide with what this thread does next.

use std::{
    hash::{BuildHasher, RandomState},
    hint,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering::*},
    },
    thread,
    time::{Duration, Instant},
};

use tokio::runtime::Handle;

use super::{Scene, spin_until};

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

/// A call on another thread.
pub struct Errand(Weak<()>);

impl Errand {
    pub fn is_finished(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl Scene {
    /// Returns within some nanoseconds, either way, of the moment that `call` returns from its cue.
    pub fn elsewhere(&self, runtime: &Handle, call: impl FnOnce(Cue) + Send + 'static) -> Errand {
        let (given, [here, there]) = (Arc::new(AtomicBool::new(false)), Jitter::pair());
        let (cue, running) = (Cue { given: given.clone(), jitter: there }, Arc::new(()));
        let errand = Errand(Arc::downgrade(&running));
        let job = move || {
            call(cue);
            drop(running);
        };
        self.partner.run(runtime, Box::new(job));
        self.block_until(Duration::MAX, || given.load(Acquire) || errand.is_finished());
        here.pass();
        errand
    }

    /// Spins at first, since a race is lost in the time that a wake-up takes.
    pub fn block_until(&self, limit: Duration, done: impl Fn() -> bool) {
        const SPIN: Duration = Duration::from_micros(100);
        let start = Instant::now();
        if spin_until(SPIN, &done) {
            return;
        }
        while !done() && start.elapsed() < limit && !self.is_over() {
            thread::sleep((start.elapsed() / 10).min(SPIN * 10));
        }
    }
}

/// A random delay, counted in work so that it grows with the subject's steps in a debug build.
struct Jitter(u64);

impl Jitter {
    /// One of the two is nothing. The other is as likely to be long as short, in any unit.
    fn pair() -> [Self; 2] {
        let [scale, side, low, high, ..] = RandomState::new().hash_one(()).to_le_bytes();
        let steps = u64::from(u16::from_le_bytes([low, high])) % (16 << (scale % 7));
        if side < 100 { [Self(steps), Self(0)] } else { [Self(0), Self(steps)] }
    }

    fn pass(self) {
        (0..self.0).for_each(|step| _ = hint::black_box(step));
    }
}
