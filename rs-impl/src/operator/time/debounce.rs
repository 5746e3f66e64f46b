use std::time::Duration;

use rs_api::{Error, Subscriber};

use crate::{
    engine::{Context, Home, Inlet, Stage, Step},
    stage::Alarm,
};

pub struct Debounce<T> {
    input: Inlet<T>,
    quiet: Duration,
    latest: Option<T>,
    /// An earlier element that has outlasted the quiet.
    kept: Option<T>,
    alarm: Alarm,
}

impl<T> Debounce<T> {
    pub fn new(quiet: Duration, input: Inlet<T>) -> Self {
        Self { input, quiet, latest: None, kept: None, alarm: Alarm::default() }
    }
}

impl<T: Send + 'static> Stage for Debounce<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let Self { input, quiet, latest, kept, alarm } = self;
        if !cx.emit_held(kept) {
            return Ok(Step::Wait);
        }
        input.pull(cx);
        if let Some(item) = input.by_ref().last() {
            *latest = Some(item);
            alarm.clear();
        }
        if latest.is_none() {
            return Ok(input.outcome());
        }
        *kept = latest.take_if(|_| input.is_drained() || alarm.has_waited(cx, *quiet));
        Ok(if kept.is_some() { Step::Again } else { input.wait() })
    }

    fn home(&self) -> Home {
        Home::Task("debounce")
    }
}
