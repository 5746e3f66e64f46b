use std::time::Duration;

use rs_api::{Error, Subscriber};
use tokio::time::Instant;

use crate::engine::{Alarm, Context, Home, Inlet, Logic, Scope, Step, Transform, Verdict, after};

#[derive(Clone)]
pub struct TakeWithin(pub Duration);

impl<T: Send + 'static> Logic<T> for TakeWithin {
    type Item = T;
    type State = Alarm;

    fn step(
        &mut self,
        alarm: &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        if alarm.has_waited(cx, self.0) {
            input.shut(Ok(()));
        }
        input.relay(cx);
        Ok(input.outcome())
    }

    fn home(&self) -> Home {
        Home::Task("take_within")
    }
}

#[derive(Clone)]
pub struct SkipWithin {
    pub time: Duration,
    /// Gone once it has passed, which saves looking at the clock.
    pub until: Option<Instant>,
}

impl<T: Send + 'static> Transform<T> for SkipWithin {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        self.until.take_if(|until| Instant::now() >= *until);
        Ok(if self.until.is_some() { Verdict::Skip } else { Verdict::Emit(item) })
    }

    fn start(&mut self, _: &Scope) {
        self.until = Some(after(Instant::now(), self.time));
    }
}
