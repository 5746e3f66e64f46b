use std::{sync::Arc, time::Duration};

use rs_api::Error;
use tokio::time::Instant;

use super::Timer;
use crate::{
    engine::{Arbiter, Next, Progress, Schedulable, Scope, Transform, Verdict},
    stage::after,
};

pub struct InitialDelay {
    time: Duration,
    timer: Timer,
    /// Gone once it has passed.
    until: Option<Instant>,
}

impl InitialDelay {
    pub fn new(time: Duration) -> Self {
        Self { time, timer: Timer::default(), until: None }
    }
}

impl<T: Send + 'static> Transform<T> for InitialDelay {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        Ok(Verdict::Emit(item))
    }

    #[inline]
    fn demand(&self, outputs: u64) -> u64 {
        outputs
    }

    fn swap(&mut self, arbiter: impl Arbiter<T>) -> Result<(), Error> {
        if self.until.is_some() && !arbiter.progress().has_ended {
            arbiter.then(Next::Wait);
        }
        Ok(())
    }

    fn attach(&mut self, scope: &Scope, arbiter: Arc<dyn Schedulable>) -> Result<(), Error> {
        self.timer.start("initial_delay", scope, arbiter)?;
        self.until = Some(after(self.timer.now(), self.time));
        Ok(())
    }

    fn watch(&mut self, _: Progress) -> Option<Result<(), Error>> {
        self.until.take_if(|until| self.timer.has_reached(self.timer.now(), *until));
        None
    }
}
