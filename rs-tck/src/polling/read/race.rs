//! A poll of the subject, against its inputs becoming ready on another thread.

use std::{
    fmt,
    task::{Context, Poll, ready},
};

use super::{Subject, driver::ReadDriver};
use crate::{
    PollStep::*,
    harness::{Harness, ScriptResult},
    polling::{
        case::Case,
        race::{Race, Racer},
    },
};

pub struct Program(Case);

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("its inputs become ready on another thread")
    }
}

impl Racer for Subject {
    type Program = Program;

    fn programs(&self, harness: &Harness) -> ScriptResult<Vec<Program>> {
        let case = |length, inputs| Case::new(length, [InputPending, Inputs(inputs), Chunks(2)]);
        let mut driver = ReadDriver::open(harness, self, &case(3, 2))?;
        driver.read_to_end()?;
        if !driver.gates.has_been_pending() {
            return harness.skip("it waits for no input of the kit's");
        }
        Ok([case(1, 1), case(3, 2)].map(Program).into())
    }

    fn round(&self, race: &Race<'_>, Program(case): &Program) -> ScriptResult {
        let mut driver = ReadDriver::open(race.harness, self, case)?;
        race.against_inputs(driver.gates.clone(), |cx: &mut Context<'_>| {
            while !driver.has_enough() && !race.harness.recorder.is_over() {
                ready!(driver.poll_with(cx));
            }
            Poll::Ready(race.harness.proceed())
        })
    }
}
