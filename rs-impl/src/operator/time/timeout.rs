use std::time::Duration;

use rs_api::{Error, ErrorKind, Subscriber};

use crate::engine::{Alarm, Context, Home, Inlet, Logic, Step};

#[derive(Clone, Copy, PartialEq)]
pub enum Awaited {
    First,
    Next,
    End,
    Demand,
}

#[derive(Clone)]
pub struct Timeout {
    /// `None` once it has come for good.
    pub awaited: Option<Awaited>,
    pub limit: Duration,
}

impl<T: Send + 'static> Logic<T> for Timeout {
    type Item = T;
    type State = Alarm;

    fn step(
        &mut self,
        alarm: &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        let reads_ahead = matches!(self.awaited, Some(Awaited::First | Awaited::Demand));
        let wanted = cx.demand();
        input.pull_up_to(cx, cx.appetite().max(reads_ahead.into()));
        let has_element = input.len() > 0;
        input.pass_on(cx);
        if input.is_drained() {
            return Ok(input.outcome());
        }

        self.awaited.take_if(|awaited| *awaited == Awaited::First && has_element);
        let missing = match self.awaited {
            Some(Awaited::First) => "no first element",
            Some(Awaited::Next) if wanted > 0 && !has_element => "no element",
            Some(Awaited::End) => "no end of the stream",
            Some(Awaited::Demand) if wanted == 0 && has_element => "no demand",
            _ => {
                alarm.clear();
                return Ok(input.wait());
            }
        };
        if alarm.has_waited(cx, self.limit) {
            let message = format!("{missing} within {:?}", self.limit);
            return Err(Error::with_kind(ErrorKind::TimedOut, message));
        }
        Ok(input.wait())
    }

    fn home(&self) -> Home {
        Home::Task(match self.awaited {
            Some(Awaited::Next) => "idle_timeout",
            Some(Awaited::End) => "completion_timeout",
            Some(Awaited::Demand) => "backpressure_timeout",
            _ => "initial_timeout",
        })
    }
}
