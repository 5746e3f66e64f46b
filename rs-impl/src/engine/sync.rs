//! The standard primitives, or loom's in this crate's unit tests.

#[cfg(test)]
use loom as imp;
#[cfg(not(test))]
use std as imp;
use std::{sync::PoisonError, time::Instant};

pub use imp::{
    sync::{
        MutexGuard,
        atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering},
    },
    thread_local,
};

/// The time. In tests it stands still unless they move it: a model must do the same on every run.
#[inline]
pub fn now() -> Instant {
    #[cfg(test)]
    return super::driver::timing::NOW.get();
    #[cfg(not(test))]
    Instant::now()
}

/// A mutex that ignores poison: `request` and `cancel` may not panic (3.15, 3.16).
#[derive(Default)]
pub struct Mutex<T>(imp::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(imp::sync::Mutex::new(value))
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
