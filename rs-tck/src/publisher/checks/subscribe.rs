//! The opening of a stream.

use super::vocabulary::*;

pub fn checks(book: &Book) -> Vec<Check> {
    let first = book.script(
        "subscribe::comes_first",
        &[SubscribeFirst, SubscribeOnce],
        0..=3,
        |n| cases![n; [], [Do(Request(1)), Settle, Do(Request(n + 1))]],
    );
    let failed = book.script(
        "subscribe::to_a_failed_stream",
        &[SubscribeFirst],
        0..=0,
        |n| cases![n; [Failing, Quiet], [Failing, Do(Request(1))]],
    );
    vec![
        first.in_wave(Wave::First),
        book.if_it_can_fail(failed),
        // Long enough for a timer of some tens of milliseconds to fire.
        book.script("subscribe::then_no_request", &[WithinDemand], 0..=5, |n| {
            vec![Case::new(n, [Quiet; 8])]
        }),
    ]
}
