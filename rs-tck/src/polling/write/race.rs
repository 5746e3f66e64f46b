//! The calls of an adaptor, against its inner sink becoming ready on another thread.

use std::task::{Context, Poll, ready};

use super::{Call, Subject, driver::WriteDriver};
use crate::{
    PollStep::InputPending,
    harness::{Harness, ScriptResult},
    polling::{
        case::Case,
        race::{Race, Racer},
    },
};

impl Racer for Subject {
    type Program = &'static str;

    fn programs(&self, _: &Harness) -> ScriptResult<Vec<Self::Program>> {
        Ok(vec!["it is written to and closed, while its inner sink goes on on another thread"])
    }

    fn round(&self, race: &Race<'_>, _: &Self::Program) -> ScriptResult {
        let mut driver = WriteDriver::open(race.harness, self, &Case::new(2, [InputPending]))?;
        let mut calls = &[Call::Write, Call::Write, Call::Close][..];
        race.against_inputs(driver.gates.clone(), |cx: &mut Context<'_>| {
            while let [call, rest @ ..] = calls {
                ready!(driver.poll_with(*call, cx))?;
                calls = rest;
            }
            Poll::Ready(Ok(()))
        })
    }
}
