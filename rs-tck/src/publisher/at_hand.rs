//! Rule R7: a publisher's steps, read in place of a subscription.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use rs_api::Error;

use super::{Ending, Mismatch, Subject};
use crate::{
    Elements, Rule,
    harness::{Check, Harness, ScriptResult},
    oracle::Breach,
};

const LENGTHS: [u64; 5] = [0, 1, 2, 17, 1_100];

pub type Steps = Box<dyn Iterator<Item = Result<Option<Mismatch>, Error>>>;

pub trait AtHand: Subject {
    fn steps(&self, harness: &Harness, elements: Elements) -> ScriptResult<Steps>;
}

pub fn check(subject: Arc<dyn AtHand>) -> Check {
    Check::script("end::of_its_steps", &[Rule::AtHand], &subject, |harness, subject| {
        LENGTHS.into_iter().try_for_each(|length| {
            read(harness, subject, subject.profile().nearest(length))?;
            harness.end_round()
        })
    })
}

/// If the call hangs, the watchdog blames the check's rule.
pub fn call<R>(harness: &Harness, call: impl FnOnce() -> R) -> ScriptResult<R> {
    harness.proceed()?;
    catch_unwind(AssertUnwindSafe(call))
        .or_else(|panic| fail(harness, format!("a step {}", Error::from_panic(panic))))
}

fn fail<T>(harness: &Harness, message: String) -> ScriptResult<T> {
    harness.fail("its steps are read", Breach::new(Rule::AtHand, message))
}

fn read(harness: &Harness, subject: &dyn AtHand, length: u64) -> ScriptResult {
    let (profile, mut taken) = (subject.profile(), 0);
    let mut steps = subject.steps(harness, Elements::new(length, &harness.recorder).0)?;
    while taken < length || !profile.is_endless() {
        let fault = match call(harness, || steps.next())? {
            Some(Ok(None)) => continue,
            Some(Ok(Some(_))) if taken == length => format!("it has more than {length} elements"),
            Some(Ok(Some(None))) => {
                taken += 1;
                harness.recorder.advance();
                continue;
            }
            Some(Ok(Some(Some(mismatch)))) => mismatch,
            None if taken == length && profile.ending == Ending::Completes => break,
            Some(Err(_)) if taken == length && profile.ending == Ending::Fails => break,
            None => format!("it completed after {taken} of {length} elements"),
            Some(Err(error)) => format!("it failed after {taken} of {length} elements: {error}"),
        };
        return fail(harness, fault);
    }
    call(harness, || drop(steps))
}
