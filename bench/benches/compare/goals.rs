//! What the project aims for: the least ratio of a peer's time to ours.

use crate::{
    measure::{Timing, Timings},
    sides::{Role, UNBOUNDED},
    work::Case,
};

/// Our time in one case at one demand, beside a peer's.
pub struct Contest<'a> {
    pub case: Case,
    pub ours: &'a Timing,
    pub peer: &'a Timing,
    pub goal: f64,
}

struct Goal {
    case: Case,
    demand: u64,
    /// The start of a name. The fastest of those that have it counts.
    peer: &'static str,
    ratio: f64,
}

const ANY: &str = "";

const fn goal(work: &'static str, peer: &'static str, ratio: f64) -> Goal {
    Goal { case: Case::usual(work), demand: UNBOUNDED, peer, ratio }
}

const fn body(work: &'static str, length: u64) -> Case {
    Case { element: "Bytes", length, ..Case::usual(work) }
}

/// Those that differ from the general rule in [`Timings::contests`].
const GOALS: &[Goal] = &[
    goal("chain", "RxJava", 2.0),
    Goal { demand: 1, ..goal("chain", "futures", 1.0 / 3.0) },
    Goal { case: Case { form: "boxed", ..Case::usual("chain") }, ..goal("", "futures", 1.0) },
    Goal { case: Case { length: 1, ..Case::usual("chain") }, ..goal("", "datum-core", 50.0) },
    goal("boundary of 256", ANY, 4.0),
    goal("boundary of 256", "RxJava", 2.0),
    goal("boundary of 16", ANY, 1.2),
    goal("boundary of 256, costly", ANY, 1.0 / 1.1),
    goal("boundary of 16, costly", ANY, 1.0 / 1.1),
    goal("map_async, futures that wait", "futures-buffered", 1.0),
    goal("map_async, futures that wait", "futures buffered", 2.0),
    goal("merge of four", "futures", 10.0),
    goal("merge of four", "RxJava", 2.0),
    goal("flat_map_merge, streams of 1,000", "futures", 10.0),
    goal("flat_map_merge, streams of 1,000", "RxJava", 2.0),
    Goal { case: body("HTTP body, chunks of 64 KiB", 4_000), ..goal("", ANY, 0.95) },
    Goal { case: body("HTTP body, chunks of 1 KiB", 100_000), ..goal("", ANY, 0.95) },
    goal("to Java", ANY, 1.0),
    goal("from Java", ANY, 1.0),
    goal("broadcast hub", ANY, 10.0),
    goal("broadcast hub into boundaries", ANY, 10.0),
];

impl Contest<'_> {
    pub fn ratio(&self) -> f64 {
        self.peer.nanos / self.ours.nanos
    }
}

impl Timings {
    /// Each of our sides against the fastest peer. We are never to be slower, and twice as fast
    /// where that peer takes more than twice the limit.
    pub fn contests(&self) -> impl Iterator<Item = Contest<'_>> {
        let limit = self.fastest(|it| it.role == Role::Limit).map_or(0.0, |it| it.nanos);
        let peer = self.fastest(|it| it.role == Role::Peer);
        self.sides.iter().filter(|it| matches!(it.role, Role::Ours(_))).filter_map(move |ours| {
            let goal = if peer?.nanos > 2.0 * limit { 2.0 } else { 1.0 };
            Some(Contest { case: self.case, ours, peer: peer?, goal })
        })
    }

    /// Those of [`GOALS`] that are for this case.
    pub fn named_contests(&self) -> impl Iterator<Item = Contest<'_>> {
        let case = self.case;
        GOALS.iter().filter(move |goal| goal.case == case).filter_map(move |goal| {
            let ours = self.fastest(|it| it.role == Role::Ours(goal.demand))?;
            let peer =
                self.fastest(|it| it.role == Role::Peer && it.name.starts_with(goal.peer))?;
            Some(Contest { case, ours, peer, goal: goal.ratio })
        })
    }
}
