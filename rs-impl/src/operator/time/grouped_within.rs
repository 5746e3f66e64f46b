use std::{mem, time::Duration};

use rs_api::{Error, Subscriber};

use crate::engine::{Alarm, Context, Home, Inlet, Logic, Step};

#[derive(Clone)]
pub struct GroupedWithin {
    pub size: usize,
    pub wait: Duration,
}

impl<T: Send + 'static> Logic<T> for GroupedWithin {
    type Item = Vec<T>;
    /// The open group, and a closed one that waits for demand.
    type State = (Vec<T>, Option<Vec<T>>, Alarm);

    fn step(
        &mut self,
        (group, closed, alarm): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<Vec<T>>>,
    ) -> Result<Step, Error> {
        input.pull_at_least(cx, if closed.is_none() { self.size - group.len() } else { 0 });
        while cx.emit_held(closed) {
            input.fill(group, self.size);
            if group.is_empty() {
                return Ok(input.outcome());
            }
            if group.len() < self.size && !input.is_drained() && !alarm.has_waited(cx, self.wait) {
                break;
            }
            *closed = Some(mem::take(group));
            alarm.clear();
        }
        Ok(input.wait())
    }

    fn home(&self) -> Home {
        Home::Task("grouped_within")
    }
}
