//! The checks of a publisher, a file to each group.

mod cancel;
mod demand;
mod end;
mod generated;
mod inside_signals;
mod panic;
mod points;
mod race;
mod several;
mod subscribe;

use std::{ops::RangeInclusive, sync::Arc};

use super::{Case, Ending, Profile, Step, Subject, run_case};
use crate::{Rule, harness::Check};

/// Crosses any usual buffer, with room left for a flood to show.
const LONG: u64 = 100_000;
/// Far into a long stream, and far from its end.
const LATE: u64 = 20_001;
const MAX: u64 = u64::MAX;

pub fn all(subject: Arc<dyn Subject>) -> Vec<Check> {
    let builder = Builder(subject);
    let groups = [
        subscribe::checks,
        several::checks,
        demand::checks,
        end::checks,
        cancel::checks,
        inside_signals::checks,
        panic::checks,
        points::checks,
        race::checks,
        generated::checks,
    ];
    groups.iter().flat_map(|group| group(&builder)).collect()
}

/// The check that a user's own schedule makes.
pub fn replay(subject: Arc<dyn Subject>, case: Case) -> Check {
    let builder = Builder(subject);
    let (failing, stalling) = (case.has(Step::Failing), case.has(Step::Stalling));
    let rules = &[Rule::WithinDemand, Rule::SubscribeFirst];
    let check = builder.script("replay", rules, 0..=case.length, |_| vec![case]);
    let check = if failing { builder.if_it_can_fail(check) } else { check };
    if stalling { builder.if_it_can_stall(check) } else { check }
}

/// Makes checks of one subject.
struct Builder(Arc<dyn Subject>);

impl Builder {
    fn profile(&self) -> &Profile {
        self.0.profile()
    }

    /// A check that runs `cases` in turn. They are made for the longest of `lengths` that the
    /// fixture has, and mean nothing below the shortest.
    fn script(
        &self,
        name: &'static str,
        rules: &'static [Rule],
        lengths: RangeInclusive<u64>,
        cases: impl FnOnce(u64) -> Vec<Case>,
    ) -> Check {
        let length = self.profile().nearest(*lengths.end());
        let (subject, cases) = (self.0.clone(), self.for_each_input(cases(length)));
        let check = Check::new(name, rules, move |runner| {
            let (subject, cases) = (subject.clone(), cases.clone());
            runner.attempt(move |harness| {
                cases.iter().try_for_each(|case| run_case(harness, &*subject, case)).map(|()| None)
            })
        });
        self.if_it_has(*lengths.start(), check)
    }

    fn for_each_input(&self, cases: Vec<Case>) -> Arc<[Case]> {
        match self.profile().is_processor {
            true => cases.into_iter().flat_map(with_both_inputs).collect(),
            false => cases.into(),
        }
    }

    fn if_it_has(&self, length: u64, check: Check) -> Check {
        let reason = match self.profile().ending {
            Ending::Hot => "it needs a long stream, and a hot one cannot be hurried",
            _ => "it needs a longer stream than `max_len` or `fixed_len` allows",
        };
        check.requiring(self.profile().nearest(length) >= length, reason)
    }

    fn if_it_can_fail(&self, check: Check) -> Check {
        check.requiring(self.profile().can_fail, "it needs a stream that fails; see `failing`")
    }

    fn if_it_can_stall(&self, check: Check) -> Check {
        let reason = "it needs a stream that waits for ever; see `stalling`";
        check.requiring(self.profile().can_stall, reason)
    }
}

/// A processor meets each short case twice, with inputs that differ in every way, and each long
/// case with one of them.
fn with_both_inputs(case: Case) -> Vec<Case> {
    use Step::*;
    let other = case.clone().with([OutputFirst, ThreadedInput, BatchedInput, LateEnd]);
    match case.length {
        0..10_000 => vec![case, other],
        _ if case.steps.len().is_multiple_of(2) => vec![case],
        _ => vec![other],
    }
}

/// One less than, exactly, and one more than each of these powers of two.
fn around_powers(powers: impl IntoIterator<Item = u32>) -> impl Iterator<Item = u64> {
    powers.into_iter().flat_map(|power| (1 << power) - 1..=(1 << power) + 1)
}

/// The edges of likely buffers and thresholds.
fn likely_sizes() -> impl Iterator<Item = u64> {
    around_powers(1..=12).chain([10, 20, 50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000])
}

/// `cases![length; [steps], [steps]]`.
macro_rules! cases {
    ($length:expr; $([$($step:expr),* $(,)?]),+ $(,)?) => {
        vec![$(crate::publisher::Case::new($length, [$($step),*])),+]
    };
}

use cases;

/// The imports that every file of checks needs.
mod prelude {
    pub(super) use super::{Builder, LATE, LONG, MAX, around_powers, cases, likely_sizes};
    pub(super) use crate::{
        Action::*,
        Moment::*,
        Rule::*,
        Step::*,
        harness::{Check, Phase},
        publisher::Case,
    };
}
