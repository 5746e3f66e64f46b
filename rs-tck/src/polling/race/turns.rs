//! Which side of a race may run.

use std::{
    fmt, hint, mem,
    sync::{
        Arc,
        atomic::{
            AtomicBool, AtomicU8, AtomicU32,
            Ordering::{Relaxed, SeqCst},
        },
    },
    task::{Context, Poll, Waker},
    time::{Duration, Instant},
};

use super::waker;
use crate::harness::{Hooked, Recorder};

/// A side that reaches no hook point for so long needs a lock that the preempted side holds.
const BLOCKED: Duration = Duration::from_micros(400);
/// The longest turn, and the longest that a busy machine may take to start one.
const TURN: Duration = Duration::from_millis(200);
/// How many times in a row an eager side is polled with no wake-up.
const EAGER_POLLS: u32 = 64;
/// A system with no regular interrupts may never stall a thread.
const LONGEST_WATCH: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Here,
    There,
}

impl Side {
    fn other(self) -> Self {
        if self == Self::Here { Self::There } else { Self::Here }
    }
}

#[derive(Clone, Copy)]
pub enum Timing {
    /// Each side runs until it waits, except that the other takes over at this hook point.
    Preempted { first: Side, point: u32 },
    /// Both run at once. An eager side here is polled without waiting to be woken.
    Swept { late: Side, delay: usize, is_eager: bool, has_equal_wakers: bool },
    /// The side here is polled over and over. The other starts once a poll has taken this long.
    Stalled { patience: Duration },
}

impl Timing {
    /// Goes through every kind of round, with delays that are as often long as short.
    pub fn swept(round: usize) -> Self {
        let late = if round & 1 == 0 { Side::Here } else { Side::There };
        let (scale, step) = ((round >> 3) % 7, (round >> 3) / 7);
        let delay = step * 97 % (16 << scale);
        Self::Swept { late, delay, is_eager: round & 2 == 0, has_equal_wakers: round & 4 == 0 }
    }

    /// A quick poll is best caught by little patience, and a slow one needs more.
    pub fn stalled(round: usize) -> Self {
        Self::Stalled { patience: Duration::from_nanos(500 << (round % 5)) }
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Preempted { .. } => f.write_str("; one side runs inside a call of the other's"),
            Self::Stalled { .. } => f.write_str("; the system stops the receiver inside a poll"),
            Self::Swept { .. } => Ok(()),
        }
    }
}

/// The states of a side.
const UNBORN: u8 = 0;
const WOKEN: u8 = 1;
const RUNNING: u8 = 2;
const WAITING: u8 = 3;
const DONE: u8 = 4;

pub struct Turns {
    recorder: Arc<Recorder>,
    timing: Timing,
    states: [AtomicU8; 2],
    /// The side whose turn it is, unless both are free to run.
    turn: AtomicU8,
    are_free: AtomicBool,
    /// The hook points so far at which the other side could have taken over.
    points: AtomicU32,
    /// Counts all polls and hook points.
    beats: AtomicU32,
}

impl Turns {
    pub fn new(recorder: &Arc<Recorder>, timing: Timing) -> Self {
        let (first, are_free) = match timing {
            Timing::Preempted { first, .. } => (first, false),
            Timing::Stalled { .. } => (Side::Here, false),
            Timing::Swept { .. } => (Side::Here, true),
        };
        Self {
            recorder: recorder.clone(),
            timing,
            states: [UNBORN.into(), UNBORN.into()],
            turn: (first as u8).into(),
            are_free: are_free.into(),
            points: 0.into(),
            beats: 0.into(),
        }
    }

    pub fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    fn state(&self, side: Side) -> &AtomicU8 {
        &self.states[side as usize]
    }

    pub fn rests(&self, side: Side) -> bool {
        self.state(side).load(SeqCst) >= WAITING
    }

    pub fn is_done(&self, side: Side) -> bool {
        self.state(side).load(SeqCst) == DONE
    }

    pub fn was_preempted(&self) -> bool {
        matches!(self.timing, Timing::Preempted { point, .. } if self.points.load(SeqCst) > point)
    }

    pub fn wake(&self, side: Side) {
        let woken = |state| (state != DONE).then_some(WOKEN);
        if self.state(side).try_update(SeqCst, SeqCst, woken) == Ok(WAITING) {
            self.recorder.notify();
        }
    }

