use std::{mem, time::Duration};

use rs_api::{Error, Subscriber};

use crate::{
    engine::{Context, Home, Inlet, Stage, Step},
    stage::Alarm,
};

pub struct GroupedWithin<T> {
    input: Inlet<T>,
    size: usize,
    wait: Duration,
    group: Vec<T>,
    /// A group that waits for demand.
    closed: Option<Vec<T>>,
    alarm: Alarm,
}

impl<T> GroupedWithin<T> {
    pub fn new((size, wait): (usize, Duration), input: Inlet<T>) -> Self {
        Self { input, size, wait, group: Vec::new(), closed: None, alarm: Alarm::default() }
    }
}

impl<T: Send + 'static> Stage for GroupedWithin<T> {
    type Item = Vec<T>;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Vec<T>>>) -> Result<Step, Error> {
        let Self { input, group, closed, alarm, .. } = self;
        while cx.emit_held(closed) {
            input.pull_up_to(cx, self.size - group.len());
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
