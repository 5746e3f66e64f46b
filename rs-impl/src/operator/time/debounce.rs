use std::time::Duration;

use rs_api::{Error, Subscriber};

use crate::engine::{Alarm, Context, Home, Inlet, Logic, Step};

#[derive(Clone)]
pub struct Debounce(pub Duration);

impl<T: Send + 'static> Logic<T> for Debounce {
    type Item = T;
    /// The latest element, and an earlier one that has outlasted the quiet.
    type State = (Option<T>, Option<T>, Alarm);

    fn step(
        &mut self,
        (latest, kept, alarm): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        input.pull(cx);
        if !cx.emit_held(kept) {
            return Ok(Step::Wait);
        }
        if let Some(item) = input.by_ref().last() {
            *latest = Some(item);
            alarm.clear();
        }
        if latest.is_none() {
            return Ok(input.outcome());
        }
        *kept = latest.take_if(|_| input.is_drained() || alarm.has_waited(cx, self.0));
        Ok(if kept.is_some() { Step::Again } else { input.wait() })
    }

    fn home(&self) -> Home {
        Home::Task("debounce")
    }
}
