//! Holds a specimen's race open, so that a test does not need luck to find it.

use std::{
    env,
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

/// Whether the races are left as narrow as they are, to measure how often the kit finds each.
pub fn races_are_narrow() -> bool {
    static NARROW: LazyLock<bool> = LazyLock::new(|| env::var_os("GALLERY_RUNS").is_some());
    *NARROW
}

/// The gap between two steps that a racy specimen should take as one.
#[derive(Default)]
pub struct Gap(AtomicU64);

impl Gap {
    /// Sleeps, so that another thread's call falls into the gap even if the two share a core. It
    /// does so only the first few times, or a long stream would take minutes.
    pub fn widen(&self) {
        if !races_are_narrow() && self.0.fetch_add(1, Relaxed) < 16 {
            thread::sleep(Duration::from_millis(1));
        }
    }
}