    /// Returns once both sides have come this far, and after this side's delay.
    pub fn start(self: &Arc<Self>, side: Side) -> Runner<'_> {
        let (waker, hook, delay) = match self.timing {
            Timing::Preempted { point, .. } => {
                let turns = self.clone();
                (waker::hooked(self, side), Some(Hooked::new(move || turns.pass(side, point))), 0)
            }
            Timing::Swept { late, delay, has_equal_wakers, .. } => {
                let waker = if has_equal_wakers { waker::plain } else { waker::hooked };
                (waker(self, side), None, if late == side { delay } else { 0 })
            }
            Timing::Stalled { .. } => (waker::plain(self, side), None, 0),
        };
        self.state(side).store(WOKEN, SeqCst);
        self.recorder
            .block_until(Duration::MAX, || self.state(side.other()).load(SeqCst) != UNBORN);
        (0..delay).for_each(|step| _ = hint::black_box(step));
        Runner { turns: self, side, _hook: hook, waker }
    }

    /// Returns while the side here is stopped at some instruction of its poll, with luck.
    fn await_stall(&self, patience: Duration) {
        let beats = || self.beats.load(SeqCst);
        self.recorder.block_until(TURN, || beats() > 1 || self.is_done(Side::Here));
        let (start, mut seen) = (Instant::now(), 0);
        while mem::replace(&mut seen, beats()) != seen && start.elapsed() < LONGEST_WATCH {
            let since = Instant::now();
            while since.elapsed() < patience && beats() == seen {}
        }
        self.are_free.store(true, SeqCst);
    }

    /// Whether `side`, which has been `Pending` so many times, is polled again with no wake-up.
    fn is_eager(&self, side: Side, polls: u32) -> bool {
        match self.timing {
            Timing::Swept { is_eager: true, .. } => side == Side::Here && polls < EAGER_POLLS,
            Timing::Stalled { .. } => {
                self.beats.store(polls, Relaxed);
                !self.are_free.load(SeqCst) && !self.recorder.is_over()
            }
            _ => false,
        }
    }

    fn await_turn(&self, side: Side) {
        match self.timing {
            _ if self.are_free.load(SeqCst) => return,
            Timing::Stalled { .. } if side == Side::Here => return,
            Timing::Stalled { patience } => return self.await_stall(patience),
            _ => {}
        }
        let may_run = || {
            self.turn.load(SeqCst) == side as u8
                || self.rests(side.other())
                || self.are_free.load(SeqCst)
        };
        self.recorder.block_until(TURN, may_run);
        self.turn.store(side as u8, SeqCst);
        self.beats.fetch_add(1, SeqCst);
    }

    /// `side` passes a hook point. At the `chosen` one, the other side runs for as long as it can.
    fn pass(&self, side: Side, chosen: u32) {
        let mut seen = self.beats.fetch_add(1, SeqCst) + 1;
        let other = side.other();
        if self.rests(other) || self.points.fetch_add(1, SeqCst) != chosen {
            return;
        }
        self.turn.store(other as u8, SeqCst);
        let (start, mut patience) = (Instant::now(), TURN);
        while !self.rests(other) && start.elapsed() < TURN {
            let has_moved = || self.rests(other) || self.beats.load(SeqCst) != seen;
            self.recorder.block_until(patience, has_moved);
            if !has_moved() {
                break;
            }
            (seen, patience) = (self.beats.load(SeqCst), BLOCKED);
        }
        self.are_free.store(true, SeqCst);
    }
}

/// Polls one side, which is done once this is dropped.
pub struct Runner<'a> {
    turns: &'a Turns,
    side: Side,
    _hook: Option<Hooked>,
    waker: Waker,
}

impl Runner<'_> {
    pub fn poll<T>(&self, mut poll: impl FnMut(&mut Context<'_>) -> Poll<T>) -> Poll<T> {
        let Self { turns, side, .. } = *self;
        turns.await_turn(side);
        for polls in 1.. {
            turns.state(side).store(RUNNING, SeqCst);
            if let ready @ Poll::Ready(_) = poll(&mut Context::from_waker(&self.waker)) {
                return ready;
            }
            if !turns.is_eager(side, polls) {
                break;
            }
        }
        _ = turns.state(side).compare_exchange(RUNNING, WAITING, SeqCst, SeqCst);
        if side == Side::There {
            turns.recorder.notify();
        }
        Poll::Pending
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        self.turns.state(self.side).store(DONE, SeqCst);
        self.turns.recorder.notify();
    }
}
