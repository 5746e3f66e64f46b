//! The opening of a stream.

use super::prelude::*;

pub fn checks(builder: &Builder) -> Vec<Check> {
    let first = builder.script(
        "subscribe::comes_first",
        &[SubscribeFirst, SubscribeOnce],
        0..=3,
        |n| cases![n; [], [Do(Request(1)), Settle, Do(Request(n + 1))]],
    );
    let failed = builder.script(
        "subscribe::to_a_failed_stream",
        &[SubscribeFirst],
        0..=0,
        |n| cases![n; [Failing, Quiet], [Failing, Do(Request(1))]],
    );
    vec![
        first.in_phase(Phase::First),
        builder.if_it_can_fail(failed),
        builder.script(
            "subscribe::with_a_context",
            &[UnknownContext],
            0..=3,
            |n| cases![n; [WithContext, Do(Request(n + 1))]],
        ),
        // Long enough for a timer of some tens of milliseconds to fire.
        builder.script("subscribe::then_no_request", &[WithinDemand], 0..=5, |n| {
            vec![Case::new(n, [Quiet; 8])]
        }),
    ]
}
