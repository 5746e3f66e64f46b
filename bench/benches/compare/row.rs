//! One piece of work, done by several libraries.

use std::{hint::black_box, time::Instant};

const ROUNDS: usize = 9;

pub struct Row {
    pub name: &'static str,
    /// The elements that enter in one run of a side.
    pub elements: u64,
    /// The least ratio of the fastest peer's time to ours that the project aims for.
    pub target: Option<f64>,
    pub sides: Vec<Side>,
}

pub struct Side {
    name: &'static str,
    role: Role,
    /// From the number of elements to a result that all sides must agree on.
    run: Box<dyn Fn(u64) -> u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Ours,
    Peer,
    /// Shown for scale, and left out of the ratio: it does an easier job.
    Reference,
}

/// Nanoseconds for each element.
pub struct Timing {
    pub name: &'static str,
    pub role: Role,
    pub best: f64,
    pub median: f64,
    pub worst: f64,
}

impl Side {
    pub fn ours(run: impl Fn(u64) -> u64 + 'static) -> Self {
        Self { name: "rs-impl", role: Role::Ours, run: Box::new(run) }
    }

    pub fn peer(name: &'static str, run: impl Fn(u64) -> u64 + 'static) -> Self {
        Self { name, role: Role::Peer, run: Box::new(run) }
    }

    pub fn reference(name: &'static str, run: impl Fn(u64) -> u64 + 'static) -> Self {
        Self { name, role: Role::Reference, run: Box::new(run) }
    }
}

impl Row {
    /// Adds a side that not every machine has.
    pub fn and(mut self, side: Option<Side>) -> Self {
        self.sides.extend(side);
        self
    }

    /// The sides take turns, so that a slow spell of the machine falls on all of them.
    ///
    /// # Panics
    ///
    /// If two sides disagree on the result.
    pub fn measure(&self) -> Vec<Timing> {
        let mut agreed = None;
        let mut times = vec![Vec::new(); self.sides.len()];
        for _ in 0..=ROUNDS {
            for (side, times) in self.sides.iter().zip(&mut times) {
                let start = Instant::now();
                let result = (side.run)(black_box(self.elements));
                times.push(start.elapsed().as_secs_f64() * 1e9 / self.elements as f64);
                assert_eq!(result, *agreed.get_or_insert(result), "{}: {}", self.name, side.name);
            }
        }
        let summarize = |(&Side { name, role, .. }, mut times): (&Side, Vec<f64>)| {
            times.remove(0); // The first round only warms up.
            times.sort_by(f64::total_cmp);
            Timing {
                name,
                role,
                best: times[0],
                median: times[ROUNDS / 2],
                worst: times[ROUNDS - 1],
            }
        };
        self.sides.iter().zip(times).map(summarize).collect()
    }
}
