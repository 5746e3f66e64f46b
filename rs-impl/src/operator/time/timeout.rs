//! Transforms that pass everything on, and end the stream when something is late.

use std::{sync::Arc, time::Duration};

use rs_api::{Error, ErrorKind};
use tokio::time::Instant;

use super::Timer;
use crate::{
    engine::{Arbitrated, Progress, Schedulable, Scope, Transform, Verdict},
    stage::after,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Awaited {
    First,
    Next,
    End,
    Demand,
    /// Nothing is late: the stream completes when the time is up.
    Nothing,
}

pub type Timed = Arbitrated<(&'static str, Awaited, Duration), Timeout>;

pub fn timed(name: &'static str, awaited: Awaited, limit: Duration) -> Timed {
    Arbitrated((name, awaited, limit), |(name, awaited, limit)| Timeout {
        name,
        awaited,
        limit,
        timer: Timer::default(),
        deadline: None,
        emitted: 0,
    })
}

pub struct Timeout {
    name: &'static str,
    awaited: Awaited,
    limit: Duration,
    timer: Timer,
    /// That of the current wait.
    deadline: Option<Instant>,
    emitted: u64,
}

impl<T: Send + 'static> Transform<T> for Timeout {
    type Item = T;
    const HAS_DEADLINE: bool = true;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        Ok(Verdict::Emit(item))
    }

    #[inline]
    fn demand(&self, outputs: u64) -> u64 {
        outputs
    }

    fn attach(&mut self, scope: &Scope, arbiter: Arc<dyn Schedulable>) -> Result<(), Error> {
        self.timer.start(self.name, scope, arbiter)
    }

    fn watch(&mut self, progress: Progress) -> Option<Result<(), Error>> {
        let has_moved = std::mem::replace(&mut self.emitted, progress.emitted) < progress.emitted;
        let (waits, missing) = match self.awaited {
            Awaited::First => (progress.has_demand && progress.emitted == 0, Some("first element")),
            Awaited::Next => (progress.has_demand, Some("element")),
            Awaited::Demand => (!progress.has_demand, Some("demand")),
            Awaited::End => (true, Some("end of the stream")),
            Awaited::Nothing => (true, None),
        };
        let restarts = has_moved && matches!(self.awaited, Awaited::Next | Awaited::Demand);
        self.deadline.take_if(|_| restarts || !waits);
        let now = (waits && !progress.has_ended).then(|| self.timer.now())?;
        let deadline = *self.deadline.get_or_insert_with(|| after(now, self.limit));
        self.timer.has_reached(now, deadline).then(|| {
            let message = |missing| format!("no {missing} within {:?}", self.limit);
            missing.map_or(Ok(()), |it| Err(Error::with_kind(ErrorKind::TimedOut, message(it))))
        })
    }
}
