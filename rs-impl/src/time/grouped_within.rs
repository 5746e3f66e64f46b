use std::{mem, time::Duration};

use rs_api::{Error, Subscriber};

use super::alarm::Alarm;
use crate::engine::{Context, Feeder, Home, Inlet, Operator, READ_AHEAD, Stage, Step, start_flow};

#[derive(Clone)]
pub struct GroupedWithin {
    pub size: usize,
    pub wait: Duration,
}

impl<T: Send + 'static> Operator<T> for GroupedWithin {
    type Item = Vec<T>;
    type Input<S: Subscriber<Vec<T>>> = Feeder<T>;

    fn wrap<S: Subscriber<Vec<T>>>(self, downstream: S) -> Feeder<T> {
        start_flow(downstream, Home::Task("grouped_within"), |input| Grouping {
            input,
            limits: self,
            group: Vec::new(),
            closed: false,
            alarm: Alarm::default(),
        })
    }
}

struct Grouping<T> {
    input: Inlet<T>,
    limits: GroupedWithin,
    group: Vec<T>,
    /// The group takes nothing more, and waits for demand.
    closed: bool,
    alarm: Alarm,
}

impl<T: Send + 'static> Stage for Grouping<T> {
    type Item = Vec<T>;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Vec<T>>>) -> Result<Step, Error> {
        let GroupedWithin { size, wait } = self.limits;
        self.input.pull(cx, READ_AHEAD);
        let waiting = self.input.len();
        loop {
            if !self.closed {
                let room = size - self.group.len();
                self.group.extend(self.input.by_ref().take(room));
                if self.group.is_empty() {
                    return self.input.outcome();
                }
                self.closed = self.group.len() == size
                    || self.input.is_drained()
                    || self.alarm.has_waited(cx, wait);
            }
            if !self.closed || cx.demand() == 0 {
                return Ok(if self.input.len() < waiting { Step::Again } else { Step::Wait });
            }
            cx.emit(&mut Some(mem::take(&mut self.group)).into_iter());
            self.closed = false;
            self.alarm.clear();
        }
    }
}
