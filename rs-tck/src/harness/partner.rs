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
pub struct Partner(Arc<Mutex<Desk>>);

#[derive(Default)]
enum Desk {
    #[default]
    Vacant,
    Waiting,
    Given(Job),
}

impl Partner {
    /// Runs `job` on the thread that is still awake, or else on one of the blocking pool.
    pub fn run(&self, runtime: &Handle, job: Job) {
        let mut desk = lock(&self.0);
        if matches!(*desk, Desk::Waiting) {
            return *desk = Desk::Given(job);
        }
        drop(desk);
        let partner = self.clone();
        runtime.spawn_blocking(move || {
            job();
            while let Some(job) = partner.next_job() {
                job();
            }
        });
    }

    fn next_job(&self) -> Option<Job> {
        match &mut *lock(&self.0) {
            desk @ Desk::Vacant => *desk = Desk::Waiting,
            _ => return None,
        }
        spin_until(LINGER, || self.0.try_lock().is_ok_and(|desk| matches!(*desk, Desk::Given(_))));
        match mem::take(&mut *lock(&self.0)) {
            Desk::Given(job) => Some(job),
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
