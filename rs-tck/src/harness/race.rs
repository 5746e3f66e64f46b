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

use super::{Recorder, spin_until};

/// How long a thread spins for another before it sleeps.
const SPIN: Duration = Duration::from_micros(100);

/// What the other thread gives just before its call, to release this one.
pub struct StartSignal {
    handshake: Arc<Handshake>,
    created: Instant,
    jitter: Jitter,
}

#[derive(Default)]
struct Handshake {
    given: AtomicBool,
    seen: AtomicBool,
}

impl StartSignal {
    pub fn give(self) {
        // On a busy machine the waiting thread has gone to sleep, and would always come second.
        let lets_it_pass = self.jitter.0 > 0 && self.created.elapsed() > SPIN;
        self.handshake.given.store(true, Release);
        while lets_it_pass && !self.handshake.seen.load(Acquire) {
            thread::sleep(SPIN);
        }
        self.jitter.pass();
    }
}

/// A call on another thread.
pub struct RacingCall(Weak<()>);

impl RacingCall {
    pub fn is_finished(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl Recorder {
    /// Runs `call` on another thread. Returns within nanoseconds of its giving the start signal.
    pub fn spawn_racing(
        &self,
        runtime: &Handle,
        call: impl FnOnce(StartSignal) + Send + 'static,
    ) -> RacingCall {
        let (handshake, [here, there]) = (Arc::new(Handshake::default()), Jitter::pair());
        let start_signal =
            StartSignal { handshake: handshake.clone(), created: Instant::now(), jitter: there };
        let running = Arc::new(());
        let racing = RacingCall(Arc::downgrade(&running));
        let job = move || {
            call(start_signal);
            drop(running);
        };
        self.race_thread.run(runtime, Box::new(job));
        self.block_until(Duration::MAX, || handshake.given.load(Acquire) || racing.is_finished());
        handshake.seen.store(true, Release);
        here.pass();
        racing
    }

    /// Spins at first, since a race is lost in the time that a wake-up takes.
    pub fn block_until(&self, limit: Duration, done: impl Fn() -> bool) {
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
