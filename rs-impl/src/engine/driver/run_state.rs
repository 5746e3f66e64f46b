//! The right to run a stage. One caller has it; the others leave a note and go on.

use crate::engine::sync::{AtomicU8, Ordering::*};

const FREE: u8 = 0;
const TAKEN: u8 = 1;
const TAKEN_WITH_NOTE: u8 = 2;

pub struct Turn(AtomicU8);

impl Turn {
    pub fn taken() -> Self {
        Self(AtomicU8::new(TAKEN))
    }

    /// Says that something has changed. True if the turn was free, and is now the caller's.
    #[inline]
    pub fn notify(&self) -> bool {
        let next = |state| Some(if state == FREE { TAKEN } else { TAKEN_WITH_NOTE });
        self.0.fetch_update(AcqRel, Relaxed, next) == Ok(FREE)
    }

    /// For the holder: clears the note, if there is one, and sees what its writers changed.
    #[inline]
    pub fn read_note(&self) -> bool {
        // A note that this load misses makes `release` fail.
        self.0.load(Relaxed) == TAKEN_WITH_NOTE && self.0.swap(TAKEN, AcqRel) == TAKEN_WITH_NOTE
    }

    /// For the holder: frees the turn, unless a note has come (3.8).
    #[inline]
    pub fn release(&self) -> bool {
        self.0.compare_exchange(TAKEN, FREE, AcqRel, Acquire).is_ok()
    }

    pub fn has_note(&self) -> bool {
        self.0.load(Relaxed) == TAKEN_WITH_NOTE
    }

    pub fn is_taken(&self) -> bool {
        self.0.load(Acquire) != FREE
    }
}
