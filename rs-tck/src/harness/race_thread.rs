//! A thread that stays awake for a moment after its job.
//!
//! Waking a thread takes as long as ten rounds of a race, and may put it on the waker's core.

use std::{
    mem,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use tokio::runtime::Handle;

use super::lock;

/// Long enough for the next round to begin, in a debug build.
const LINGER: Duration = Duration::from_micros(100);

type Job = Box<dyn FnOnce() + Send>;

#[derive(Clone, Default)]
pub struct RaceThread(Arc<Mutex<Slot>>);

#[derive(Default)]
enum Slot {
    #[default]
    Vacant,
    Waiting,
    Given(Job),
}

impl RaceThread {
    /// Runs `job` on the thread that is still awake, or else on one of the blocking pool.
    pub fn run(&self, runtime: &Handle, job: Job) {
        let mut slot = lock(&self.0);
        if matches!(*slot, Slot::Waiting) {
            return *slot = Slot::Given(job);
        }
        drop(slot);
        let race_thread = self.clone();
        runtime.spawn_blocking(move || {
            job();
            while let Some(job) = race_thread.next_job() {
                job();
            }
        });
    }

    fn next_job(&self) -> Option<Job> {
        match &mut *lock(&self.0) {
            slot @ Slot::Vacant => *slot = Slot::Waiting,
            _ => return None,
        }
        spin_until(LINGER, || self.0.try_lock().is_ok_and(|slot| matches!(*slot, Slot::Given(_))));
        match mem::take(&mut *lock(&self.0)) {
            Slot::Given(job) => Some(job),
            _ => None,
        }
    }
}

/// Never yields: two threads that yield to each other stay on one core, where nothing races. One
/// that gives up and sleeps is woken on a free core.
pub fn spin_until(limit: Duration, done: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while start.elapsed() < limit {
        if (0..32).any(|_| done()) {
            return true;
        }
    }
    false
}
