//! Times the sides of one case.

use std::time::{Duration, Instant};

use crate::{
    sides::{Load, Role, Side},
    work::Case,
};

/// A side repeats a short stream until a round takes about this long.
const ROUND: Duration = Duration::from_millis(2);
/// A slow side has fewer rounds: it stops once they have taken this long.
const ENOUGH: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub struct Effort {
    rounds: usize,
    /// Longer streams are cut to this.
    pub longest: u64,
}

pub struct Timings {
    pub case: Case,
    pub sides: Vec<Timing>,
}

pub struct Timing {
    pub name: &'static str,
    pub role: Role,
    /// The median, for each element that enters.
    pub nanos: f64,
}

struct Trial<'a> {
    side: &'a Side,
    load: Load,
    result: u64,
    nanos: Vec<f64>,
    spent: Duration,
}

impl Effort {
    pub const FULL: Self = Self { rounds: 7, longest: u64::MAX };
    pub const QUICK: Self = Self { rounds: 3, longest: 20_000 };

    /// The sides take turns, so that a slow spell of the machine falls on all of them.
    ///
    /// # Panics
    ///
    /// If two sides disagree on the result.
    pub fn measure(self, case: Case, sides: &[Side]) -> Timings {
        let load =
            Load { length: case.length.min(self.longest), streams: 1, runtime: case.runtime };
        let mut trials = Vec::from_iter(sides.iter().filter_map(|side| Trial::warm(side, load)));
        for Trial { side, result, .. } in &trials {
            assert_eq!(*result, trials[0].result, "{case}: {}", side.name);
        }
        for _ in 1..self.rounds {
            trials
                .iter_mut()
                .filter(|trial| trial.spent < ENOUGH)
                .for_each(|trial| _ = trial.round());
        }
        Timings { case, sides: trials.into_iter().map(Trial::median).collect() }
    }
}

impl<'a> Trial<'a> {
    /// Finds the number of streams that fill a round.
    fn warm(side: &'a Side, load: Load) -> Option<Self> {
        let mut trial = Self {
            side,
            load,
            result: (side.run)(load)?,
            nanos: Vec::new(),
            spent: Duration::ZERO,
        };
        let mut time = trial.round();
        while time < ROUND / 2 {
            trial.load.streams *= ROUND.div_duration_f64(time) as u64;
            trial.nanos.clear();
            time = trial.round();
        }
        Some(trial)
    }

    fn round(&mut self) -> Duration {
        let start = Instant::now();
        let result = (self.side.run)(self.load);
        let time = start.elapsed();
        self.spent += time;
        assert_eq!(result, Some(self.result), "{}", self.side.name);
        self.nanos.push(time.as_nanos() as f64 / (self.load.length * self.load.streams) as f64);
        time
    }

    fn median(mut self) -> Timing {
        self.nanos.sort_by(f64::total_cmp);
        let Side { name, role, .. } = *self.side;
        Timing { name, role, nanos: self.nanos[self.nanos.len() / 2] }
    }
}

impl Timings {
    pub fn fastest(&self, is_among: impl Fn(&Timing) -> bool) -> Option<&Timing> {
        self.sides.iter().filter(|it| is_among(it)).min_by(|a, b| a.nanos.total_cmp(&b.nanos))
    }
}
