//! The checks of what a subject holds and spends.

use std::sync::Arc;

use super::{Kind, Subject, driver::ReadDriver};
use crate::{
    PollStep::{self, *},
    Rule::*,
    harness::{Check, Extent, Harness, ScriptResult, over_the_limit},
    polling::case::{Case, scripted},
};

pub fn checks(subject: &Arc<Subject>) -> [Check; 3] {
    let dropped =
        |polls| [InputReady, InputPending].map(|input| case(subject, [input, DropAfter(polls)]));
    let drops = [0, 1, 2, 3, 4, 9, 10, 120, u64::MAX - 1].into_iter().flat_map(dropped);
    [
        Check::script("idle::rests", &[NoBusyLoop], subject, |harness, subject| {
            at_rest(harness, subject, &[0, 2, 3, 12], |_| Ok(()))
        }),
        Check::script("idle::memory_is_flat", &[FlatMemory], subject, |harness, subject| {
            at_rest(harness, subject, &[0], |driver| driver.expect_flat_memory(true))?;
            at_rest(harness, subject, &[0, 12], |driver| driver.expect_flat_memory(false))
        }),
        scripted("dropping::releases_everything", &[DropReleases], subject, drops),
    ]
}

/// A case that is long enough for any moment of it.
fn case<const N: usize>(subject: &Subject, steps: [PollStep; N]) -> Case {
    let length = if subject.claims.shape.has_bytes() { 20_000 } else { 200 };
    Case::new(length, steps.into_iter().chain([Inputs(5), Chunks(100), Transfer(70)]))
}

/// Calls `check` on a subject that has come to rest after each of these numbers of polls.
fn at_rest(
    harness: &Harness,
    subject: &Subject,
    moments: &[u64],
    check: fn(&mut ReadDriver<'_>) -> ScriptResult,
) -> ScriptResult {
    let mut has_rested = false;
    for &polls in moments {
        let case = case(subject, [InputPending, DropAfter(polls)]);
        let mut driver = ReadDriver::open(harness, subject, &case)?;
        driver.read_to_end()?;
        if driver.come_to_rest()? {
            has_rested = true;
            check(&mut driver)?;
        }
        drop(driver);
        harness.end_round()?;
    }
    if has_rested { Ok(()) } else { harness.skip("it never waited") }
}

pub fn prefetch_is_bounded(subject: &Arc<Subject>) -> Check {
    let (claims, subject) = (&subject.claims, subject.clone());
    let script = move |harness: &Harness, extent| {
        let case = Case::new(2 * subject.claims.max_read_ahead + 1_000, []);
        // What it reads in the background, while nobody polls it.
        let mut driver = ReadDriver::open(harness, &subject, &case)?;
        if driver.next()? {
            let pulled = || Ok(Some(driver.gates.pulled()).filter(|&it| it < case.length));
            harness.until_at_rest(pulled)?;
            expect_within_limit(harness, &subject, &driver)?;
        }
        drop(driver);
        harness.end_round()?;
        if extent == Extent::Whole {
            let mut driver = ReadDriver::open(harness, &subject, &case)?;
            while driver.next()? {
                expect_within_limit(harness, &subject, &driver)?;
            }
        }
        Ok(None)
    };
    let has_input = matches!(claims.kind, Kind::Adaptor | Kind::FanIn);
    let reach = if claims.shape.has_bytes() { 1 << 28 } else { 1 << 22 };
    Check::new("buffer::is_bounded", &[BoundedBuffer], move |runner| {
        runner.measure_prefetch(script.clone())
    })
    .requiring(has_input, "only an adaptor has an input to prefetch from")
    .requiring(
        *claims.lengths.end() > claims.max_read_ahead.saturating_add(2),
        "`max_len` keeps its input within `max_read_ahead`",
    )
    .requiring(claims.max_read_ahead < reach, "`max_read_ahead` sets no bound that it could reach")
}

fn expect_within_limit(
    harness: &Harness,
    subject: &Subject,
    driver: &ReadDriver<'_>,
) -> ScriptResult {
    let claims = &subject.claims;
    let (limit, pulled, taken) = (claims.max_read_ahead, driver.gates.pulled(), driver.taken());
    // It may have turned the kit's elements into others. Each input counts as one itself.
    let slack = (*claims.inputs.start()).max(1) as u64;
    let beyond = pulled.saturating_sub(limit + slack);
    let holds_outputs = beyond > 0 && claims.outputs.as_ref().is_some_and(|it| it(beyond) > taken);
    if driver.leaks.alive() as u64 <= limit + slack && !holds_outputs {
        return Ok(());
    }
    let message = format!("it has prefetched more than {limit} {}", claims.shape.unit());
    harness.fail(&format!("{pulled} in, and {taken} out"), over_the_limit(BoundedBuffer, message))
}
