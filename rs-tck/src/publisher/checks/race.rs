//! Calls from two threads at once. A race is won by luck, so each is run many times.

use std::sync::Arc;

use super::{vocabulary::*, with_both_inputs};
use crate::{Rule, harness::Stage, publisher::play};

pub fn checks(book: &Book) -> Vec<Check> {
    let one = Request(1);
    vec![
        // Lost updates of the demand, on either side.
        repeated(
            book,
            "race::many_requests",
            &[ConcurrentCalls, DemandAddsUp],
            60,
            cases![2_100;
                [Race(1_000, one, one)],
            ],
        ),
        // A request that comes while the deliverer decides to go idle.
        repeated(
            book,
            "race::request_against_delivery",
            &[ConcurrentCalls, DemandAddsUp],
            400,
            cases![24;
                [Do(one), Leaving(EveryNext, one)],
            ],
        ),
        repeated(
            book,
            "race::request_against_subscribe",
            &[ConcurrentCalls],
            1_000,
            cases![3;
                [Leaving(Subscribe, one)],
                [Race(1, one, one)],
            ],
        ),
        repeated(
            book,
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
            book,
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

/// Goes round `cases` until it has played `rounds`, or a slow subject has used up the time.
fn repeated(
    book: &Book,
    name: &'static str,
    rules: &'static [Rule],
    rounds: usize,
    cases: Vec<Case>,
) -> Check {
    let cases: Arc<[Case]> = match book.profile().is_processor {
        true => cases.into_iter().flat_map(with_both_inputs).collect(),
        false => cases.into(),
    };
    let subject = book.0.clone();
    let round = move |stage: &Stage, number| play(stage, &*subject, &cases[number % cases.len()]);
    let check =
        Check::new(name, rules, move |runner| runner.repeat(rounds, round.clone()).map(|()| None));
    check.in_wave(Wave::Alone)
}
