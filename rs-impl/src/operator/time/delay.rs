use std::{collections::VecDeque, iter, time::Duration};

use rs_api::{Error, Subscriber};
use tokio::time::Instant;

use crate::engine::{Alarm, Context, Home, Inlet, Logic, Step, after};

#[derive(Clone)]
pub struct Delay(pub Duration);

impl<T: Send + 'static> Logic<T> for Delay {
    type Item = T;
    /// Each element with the time that it is due.
    type State = (VecDeque<(Instant, T)>, Alarm);

    fn step(
        &mut self,
        (held, alarm): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        input.pull_up_to(cx, cx.scope().buffer().saturating_sub(held.len()));
        let now = Instant::now();
        held.extend(input.by_ref().map(|item| (after(now, self.0), item)));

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

/// The time, until it has passed.
#[derive(Clone)]
pub struct InitialDelay(pub Option<Duration>);

impl<T: Send + 'static> Logic<T> for InitialDelay {
    type Item = T;
    type State = Alarm;

    fn step(
        &mut self,
        alarm: &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        self.0.take_if(|time| alarm.has_waited(cx, *time));
        match self.0 {
            Some(_) => input.pull_up_to(cx, 0),
            None => _ = input.relay(cx),
        }
        Ok(input.outcome())
    }

    fn home(&self) -> Home {
        Home::Task("initial_delay")
    }
}
