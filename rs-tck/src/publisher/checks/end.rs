//! Completion and failure, and what is left after them.

use super::prelude::*;
use crate::publisher::Ending;

pub fn checks(builder: &Builder) -> Vec<Check> {
    let profile = builder.profile();
    let if_it_completes = |check: Check| {
        check
            .requiring(profile.ending == Ending::Completes, "the fixture's streams do not complete")
    };
    let completes = builder.script("end::completion", &[SignalsCompletion], 0..=1_025, |_| {
        (1..=2).chain(around_powers([2, 4, 5, 6, 7, 8, 10])).flat_map(ways_to_the_end).collect()
    });
    let empty =
        builder.script("end::of_an_empty_stream", &[SignalsCompletion], 0..=0, ways_to_the_end);
    let fails = builder.script("end::failure", &[SignalsFailure, NoSilentDrop], 0..=1_025, |_| {
        let lengths = [0, 1, 2, 5, 16, 33, 256, 1_025].into_iter();
        lengths.flat_map(ways_to_the_end).map(|case| case.with([Failing])).collect()
    });
    let releases =
        builder.script("end::releases_elements", &[EndReleases, ExactlyOnce], 0..=40, |n| {
            let mut cases = cases![n; [Do(Request(MAX))], [Do(Request(3)), Settle, Quiet]];
            cases.push(Case::new(n, [Do(Request(3)), Settle, Quiet, Do(Request(0))]));
            cases
        });
    let in_order = builder.script(
        "end::after_the_expected_elements",
        &[ExactlyOnce],
        0..=100,
        |n| cases![n; [Quiet, Repeat(n + 1, Request(1))], [Repeat(n / 7 + 1, Request(7))]],
    );
    vec![
        if_it_completes(completes),
        if_it_completes(empty).requiring(profile.nearest(0) == 0, "`fixed_len` rules it out"),
        builder.if_it_can_fail(fails),
        builder.script("end::then_calls", &[EndReleases, NoSilentDrop], 0..=3, |n| {
            let mut ends = cases![n; [Do(Request(MAX))], [Do(Request(0))]];
            ends.extend(profile.can_fail.then(|| Case::new(n, [Failing, Do(Request(MAX))])));
            let calls = [Request(1), Request(MAX), Request(0), Cancel, Request(1), CancelWith];
            let then_calls = |case: Case| case.with([Settle]).with(calls.map(Do)).with([Quiet]);
            ends.into_iter().map(then_calls).collect()
        }),
        releases.requiring(profile.counts_elements, "it needs the kit's elements; see `counting`"),
        in_order.requiring(
            profile.knows_elements,
            if profile.is_processor {
                "it needs to know the elements; see `identity`"
            } else {
                "it needs to know the elements; see `expecting`"
            },
        ),
    ]
}

fn ways_to_the_end(n: u64) -> Vec<Case> {
    let exact = Do(Request(n.max(1)));
    cases![n;
        [Do(Request(n + 1))],
        [exact, Settle, Do(Request(1))],
        [Inside(Subscribe, Request(MAX))],
        [Inside(Subscribe, Request(1)), Inside(EveryNext, Request(1))],
    ]
}
