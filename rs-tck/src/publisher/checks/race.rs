//! Calls from two threads at once. A race is won by luck, so each is run many times.

use super::prelude::*;
use crate::{Rule, harness::Harness, publisher::run_case};

pub fn checks(builder: &Builder) -> Vec<Check> {
    let one = Request(1);
    vec![
        // Lost updates of the demand, on either side.
        repeated(
            builder,
            "race::many_requests",
            &[ConcurrentCalls, DemandAddsUp],
            60,
            cases![2_100;
                [Race(1_000, one, one)],
            ],
        ),
        // A request that comes while the deliverer decides to go idle.
        repeated(
            builder,
            "race::request_against_delivery",
            &[ConcurrentCalls, DemandAddsUp],
            400,
            cases![24;
                [Do(one), Leaving(EveryNext, one)],
            ],
        ),
        repeated(
            builder,
            "race::request_against_subscribe",
            &[ConcurrentCalls],
            1_000,
            cases![3;
                [Leaving(Subscribe, one)],
                [Race(1, one, one)],
            ],
        ),
        repeated(
            builder,
            "race::cancel_against_delivery",
            &[ConcurrentCalls, CancelReleases],
            10_000,
            cases![3;
                [Do(one), Leaving(Next(1), Cancel)],
                [Race(1, one, Cancel)],
                [Leaving(Subscribe, Cancel)],
                [Do(one), Leaving(Next(1), Request(0))],
                [Do(one), Leaving(Next(1), CancelWith)],
            ],
        ),
        repeated(
            builder,
            "race::to_the_end",
            &[ConcurrentCalls],
            5_000,
            cases![1;
                [Race(1, Cancel, Cancel)],
                [Do(Request(2)), Leaving(Next(1), Cancel)],
                [Do(Request(2)), Leaving(Next(1), one)],
                [Race(1, Request(MAX), Request(MAX))],
                [Race(1, Cancel, CancelWith)],
            ],
        ),
    ]
}

/// Cycles through `cases` until it has run `rounds`, or a slow subject has used up the time.
fn repeated(
    builder: &Builder,
    name: &'static str,
    rules: &'static [Rule],
    rounds: usize,
    cases: Vec<Case>,
) -> Check {
    let (subject, cases) = (builder.0.clone(), builder.for_each_input(cases));
    let round =
        move |harness: &Harness, number| run_case(harness, &*subject, &cases[number % cases.len()]);
    let check = Check::new(name, rules, move |runner| runner.repeat(rounds, round.clone()));
    check.in_phase(Phase::Alone)
}
