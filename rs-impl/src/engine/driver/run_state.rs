//! The right to run a stage. One caller has it; the others notify that one and go on.

use crate::engine::sync::{AtomicU8, Ordering::*};

const IDLE: u8 = 0;
const RUNNING: u8 = 1;
const NOTIFIED: u8 = 2;

pub struct RunState(AtomicU8);

impl RunState {
    pub fn running() -> Self {
        Self(AtomicU8::new(RUNNING))
    }

    /// Says that something has changed. True if the stage was idle, and the caller is now to run it.
    #[inline]
    pub fn notify(&self) -> bool {
        let next = |state| if state == IDLE { RUNNING } else { NOTIFIED };
        self.0.update(AcqRel, Relaxed, next) == IDLE
    }

    /// For the runner: clears the notification, if there is one, and sees what has changed.
    #[inline]
    pub fn take_notification(&self) -> bool {
        // A notification that this load misses makes `release` fail.
        self.0.load(Relaxed) == NOTIFIED && self.0.swap(RUNNING, AcqRel) == NOTIFIED
    }

    /// For the runner: goes idle, unless a notification has come (3.8).
    #[inline]
    pub fn release(&self) -> bool {
        self.0.compare_exchange(RUNNING, IDLE, AcqRel, Acquire).is_ok()
    }

    pub fn is_notified(&self) -> bool {
        self.0.load(Relaxed) == NOTIFIED
    }

    pub fn is_running(&self) -> bool {
        self.0.load(Acquire) != IDLE
    }

    /// Like `is_running`, and the runner's next release sees what the caller has done so far.
    pub fn is_running_and_will_see(&self) -> bool {
        self.0.fetch_or(0, AcqRel) != IDLE
    }
}
