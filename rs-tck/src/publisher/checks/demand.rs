//! How requests are counted.

use std::iter::repeat_n;

use super::prelude::*;

pub fn checks(builder: &Builder) -> Vec<Check> {
    let long_run = if builder.profile().is_processor { LONG } else { (1 << 20) + 1_000 };
    vec![
        builder.script("demand::one_at_a_time", &[WithinDemand, DemandAddsUp], 0..=300, |n| {
            vec![Case::new(n, repeat_n([Do(Request(1)), Settle], n as usize + 1).flatten())]
        }),
        builder.script("demand::pauses_when_met", &[WithinDemand], 2..=3_000, |n| {
            let pauses = [1, 2, 7, 33, 300, 2_049].map(|k| [Do(Request(k)), Settle, Quiet]);
            vec![Case::new(n, pauses.into_iter().flatten())]
        }),
        builder.script(
            "demand::resumes_after_a_pause",
            &[WithinDemand, DemandAddsUp],
            2..=20,
            |n| {
                let pause = [Do(Request(1)), Settle].into_iter().chain([Quiet; 8]);
                vec![Case::new(n, pause).with([Do(Request(3)), Settle, Do(Request(n))])]
            },
        ),
        builder.script("demand::adds_up", &[DemandAddsUp], 2..=20, |n| {
            cases![n;
                [Inside(Subscribe, Request(1)), Inside(Subscribe, Request(1))],
                [Inside(Subscribe, Request(5)), Inside(Subscribe, Request(2))],
                [Do(Request(3)), Do(Request(1)), Do(Request(4))],
                [Do(Request(5)), Inside(Next(1), Request(1)), Inside(Next(2), Request(3))],
                [Do(Request(5)), Beside(Next(2), Request(2))],
                [Do(Request(1)), Beside(Next(1), Request(1))],
                [Beside(Subscribe, Request(2))],
            ]
        }),
        builder.script("demand::repeated", &[DemandAddsUp], 6..=5_010, |_| {
            let five = |moment, k| repeat_n(Inside(moment, Request(k)), 5);
            let cases = |k| {
                [
                    Case::new(5 * k + 2, five(Subscribe, k)),
                    Case::new(5 * k + 3, five(Next(1), k)).with([Do(Request(1))]),
                    Case::new(5 * k + 2, [ReadByFold, Repeat(5, Request(k))]),
                ]
            };
            [1, 2, 9, 16, 100, 1_000].into_iter().flat_map(cases).collect()
        }),
        builder.script(
            "demand::around_buffer_sizes",
            &[WithinDemand, ExactlyOnce],
            8..=10_000,
            |_| {
                let twice = |k| [Do(Request(k)), Settle, Do(Request(k)), Settle, Do(Request(3))];
                likely_sizes().map(|k| Case::new(2 * k + 2, twice(k))).collect()
            },
        ),
        builder.script("demand::past_16_bits", &[LargeDemand], 70_000..=70_000, |n| {
            // The greatest value of a type is a likely mark for "unbounded".
            let exactly = |k| Case::new(k + 2, [Do(Request(k)), Settle, Quiet]);
            let mut cases = cases![n; [Do(Request(65_539)), Settle, Quiet, Do(Request(MAX))]];
            cases.extend([i16::MAX as u64, u16::MAX.into()].map(exactly));
            cases
        }),
        builder.script("demand::huge", &[LargeDemand], 0..=10, huge),
        builder.script("demand::many_requests", &[LargeDemand], 1_000..=70_000, |n| {
            let early = repeat_n(Inside(Subscribe, Request(1)), 5_000);
            vec![Case::new(n, [Repeat(n, Request(1))]), Case::new(6_000, early)]
        }),
        builder.script(
            "demand::long_run",
            &[DemandAddsUp, ExactlyOnce],
            1_000..=long_run,
            |n| cases![n; [Do(Request(n + 1))]],
        ),
        builder.script("demand::zero", &[ZeroRequest], 0..=10, |n| {
            let mut cases = cases![n;
                [Do(Request(0))],
                [Inside(Subscribe, Request(0))],
                [Do(Request(1)), Settle, Do(Request(0))],
                [Do(Request(2)), Inside(Next(1), Request(0))],
                [Do(Request(1)), Beside(Next(1), Request(0))],
                [Inside(Subscribe, Request(0)), Inside(Subscribe, Request(1))],
                [Repeat(2, Request(0)), Do(Request(1))],
            ];
            cases.push(Case::new(5_000, [Do(Request(1_100)), Settle, Do(Request(0))]));
            cases
        }),
        builder.script("demand::zero_when_unbounded", &[ZeroRequest], 10..=LONG, |n| {
            [3, LATE]
                .map(|at| Case::new(n, [Do(Request(MAX)), Inside(Next(at), Request(0))]))
                .into()
        }),
        builder.script("demand::outlives_the_handle", &[HandleDrop], 0..=3_000, |n| {
            // An endless stream could not be stopped without the handle.
            let all = if builder.profile().is_endless() { n.max(2) - 1 } else { n + 1 };
            cases![n;
                [Inside(Subscribe, Request(all)), Inside(Subscribe, DropHandle)],
                [Do(Request(all)), Do(DropHandle)],
                [Do(Request(all)), Inside(Next(1), DropHandle)],
            ]
        }),
    ]
}

/// Amounts and sums at the edges of each integer type, made before and during delivery.
fn huge(length: u64) -> Vec<Case> {
    let alone = around_powers(8..64).chain([MAX - 1, MAX]);
    let sums: [&[u64]; 9] = [
        &[1 << 15, 1 << 15],
        &[1 << 31, 1 << 31],
        &[(1 << 32) - 1, 1],
        &[1 << 62, 1 << 62, 1 << 62, 1 << 62],
        &[(1 << 63) - 1, 1],
        &[(1 << 63) - 1, (1 << 63) - 1, 2],
        &[1 << 63, 1 << 63],
        &[MAX, 1],
        &[2, MAX],
    ];
    let mut cases: Vec<_> = alone.map(|n| Case::new(length, [Do(Request(n))])).collect();
    let halves = |power: u32| [Inside(Subscribe, Request(1 << power)); 2];
    cases.extend((7..64).map(|power| Case::new(length, halves(power))));
    for amounts in sums {
        let at = |moment| amounts.iter().map(move |&n| Inside(moment, Request(n)));
        cases.push(Case::new(length, at(Subscribe)));
        cases.push(Case::new(length, at(Next(1))).with([Do(Request(1))]));
        cases.push(Case::new(length, at(Next(1))).with([Do(Request(2))]));
        cases.push(Case::new(length, amounts.iter().map(|&n| Do(Request(n)))));
    }
    cases.extend(cases![length;
        [Do(Request(MAX)), Inside(EveryNext, Request(1))],
        [Do(Request(MAX)), Inside(EveryNext, Request(MAX))],
        [Do(Request(1)), Settle, Do(Request(MAX))],
    ]);
    cases
}
