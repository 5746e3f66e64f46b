//! A call from another thread at each point where the subject calls the kit.

use super::prelude::*;
use crate::{
    Action, Rule, Step,
    harness::{Harness, ScriptResult},
    oracle::Place,
    publisher::{Subject, run_case_with},
};

pub fn checks(builder: &Builder) -> Vec<Check> {
    vec![
        check(
            builder,
            "race::request_at_each_point",
            &[ConcurrentCalls, DemandAddsUp],
            &[Request(1), Request(0)],
        ),
        check(builder, "race::cancel_at_each_point", &[ConcurrentCalls, CancelReleases], &[Cancel]),
    ]
}

fn check(
    builder: &Builder,
    name: &'static str,
    rules: &'static [Rule],
    actions: &'static [Action],
) -> Check {
    // Each way to end, and a pause with elements still to come.
    let mut cases = cases![3;
        [Do(Request(MAX))],
        [Do(Request(1)), Settle, Do(Request(1))],
        [Do(Request(1)), Settle, Do(Request(0))],
    ];
    cases.extend(builder.profile().can_fail.then(|| Case::new(1, [Failing, Do(Request(MAX))])));
    // A processor goes back to its input only once it has passed on what it prefetched.
    cases.extend(builder.profile().is_processor.then(|| Case::new(40, [Do(Request(20))])));
    let (subject, cases) = (builder.0.clone(), builder.for_each_input(cases));
    let check = Check::new(name, rules, move |runner| {
        let mut points = 0;
        for (case, &action) in
            cases.iter().flat_map(|case| actions.iter().map(move |it| (case, it)))
        {
            let (subject, case) = (subject.clone(), case.clone());
            points += runner.attempt(move |harness| {
                harness.at_each_point(|point| round(harness, &*subject, &case, action, point))
            })?;
        }
        Ok(Some(format!("{points} points")))
    });
    check.in_phase(Phase::Search)
}

fn round(
    harness: &Harness,
    subject: &dyn Subject,
    case: &Case,
    action: Action,
    point: usize,
) -> ScriptResult<bool> {
    let (calls, shape): (Vec<Step>, Vec<Step>) =
        case.steps.iter().partition(|step| matches!(step, Do(_) | Settle));
    run_case_with(harness, subject, &Case::new(case.length, shape), |driver| {
        harness.recorder.implicate(ConcurrentCalls);
        let controller = driver.controller.clone();
        let interrupting = harness.interrupt_at(point, move |start_signal| {
            controller.act_after(action, Place::OtherThread, 1, || start_signal.give());
        });
        driver.take(&calls)?;
        driver.finish()?;
        interrupting.finish()
    })
}
