//! How much a stage may do at a time, measured by the clock.

use std::time::{Duration, Instant};

use crate::engine::{Runner, Scope, sync::now};

/// The largest batch.
pub const MAX_BATCH: usize = 1024;
/// The batch that is allowed before anything is known of the elements.
const FIRST_BATCH: usize = 4;
/// How long a batch should take: a cancel, and the task downstream, wait for its end.
const BATCH_TIME: Duration = Duration::from_micros(20);
/// Work that is worth waking another thread for.
pub const LONG: Duration = Duration::from_micros(4);
/// Elements are cheap if so many fit in [`LONG`], at 80 ns each. They stay on one core: to fetch and
/// free one that another core has allocated takes as long.
const CHEAP: usize = 50;
/// The cap on how many are thought to fit in [`LONG`]. From here, three slow laps are believed.
const QUICK: usize = 256;
/// How long a stage may keep a thread from other tasks.
const BUDGET: Duration = Duration::from_micros(200);

/// The steps that a caller does however long they take: enough to see one element through.
const CALLER_STEPS: u8 = 8;

/// Sizes batches by the time that earlier ones took, and says when the budget is spent.
///
/// Work is counted in *laps* of one batch's worth of elements. A look at the clock costs as much as
/// dozens of cheap elements, so a stage that pauses often has only some of its laps timed.
pub struct TimeBudget {
    batch: usize,
    is_one_by_one: bool,
    /// What is left of this lap. A step that emits nothing costs 1.
    batch_limit: usize,
    /// The elements emitted in this lap.
    emitted: usize,
    /// When this lap began, if it is timed.
    lap_start: Option<Instant>,
    /// The time taken by the laps since the stage last paused.
    spent: Duration,
    /// How long a batch may take.
    batch_time: Duration,
    /// How many elements make long work.
    long: usize,
    /// The steps to go before the budget applies.
    free_steps: u8,
}

impl Default for TimeBudget {
    fn default() -> Self {
        Self::starting_with(FIRST_BATCH)
    }
}

impl TimeBudget {
    pub fn of(scope: &Scope) -> Self {
        if scope.may_block() { Self::one_by_one() } else { Self::default() }
    }

    /// For code that may block: an element must not wait in a batch for the next one.
    pub fn one_by_one() -> Self {
        Self { is_one_by_one: true, ..Self::starting_with(1) }
    }

    fn starting_with(first: usize) -> Self {
        Self {
            batch: first,
            is_one_by_one: false,
            batch_limit: first,
            emitted: 0,
            lap_start: None,
            spent: Duration::ZERO,
            batch_time: BATCH_TIME,
            long: QUICK,
            free_steps: 0,
        }
    }

    /// Goes on with the untimed lap, unless little is left of it.
    #[inline]
    pub fn resume(&mut self, runner: Runner) {
        self.free_steps = if runner == Runner::Task { 0 } else { CALLER_STEPS };
        self.spent = Duration::ZERO;
        if self.batch_limit <= self.batch / 2 {
            self.begin_lap(Some(now()));
        }
    }

    /// How many elements make a lap.
    #[inline]
    pub fn batch(&self) -> usize {
        self.batch
    }

    /// How many elements the next step may emit. Never 0.
    #[inline]
    pub fn batch_limit(&self) -> usize {
        self.batch_limit
    }

    /// Whether this many elements would take long enough to be worth waking another thread.
    #[inline]
    pub fn is_long(&self, elements: usize) -> bool {
        self.long < CHEAP && elements > self.long
    }

    /// Counts a step. False once the budget is spent.
    #[inline]
    pub fn step(&mut self, emitted: usize) -> bool {
        let emitted = emitted.min(self.batch_limit);
        self.emitted += emitted;
        self.free_steps = self.free_steps.saturating_sub(1);
        // A step that emits nothing counts too, or a stage that drops everything would never yield.
        self.batch_limit -= emitted.max(1);
        if self.batch_limit == 0 {
            let now = now();
            self.measure(now);
            self.begin_lap(Some(now));
        }
        self.spent < BUDGET || self.free_steps > 0
    }

    /// Call when the stage gives up its thread, which ends a timed lap.
    #[inline]
    pub fn pause(&mut self) {
        if self.lap_start.is_none() {
            return;
        }
        if self.emitted > 0 {
            self.measure(now());
            self.begin_lap(None);
        } else {
            // Nothing was learnt, so the next lap is timed too.
            (self.lap_start, self.batch_limit) = (None, 0);
        }
    }

    fn begin_lap(&mut self, start: Option<Instant>) {
        (self.lap_start, self.batch_limit, self.emitted) = (start, self.batch, 0);
    }

    fn measure(&mut self, now: Instant) {
        let Some(start) = self.lap_start else { return };
        let time = now - start;
        self.spent += time;
        if self.emitted == 0 {
            // Steps that emit nothing can show that a stage is slow, but not that it is fast.
            self.batch = fitting(self.batch, time, self.batch_time).clamp(1, self.batch);
            return;
        }
        if self.batch == 1 {
            // The time may be that of the stages downstream, whatever the batch. Try a larger one.
            self.batch_time = (time * 5 / 2).clamp(BATCH_TIME, BUDGET);
        }
        // Code that may block has a thread to itself, with no task waiting behind it.
        if !self.is_one_by_one {
            self.batch = fitting(self.emitted, time, self.batch_time).clamp(1, MAX_BATCH);
            // It falls by halves: a lap that wakes a thread looks slow, and long work wakes threads.
            self.long = fitting(self.emitted, time, LONG).clamp(self.long / 2, QUICK);
        }
    }
}

/// How many fit in `limit`, if `count` took `time`.
fn fitting(count: usize, time: Duration, limit: Duration) -> usize {
    let nanos = |time: Duration| u32::try_from(time.as_nanos()).unwrap_or(u32::MAX);
    (count as u32 * nanos(limit) / nanos(time).max(1)) as usize
}
