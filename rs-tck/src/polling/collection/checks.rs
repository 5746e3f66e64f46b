//! The list of a collection's checks.

use std::sync::Arc;

use proptest::{prelude::*, sample::select};

use super::{Subject, driver::CollectionDriver};
use crate::{
    PollStep::{self, *},
    Rule::{self, *},
    harness::{Check, Harness, Phase, ScriptResult},
    polling::case::{Case, INPUT_STEPS, Schedulable, generated, scripted},
};

const INSERT: PollStep = PollSend(0);
const POLL: PollStep = PollReceive(0);

pub fn all(subject: &Arc<Subject>) -> Vec<Check> {
    let schedules = |name, rules: &'static [Rule], schedules: &[&[PollStep]]| {
        let with_each_answer = |steps: &&[PollStep]| {
            INPUT_STEPS.map(|answer| Case::new(130, steps.iter().copied().chain([answer])))
        };
        scripted(name, rules, subject, schedules.iter().flat_map(with_each_answer))
    };
    vec![
        schedules(
            "elements::come_out",
            &[ExactlyOnce, TrueSizeHint],
            &[&[], &[INSERT], &[Fill(0)], &[INSERT, Settle, Fill(0), Settle, INSERT]],
        )
        .in_phase(Phase::First),
        schedules(
            "wake::after_a_change",
            &[WakeUp],
            &[
                &[POLL, INSERT],
                &[INSERT, POLL, INSERT],
                &[INSERT, POLL, INSERT, Rest, InputPending],
                &[INSERT, POLL, Remove(0)],
                &[INSERT, INSERT, POLL, Remove(0)],
                &[INSERT, POLL, Operate(0)],
                &[INSERT, INSERT, POLL, Clear],
                &[INSERT, POLL, Clear, INSERT],
                &[Fill(0), POLL, Release, Remove(0), Operate(0), INSERT],
            ],
        ),
        schedules(
            "wake::the_latest_task",
            &[LatestWaker],
            &[
                &[INSERT, POLL, ChangeWaker],
                &[POLL, ChangeWaker, INSERT],
                &[INSERT, POLL, ChangeWaker, INSERT, Rest, InputPending],
                &[INSERT, POLL, ChangeWaker, Remove(0)],
            ],
        ),
        Check::script("idle::rests", &[NoBusyLoop, FlatMemory], subject, rests),
        schedules(
            "dropping::releases_everything",
            &[DropReleases],
            &[&[Fill(0), DropAfter(0)], &[Fill(0), POLL, Release, POLL, Remove(0), DropAfter(0)]],
        ),
        generated("generated::changes", subject),
    ]
}

impl Schedulable for Subject {
    const STEPS: usize = 30;

    /// The most inserts in one `Fill`.
    fn lengths(&self) -> BoxedStrategy<u64> {
        select(&[3, 70][..]).boxed()
    }

    fn steps(&self) -> BoxedStrategy<PollStep> {
        prop_oneof![
            12 => select(&[INSERT, POLL][..]),
            6 => select(&[Release, Release, Settle, ChangeWaker, Fill(0), Clear][..]),
            4 => (0..4usize).prop_map(Remove),
            2 => (0..4usize).prop_map(Operate),
            3 => select(&[InputReady, InputPending, InputPending, InputYields, InputWakes][..]),
            1 => (0..7usize).prop_map(Choose),
        ]
        .boxed()
    }

    fn run(&self, harness: &Harness, case: &Case) -> ScriptResult {
        let mut driver = CollectionDriver::open(harness, self, case)?;
        case.steps.iter().try_for_each(|&step| driver.step(step))?;
        if !case.has(DropAfter(0)) {
            driver.settle()?;
        }
        driver.drop_and_await_release()?;
        harness.end_round()
    }
}

fn rests(harness: &Harness, subject: &Subject) -> ScriptResult {
    let mut driver = CollectionDriver::open(harness, subject, &Case::new(5, [InputPending]))?;
    driver.step(Fill(0))?;
    driver.poll_until_at_rest()?;
    driver.expect_flat_memory()
}
