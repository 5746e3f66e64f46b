//! Where what is written arrives.

use std::{
    mem,
    sync::Arc,
    task::{Context, Poll},
};

use crate::{
    Rule,
    harness::{Harness, ScriptResult},
    oracle::Breach,
    polling::{
        Gates,
        held::Held,
        read::{Output, Reader},
        task::Task,
    },
};

/// It is read only while the subject waits, and when a check asks for what has been sent. Its
/// methods are told how many elements or bytes the subject has accepted.
pub struct FarEnd<'a> {
    harness: &'a Harness,
    gates: Arc<Gates>,
    reader: Option<Held<'a, Box<dyn Reader>>>,
    task: Task,
    taken: u64,
    pub has_ended: bool,
}

impl<'a> FarEnd<'a> {
    pub fn new(harness: &'a Harness, reader: Box<dyn Reader>, gates: &Arc<Gates>) -> Self {
        let (reader, task) = (Some(Held::new(harness, reader)), Task::new(harness));
        Self { harness, gates: gates.clone(), reader, task, taken: 0, has_ended: false }
    }

    pub fn leave(&mut self) {
        self.harness.recorder.say("<- the far end is dropped");
        self.reader = None;
    }

    pub fn is_woken(&self) -> bool {
        self.reader.is_some() && !self.has_ended && self.task.is_woken()
    }

    pub fn delivered(&self) -> u64 {
        self.reader.as_ref().map_or(0, |reader| reader.delivered())
    }

    /// Reads for as long as `lacks` has something to say.
    pub fn read_until(
        &mut self,
        sent: u64,
        lacks: impl Fn(&Self) -> Option<String>,
    ) -> ScriptResult {
        loop {
            while self.is_woken() {
                self.read(sent)?;
            }
            let Some(lack) = lacks(self) else { return Ok(()) };
            let on_timeout = move || Breach::new(Rule::FlushDelivers, lack.clone());
            self.gates.serve_until(self.harness, &self.task, || false, on_timeout)?;
        }
    }

    /// Polls once.
    pub fn read(&mut self, sent: u64) -> ScriptResult {
        let Some(reader) = self.reader.as_mut().filter(|_| !self.has_ended) else { return Ok(()) };
        match self.task.poll(self.harness, "a poll of the far end", |cx| reader.poll(cx))? {
            Poll::Pending => Ok(()),
            Poll::Ready(output) => {
                self.task.wake();
                self.judge(sent, output)
            }
        }
    }

    /// Reads all that there is, with the waker of a race.
    pub fn read_with(&mut self, sent: u64, cx: &mut Context<'_>) -> ScriptResult {
        while let Some(reader) = self.reader.as_mut().filter(|_| !self.has_ended)
            && let Poll::Ready(output) = reader.poll(cx)
        {
            self.judge(sent, output)?;
        }
        Ok(())
    }

    fn judge(&mut self, sent: u64, output: Output) -> ScriptResult {
        self.harness.recorder.advance();
        let taken = self.reader.as_ref().map_or(0, |reader| reader.taken());
        // Encoded bytes are found to be wrong at their end.
        self.has_ended =
            mem::replace(&mut self.taken, taken) == taken && !matches!(output, Output::Some);
        self.harness.recorder.say(match output {
            Output::End => "<- the far end is at its end",
            _ => "<- the far end takes something",
        });
        // A count of bytes may take their decoding, which is too slow to do at each read.
        let is_due = self.has_ended || taken > sent;
        let arrived = if is_due { self.delivered() } else { sent };
        let breach = match output {
            _ if arrived > sent => {
                let message = format!("{arrived} arrived, though it had accepted only {sent}");
                Breach::new(Rule::ExactlyOnce, message)
            }
            // After a failure, anything may be missing.
            _ if self.gates.has_failed() => return Ok(()),
            Output::Wrong(breach) => breach,
            Output::Failure(error) => {
                Breach::new(Rule::ExactlyOnce, format!("its far end failed with {error}"))
            }
            Output::End if arrived < sent => {
                let message = format!("its far end ended after {arrived} of {sent}");
                Breach::new(Rule::FlushDelivers, message).also(Rule::ExactlyOnce)
            }
            Output::Some | Output::End => return Ok(()),
        };
        self.harness.fail("the far end is read", breach)
    }
}
