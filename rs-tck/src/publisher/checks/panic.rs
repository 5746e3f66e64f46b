//! A subscriber that panics (rule 2.13), and what is left of the subject afterwards.

use std::{iter::repeat_n, sync::Arc};

use super::prelude::*;
use crate::{
    Verdict,
    harness::Runner,
    oracle::Breach,
    publisher::{Subject, run_case},
};

/// Each panic may kill one thread of a pool, and a pool that is emptied later misleads.
const POOL: usize = 32;

const HELP: &str = "the kit's subscriber panics on purpose; if that kills a thread which other \
                    streams need, catch the panic there, or replace the thread";

pub fn checks(builder: &Builder) -> Vec<Check> {
    let mut panics = cases![builder.profile().nearest(LONG);
        [Inside(Subscribe, Panic)],
        [Do(Request(1)), Inside(Next(1), Panic)],
        [Inside(Subscribe, Request(MAX)), Inside(Next(3), Panic)],
    ];
    panics.extend(cases![3;
        [Do(Request(MAX)), Inside(End, Panic)],
        [Do(Request(0)), Inside(End, Panic)],
    ]);
    panics.extend(repeat_n(Case::new(1, [Do(Request(1)), Inside(Next(1), Panic)]), POOL));
    let afterwards = |case: Case| case.with([Settle, Do(Request(1)), Do(Cancel)]);
    let panics = builder.for_each_input(panics.into_iter().map(afterwards).collect());

    let subject = builder.0.clone();
    let check = Check::new("inside_signals::panic", &[SignalsReturn], move |runner| {
        // A plain stream before and after shows whether the panics are to blame.
        let plain: Arc<[Case]> = cases![1; [Do(Request(2))]].into();
        run(runner, &subject, &plain)?;
        run(runner, &subject, &panics)
            .and_then(|()| run(runner, &subject, &plain))
            .map(|()| None)
            .map_err(blame_the_panic)
    });
    vec![check.in_phase(Phase::Panic)]
}

fn run(runner: &Runner, subject: &Arc<dyn Subject>, cases: &Arc<[Case]>) -> Result<(), Verdict> {
    let (subject, cases) = (subject.clone(), cases.clone());
    runner.attempt(move |harness| cases.iter().try_for_each(|it| run_case(harness, &*subject, it)))
}

fn blame_the_panic(verdict: Verdict) -> Verdict {
    let after = |what: &str| format!("after the kit injected a panic into a subscriber, {what}");
    match verdict {
        Verdict::Failed(mut failure) => {
            let message = after(failure.breach.message());
            failure.breach = Breach::new(SignalsReturn, message).or_help(HELP);
            Verdict::Failed(failure)
        }
        Verdict::FixtureFailed(message) => Verdict::FixtureFailed(after(&message)),
        other => other,
    }
}
