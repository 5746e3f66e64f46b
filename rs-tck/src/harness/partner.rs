//! A thread that stays awake for a moment after its job.
//!
//! Waking a thread takes as long as ten rounds of a race, and may put it on the waker's core.

use std::{
    mem,
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use tokio::runtime::Handle;

use super::lock;

/// How long a thread stays awake for something that is about to happen.
pub const SPIN: Duration = Duration::from_micros(200);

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
        spin_until(|| matches!(*lock(&self.0), Desk::Given(_)));
        match mem::take(&mut *lock(&self.0)) {
            Desk::Given(job) => Some(job),
            _ => None,
        }
    }
}

/// Gives up after [`SPIN`].
pub fn spin_until(done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() && start.elapsed() < SPIN {
        thread::yield_now();
    }
}
