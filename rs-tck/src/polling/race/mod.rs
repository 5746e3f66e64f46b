//! Runs two sides of a subject against each other, on two threads.
//!
//! One check leaves nothing to luck: the sides take turns, and in each round one of them is
//! preempted at the next of its [hook points](crate::harness::hook_point). The others find the
//! windows that have no such point. One runs many cheap rounds whose delays are swept. The other lets
//! the system's interrupts stop a poll at a random instruction, and runs the other side meanwhile.

mod turns;
mod waker;

use std::{
    cell::Cell,
    fmt::Display,
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::{Duration, Instant},
};

use rs_api::Error;
use tokio::sync::oneshot;

use self::turns::{Side, Timing, Turns};
use super::Gates;
use crate::{
    Rule::{self, *},
    Runtime,
    fixture::LocalFuture,
    harness::{Check, Harness, Phase, Runner, ScriptResult, spin_until},
    oracle::Breach,
};

const RULES: &[Rule] = &[WakeUp, ExactlyOnce];

/// A program is preempted at so many of its hook points, at most.
const POINTS: u32 = 48;
const ROUNDS: usize = 100_000;

/// A subject with two sides.
pub trait Racer: Send + Sync + 'static {
    /// What the two sides do.
    type Program: Display;

    fn programs(&self, harness: &Harness) -> ScriptResult<Vec<Self::Program>>;

    /// Makes a subject, and calls [`Race::run`] once.
    fn round(&self, race: &Race<'_>, program: &Self::Program) -> ScriptResult;
}

pub fn checks<R: Racer>(racer: &Arc<R>) -> [Check; 2] {
    [
        check("race::at_each_point", racer, 1, preempt_everywhere),
        check("race::swept", racer, ROUNDS, |race, racer, programs, rounds| {
            repeat(race, racer, programs, rounds, Timing::swept)
        }),
    ]
}

/// For a subject whose other side has much to do inside a window of a few instructions.
pub fn in_a_stall<R: Racer>(racer: &Arc<R>) -> Check {
    check("race::in_a_stall", racer, ROUNDS, |race, racer, programs, rounds| {
        repeat(race, racer, programs, rounds, Timing::stalled)
    })
}

fn check<R: Racer>(name: &'static str, racer: &Arc<R>, usual: usize, search: Search<R>) -> Check {
    let racer = racer.clone();
    Check::new(name, RULES, move |runner| rounds(runner, &racer, usual, search))
        .in_phase(Phase::Alone)
}

type Search<R> = fn(&mut Race<'_>, &R, &[<R as Racer>::Program], usize) -> ScriptResult;

fn rounds<R: Racer>(
    runner: &Runner,
    racer: &Arc<R>,
    usual: usize,
    search: Search<R>,
) -> Result<Option<String>, crate::Verdict> {
    let portion = |size| {
        let racer = racer.clone();
        runner.attempt(move |harness| {
            if harness.settings.runtime == Runtime::PausedClock {
                return harness.skip("a paused clock would jump while the other thread runs");
            }
            let programs = racer.programs(harness)?;
            let mut race = Race::new(harness);
            search(&mut race, &racer, &programs, size).map(|()| race.rounds)
        })
    };
    let rounds: usize = runner.settings.portions(usual).map(portion).sum::<Result<_, _>>()?;
    Ok(Some(format!("{rounds} rounds")))
}

fn preempt_everywhere<R: Racer>(
    race: &mut Race<'_>,
    racer: &R,
    programs: &[R::Program],
    _: usize,
) -> ScriptResult {
    for program in programs {
        for first in [Side::Here, Side::There] {
            for point in 0..POINTS {
                race.round(racer, program, Timing::Preempted { first, point })?;
                if !race.last.take().is_some_and(|turns| turns.was_preempted()) {
                    break;
                }
            }
        }
    }
    Ok(())
}

fn repeat<R: Racer>(
    race: &mut Race<'_>,
    racer: &R,
    programs: &[R::Program],
    rounds: usize,
    timing: fn(usize) -> Timing,
) -> ScriptResult {
    let time = race.harness.settings.search_time().mul_f64(2.5 * rounds as f64 / ROUNDS as f64);
    let deadline = Instant::now() + time;
    for (round, program) in programs.iter().cycle().take(rounds).enumerate() {
        race.round(racer, program, timing(round / programs.len()))?;
        if round >= programs.len() && Instant::now() > deadline {
            break;
        }
    }
    Ok(())
}

pub struct Race<'a> {
    pub harness: &'a Harness,
    timing: Timing,
    rounds: usize,
    /// Those of the latest round.
    last: Cell<Option<Arc<Turns>>>,
}

