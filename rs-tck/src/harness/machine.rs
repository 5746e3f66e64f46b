//! Keeps the kit from overloading the machine, and notices when something else does.

use std::{
    num::NonZero,
    sync::{Condvar, LazyLock, Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use super::lock;

/// Most attempts spend their time waiting, so there may be many for each core.
static FREE_PERMITS: LazyLock<Mutex<usize>> =
    LazyLock::new(|| Mutex::new(12 * thread::available_parallelism().map_or(1, NonZero::get)));
static FREED: Condvar = Condvar::new();

/// A permit to run an attempt. Each attempt has several threads, and a test binary runs many suites.
pub struct Permit(());

impl Permit {
    pub fn wait() -> Self {
        let free = FREED.wait_while(lock(&FREE_PERMITS), |free| *free == 0);
        *free.unwrap_or_else(PoisonError::into_inner) -= 1;
        Self(())
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        *lock(&FREE_PERMITS) += 1;
        FREED.notify_one();
    }
}

/// Whether a new thread gets to run within `limit`. On an overloaded machine that can take seconds
/// while a sleeping thread still wakes on time, and the subject's silence then shows nothing.
pub fn starts_a_thread_within(limit: Duration) -> bool {
    let start = Instant::now();
    let ran = thread::Builder::new().spawn(|| ()).is_ok_and(|thread| thread.join().is_ok());
    ran && start.elapsed() <= limit
}
