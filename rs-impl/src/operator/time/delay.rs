use std::{collections::VecDeque, iter, time::Duration};

use rs_api::{Error, Subscriber};
use tokio::time::Instant;

use crate::{
    engine::{Context, Home, Inlet, Stage, Step},
    stage::{Alarm, after},
};

pub struct Delay<T> {
    input: Inlet<T>,
    time: Duration,
    /// Each element with the time that it is due.
    held: VecDeque<(Instant, T)>,
    alarm: Alarm,
}

impl<T> Delay<T> {
    pub fn new(time: Duration, input: Inlet<T>) -> Self {
        Self { input, time, held: VecDeque::new(), alarm: Alarm::default() }
    }
}

impl<T: Send + 'static> Stage for Delay<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let Self { input, time, held, alarm } = self;
        input.pull_up_to(cx, cx.scope().buffer().saturating_sub(held.len()));
        let now = Instant::now();
        held.extend(input.by_ref().map(|item| (after(now, *time), item)));

        let Some(&(due, _)) = held.front() else { return Ok(input.outcome()) };
        if cx.demand() > 0 && alarm.has_reached(cx, due) {
            let count = held.partition_point(|(it, _)| *it <= now.max(due));
            cx.emit(&mut iter::from_fn(|| held.pop_front()).take(count).map(|(_, item)| item));
        }
        Ok(Step::Wait)
    }

    fn home(&self) -> Home {
        Home::Task("delay")
    }
}