impl<'a> Race<'a> {
    fn new(harness: &'a Harness) -> Self {
        Self { harness, timing: Timing::swept(0), rounds: 0, last: Cell::new(None) }
    }

    fn round<R: Racer>(&mut self, racer: &R, program: &R::Program, timing: Timing) -> ScriptResult {
        (self.timing, self.rounds) = (timing, self.rounds + 1);
        self.harness.recorder.remark(format!("a race: {program}{timing}"));
        racer.round(self, program)?;
        self.harness.end_round()
    }

    /// Polls `here` on this thread and the future of `there` on another, until both are ready.
    pub fn run(
        &self,
        here: impl FnMut(&mut Context<'_>) -> Poll<ScriptResult>,
        there: impl FnOnce() -> LocalFuture<()> + Send + 'static,
    ) -> ScriptResult {
        let turns = self.run_here(here, there)?;
        self.wait(&turns, || turns.is_done(Side::There))
    }

    /// As `run`, where the other side may be left waiting, unless a poll would have finished it.
    pub fn run_to_rest(
        &self,
        here: impl FnMut(&mut Context<'_>) -> Poll<ScriptResult>,
        there: impl FnOnce() -> LocalFuture<()> + Send + 'static,
    ) -> ScriptResult {
        let turns = self.run_here(here, there)?;
        let is_left_waiting =
            || self.wait(&turns, || turns.rests(Side::There)).map(|()| !turns.is_done(Side::There));
        if !is_left_waiting()? || !self.harness.quiet().and_then(|()| is_left_waiting())? {
            return Ok(());
        }
        turns.wake(Side::There);
        if is_left_waiting()? {
            return Ok(());
        }
        let message = "lost wake-up: in a race, a poll returned Pending though it could go on";
        self.harness.fail("polled with no wake-up, it is done", Breach::new(WakeUp, message))
    }

    /// Returns once `here` is ready.
    fn run_here(
        &self,
        mut here: impl FnMut(&mut Context<'_>) -> Poll<ScriptResult>,
        there: impl FnOnce() -> LocalFuture<()> + Send + 'static,
    ) -> ScriptResult<Arc<Turns>> {
        let turns = Arc::new(Turns::new(&self.harness.recorder, self.timing));
        let theirs = turns.clone();
        self.harness.on_another_thread(move || run_there(&theirs, there));

        let runner = turns.start(Side::Here);
        loop {
            match self.harness.call("a poll in a race", || runner.poll(&mut here))? {
                Poll::Ready(result) => break result?,
                Poll::Pending => self.wait(&turns, || !turns.rests(Side::Here))?,
            }
        }
        drop(runner);
        self.last.set(Some(turns.clone()));
        Ok(turns)
    }

    /// Polls `here`, while the other thread makes each of the kit's inputs ready as soon as it waits.
    pub fn against_inputs(
        &self,
        gates: Arc<Gates>,
        mut here: impl FnMut(&mut Context<'_>) -> Poll<ScriptResult>,
    ) -> ScriptResult {
        let (running, mut is_done) = oneshot::channel::<()>();
        let mut running = Some(running);
        let open = move |cx: &mut Context<'_>| {
            while let Poll::Ready(waker) = gates.poll_open(cx) {
                waker.wake();
            }
            Pin::new(&mut is_done).poll(cx).map(drop)
        };
        let here = |cx: &mut Context<'_>| {
            let answer = here(cx);
            running.take_if(|_| answer.is_ready());
            answer
        };
        self.run(here, || Box::pin(poll_fn(open)))
    }

    fn wait(&self, turns: &Arc<Turns>, done: impl Fn() -> bool) -> ScriptResult {
        if spin_until(Duration::from_micros(100), &done) {
            return Ok(());
        }
        let turns = turns.clone();
        self.harness.until(done, move || match turns.rests(Side::There) {
            true => Breach::new(WakeUp, "lost wake-up: a poll in a race returned Pending for good"),
            false => Breach::new(PollsReturn, "a call on the other thread did not return"),
        })
    }
}

fn run_there(turns: &Arc<Turns>, make: impl FnOnce() -> LocalFuture<()>) {
    let (mut future, recorder) = (make(), turns.recorder());
    let runner = turns.start(Side::There);
    let run = AssertUnwindSafe(|| {
        while !recorder.is_over() && runner.poll(|cx| future.as_mut().poll(cx)).is_pending() {
            recorder.block_until(Duration::MAX, || !turns.rests(Side::There));
        }
        drop(future);
    });
    if let Err(panic) = catch_unwind(run) {
        let panic = Error::from_panic(panic).to_string();
        recorder.fail_at(&panic, Breach::new(PollsReturn, format!("a call in a race {panic}")));
    }
}
