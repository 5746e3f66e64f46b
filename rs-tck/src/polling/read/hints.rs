//! The checks of what a subject says about itself.

use std::sync::Arc;

use super::{Shape, Subject, driver::ReadDriver};
use crate::{
    PollStep::*,
    Rule::*,
    Verdict,
    harness::{Check, Harness, ScriptResult},
    oracle::Breach,
};

pub fn checks(subject: &Arc<Subject>) -> Vec<Check> {
    let size = Check::script("hints::size", &[TrueSizeHint], subject, size_hints_hold);
    let termination = termination(subject)
        .requiring(subject.claims.is_fused, "it needs an `is_terminated`; see `fused`");
    match subject.claims.shape {
        Shape::Stream | Shape::Body => vec![size, termination],
        Shape::Future => vec![termination],
        Shape::Bytes => vec![],
    }
}

fn each_case(
    harness: &Harness,
    subject: &Subject,
    mut round: impl FnMut(ReadDriver<'_>) -> ScriptResult,
) -> ScriptResult {
    let cases = [InputReady, InputPending].map(|step| subject.claims.cases(&[step])).concat();
    cases.iter().try_for_each(|case| {
        round(ReadDriver::open(harness, subject, case)?)?;
        harness.end_round()
    })
}

fn size_hints_hold(harness: &Harness, subject: &Subject) -> ScriptResult {
    each_case(harness, subject, |mut driver| {
        let mut hints = Vec::new();
        let mut note = |driver: &ReadDriver<'_>| {
            let Some(hint) = driver.hint()? else {
                return harness.skip("only a `Stream` has a `size_hint`");
            };
            hints.push((driver.taken(), hint));
            Ok(())
        };
        while driver.next_watched(&mut note)? {}
        let is_false = |&(taken, (least, most)): &(u64, (usize, Option<usize>))| {
            let left = (driver.taken() - taken) as usize;
            most.is_some_and(|most| left > most) || left < least && !subject.claims.is_endless
        };
        let Some((taken, hint)) = hints.into_iter().find(is_false) else { return Ok(()) };
        let (unit, more) = (subject.claims.shape.unit(), driver.taken() - taken);
        let message =
            format!("after {taken} {unit} `size_hint` was {hint:?}, and {more} more came");
        harness.fail(&format!("size_hint had been {hint:?}"), Breach::new(TrueSizeHint, message))
    })
}

fn termination(subject: &Arc<Subject>) -> Check {
    let subject = subject.clone();
    Check::new("hints::terminated", &[TrueTermination], move |runner| {
        let subject = subject.clone();
        let admits_its_end = runner.attempt(move |harness| {
            let mut admits = true;
            each_case(harness, &subject, |driver| {
                ends_truly(harness, &subject, driver).map(|it| admits &= it)
            })?;
            Ok(admits)
        })?;
        let advice = "`is_terminated` is false after the end, so a `select!` loop would poll it";
        if admits_its_end { Ok(None) } else { Err(Verdict::Advice(advice.to_owned())) }
    })
}

/// Whether it says that it has terminated, once it has.
fn ends_truly(
    harness: &Harness,
    subject: &Subject,
    mut driver: ReadDriver<'_>,
) -> ScriptResult<bool> {
    let is_body = subject.claims.shape == Shape::Body;
    let method = if is_body { "is_end_stream" } else { "is_terminated" };
    let mut said_so = false;
    while driver.next_watched(|it| it.is_terminated().map(|it| said_so |= it))? {
        if said_so {
            let breach =
                Breach::new(TrueTermination, format!("more came after `{method}` was true"));
            return harness.fail(&format!("{method} had been true"), breach);
        }
    }
    if is_body || subject.claims.is_endless || driver.is_terminated()? {
        return Ok(true);
    }
    harness.recorder.remark("is_terminated: false");
    harness.recorder.implicate(TrueTermination);
    if driver.stays_ended()? {
        return Ok(false);
    }
    let message = "`is_terminated` is false after `None`, and the next poll did not give `None`";
    harness.fail("poll_next after None", Breach::new(TrueTermination, message))
}
