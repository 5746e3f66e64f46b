//! Calls from inside the subscriber's own methods.

use super::prelude::*;

pub fn checks(builder: &Builder) -> Vec<Check> {
    vec![
        builder.script(
            "inside_signals::request",
            &[RequestInSignal, RequestReturns],
            0..=50,
            |n| {
                cases![n;
                    [Inside(Subscribe, Request(1))],
                    [Do(Request(1)), Inside(Next(1), Request(1))],
                    [Inside(Subscribe, Request(1)), Inside(EveryNext, Request(1))],
                    [Do(Request(4)), Inside(EveryNext, Request(2))],
                ]
            },
        ),
        builder.script(
            "inside_signals::stack_is_bounded",
            &[BoundedRecursion],
            1_000..=20_000,
            |n| cases![n; [Do(Request(1)), Inside(EveryNext, Request(1))]],
        ),
        builder.script("inside_signals::cancel", &[CancelStops, CancelReleases], 0..=10, |n| {
            cases![n;
                [Inside(Subscribe, Cancel)],
                [Inside(Subscribe, Request(3)), Inside(Subscribe, CancelWith)],
                [Do(Request(1)), Inside(Next(1), Cancel)],
                [Do(Request(5)), Inside(Next(2), CancelWith)],
                [Do(Request(MAX)), Inside(Next(n), Cancel)],
            ]
        }),
        builder.script("inside_signals::cancel_a_long_stream", &[SignalsStop], 1..=LONG, |n| {
            cases![n;
                [Do(Request(MAX)), Inside(Next(3), Cancel)],
                [Inside(Subscribe, Request(n)), Inside(Subscribe, Cancel)],
                [Inside(Subscribe, Request(n)), Inside(Next(1), CancelWith)],
                [Do(Request(MAX)), Inside(Next(LATE), Cancel)],
                [Do(Request(1)), Inside(Next(1), Cancel), Inside(Next(1), Request(MAX))],
            ]
        }),
    ]
}
