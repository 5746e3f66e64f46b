//! How much a stage may do at a time, measured by the clock.

use std::time::{Duration, Instant};

use super::sync::now;

/// The largest batch.
pub const MAX_BATCH: usize = 1024;
/// The batch that is allowed without a look at the clock, which costs more than a few elements.
const UNTIMED_BATCH: usize = 4;
/// How long a batch should take: a cancel, and the task downstream, wait for its end.
const BATCH_TIME: Duration = Duration::from_micros(20);
/// How long a stage may keep a thread from other tasks.
const BUDGET: Duration = Duration::from_micros(200);

/// Sizes batches by the time that the last one took, and says when the budget is spent.
///
/// A *lap* ends with a look at the clock. It lasts for one batch's worth of elements or steps.
pub struct Pace {
    batch: usize,
    /// What is left of this lap.
    credit: usize,
    /// The elements emitted in this lap.
    emitted: usize,
    lap_start: Option<Instant>,
    /// The time taken by the laps since the stage last paused.
    spent: Duration,
    /// False until the stream has outlasted its first lap.
    warm: bool,
}

impl Pace {
    pub fn new() -> Self {
        Self {
            batch: UNTIMED_BATCH,
            credit: UNTIMED_BATCH,
            emitted: 0,
            lap_start: None,
            spent: Duration::ZERO,
            warm: false,
        }
    }

    #[inline]
    pub fn resume(&mut self, demand: u64) {
        let timed = self.warm && demand > UNTIMED_BATCH as u64;
        self.lap_start = timed.then(now);
        self.credit = if timed { self.batch } else { self.batch.min(UNTIMED_BATCH) };
        self.emitted = 0;
        self.spent = Duration::ZERO;
    }

    /// How many elements the next step may emit. Never 0.
    #[inline]
    pub fn credit(&self) -> usize {
        self.credit
    }

    /// Whether this many elements would take long enough to be worth waking another thread.
    #[inline]
    pub fn is_long(&self, elements: usize) -> bool {
        self.warm && self.batch < MAX_BATCH && elements > self.batch / 2
    }

    /// Counts a step. False once the budget is spent.
    #[inline]
    pub fn step(&mut self, emitted: usize) -> bool {
        self.emitted += emitted;
        // A step that emits nothing counts too, or a stage that drops everything would never yield.
        self.credit -= emitted.max(1);
        self.credit > 0 || self.lap() < BUDGET
    }

    #[inline]
    pub fn pause(&mut self) {
        if self.lap_start.is_some() && self.emitted > 0 {
            self.lap();
        }
    }

    fn lap(&mut self) -> Duration {
        let now = now();
        if let Some(start) = self.lap_start.replace(now) {
            let time = now - start;
            self.spent += time;
            if self.emitted > 0 {
                let fitting = self.emitted as f32 * BATCH_TIME.div_duration_f32(time);
                self.batch = (fitting as usize).clamp(1, MAX_BATCH);
            }
        }
        (self.credit, self.emitted, self.warm) = (self.batch, 0, true);
        self.spent
    }
}
