//! Runs a script on a thread of its own, and watches it from this one.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    Played, Scene, Stage,
    machine::{Seat, starts_a_thread_within},
};
use crate::{Method, Rule, Verdict, settings::Settings};

/// Patience is counted in ticks of this thread. So when the whole machine is slow or suspended,
/// the subject's time does not run out.
const TICKS: u32 = 80;

/// How many times the usual patience a silent subject gets while the machine is overloaded. There
/// is a limit, because a subject that spins is such a load itself.
const STRETCH: u32 = 6;

/// Makes the attempts of one check.
#[derive(Clone)]
pub struct Runner {
    pub settings: Arc<Settings>,
    pub patience: Duration,
    /// What is blamed when nothing else explains a hang.
    rule: Rule,
    abandoned: Arc<AtomicUsize>,
    /// Counts the ticks in which some attempt of the suite made progress.
    pulse: Arc<AtomicUsize>,
}

impl Runner {
    pub fn new(settings: Arc<Settings>, rule: Rule, pulse: Arc<AtomicUsize>) -> Self {
        let rule = if rule.method() == Method::Advice { Rule::SignalsReturn } else { rule };
        Self { patience: settings.patience(), settings, rule, abandoned: Arc::default(), pulse }
    }

    /// How many threads were left behind, stuck in the subject.
    pub fn abandoned(&self) -> usize {
        self.abandoned.load(Relaxed)
    }

    /// The script's result if the attempt passed, or else the verdict.
    pub fn attempt<R: Send + 'static>(
        &self,
        script: impl FnOnce(&Stage) -> Played<R> + Send + 'static,
    ) -> Result<R, Verdict> {
        let (seat, scene) = (Seat::wait(), Arc::new(Scene::default()));
        let (sender, results) = mpsc::channel();
        let (on_stage, settings, patience) = (scene.clone(), self.settings.clone(), self.patience);
        let play = move || {
            let stage = match Stage::new(on_stage.clone(), settings) {
                Ok(stage) => stage,
                Err(error) => return on_stage.conclude(cannot_start(&error)),
            };
            on_stage.advance();
            let entered = stage.runtime.enter();
            let result = script(&stage);
            _ = stage.end_round();
            _ = result.map(|result| sender.send(result));
            on_stage.conclude(Verdict::Passed(None));
            drop(entered);
            stage.runtime.shutdown_timeout(patience);
        };
        let builder = thread::Builder::new().name("rs-tck".to_owned());
        let worker = builder.spawn(play).map_err(|error| cannot_start(&error))?;

        let (result, exited) = self.watch(&scene, &results, seat);
        if exited {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        } else {
            self.abandoned.fetch_add(1, Relaxed);
        }
        match (scene.verdict(), result) {
            (Some(Verdict::Passed(_)), Some(result)) => Ok(result),
            (verdict, _) => Err(verdict.expect("an attempt that is over has a verdict")),
        }
    }

    /// Plays `usual` rounds times the depth, or fewer if a slow subject uses up the time. Each
    /// portion is one attempt, and numbers its rounds from 0.
    pub fn repeat(
        &self,
        usual: usize,
        round: impl Fn(&Stage, usize) -> Played + Clone + Send + 'static,
    ) -> Result<(), Verdict> {
        self.settings.portions(usual).try_for_each(|rounds| {
            let round = round.clone();
            self.attempt(move |stage| {
                let deadline = Instant::now() + stage.settings.search_time();
                let mut due =
                    (0..rounds).take_while(|&number| number == 0 || Instant::now() < deadline);
                due.try_for_each(|number| round(stage, number))
            })
        })
    }

    /// The script's result, and whether its thread has let go of everything.
    fn watch<R>(&self, scene: &Scene, results: &Receiver<R>, seat: Seat) -> (Option<R>, bool) {
        let (mut result, mut progress, mut pulse, mut seat) = (None, 0, 0, Some(seat));
        let mut ticks = Ticks::default();
        loop {
            match results.recv_timeout(self.patience / TICKS) {
                Ok(value) => result = Some(value),
                Err(RecvTimeoutError::Disconnected) => return (result, true),
                Err(RecvTimeoutError::Timeout) if scene.is_over() => {
                    ticks.over += 1;
                    if ticks.over > if result.is_some() { TICKS } else { TICKS / 10 } {
                        return (result, false);
                    }
                }
                // The stage is not built yet, which is none of the subject's doing.
                Err(RecvTimeoutError::Timeout) if scene.progress() == 0 => {}
                Err(RecvTimeoutError::Timeout) => {
                    let moved = mem::replace(&mut progress, scene.progress()) != progress;
                    let beats = self.pulse.fetch_add(moved.into(), Relaxed);
                    let others_moved =
                        mem::replace(&mut pulse, beats + usize::from(moved)) != beats;
                    ticks.count(moved, others_moved);
                    if ticks.idle > 0 && ticks.idle % (TICKS / 10) == 0 {
                        match starts_a_thread_within(self.patience / 20) {
                            // It probably hangs, and should not hold up the other checks.
                            true => drop(seat.take()),
                            false => ticks.fair = 0,
                        }
                    }
                    if ticks.fair == TICKS || ticks.still == STRETCH * TICKS {
                        scene.time_out(self.patience, self.rule);
                    } else if moved && ticks.used > 3 * TICKS {
                        scene.conclude(Verdict::NotChecked(TOO_SLOW.to_owned()));
                    }
                }
            }
        }
    }
}

#[derive(Default)]
struct Ticks {
    /// Those that were not spent waiting for other attempts.
    used: u32,
    /// Since this attempt last made progress.
    idle: u32,
    /// Since any attempt of the suite did.
    still: u32,
    /// Of those, since the machine was last overloaded.
    fair: u32,
    /// Since the verdict.
    over: u32,
}

impl Ticks {
    /// A subject's streams may share a few threads, so one waits while another is served.
    fn count(&mut self, moved: bool, others_moved: bool) {
        self.used += u32::from(moved || !others_moved);
        self.idle = if moved { 0 } else { self.idle + 1 };
        (self.still, self.fair) =
            if moved || others_moved { (0, 0) } else { (self.still + 1, self.fair + 1) };
    }
}

const TOO_SLOW: &str = "cut short, with no fault so far: the subject is too slow for it; \
                        see `time_scale` and `Runtime::PausedClock`";

fn cannot_start(error: &std::io::Error) -> Verdict {
    Verdict::FixtureFailed(format!("the kit could not start a thread or a runtime: {error}"))
}
