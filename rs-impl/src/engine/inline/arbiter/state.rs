//! What is under an arbiter's lock, and what it decides from that.

use std::{mem, sync::Arc};

use rs_api::{Error, Subscription};

use super::{Machine, Next, Shared, Stops};
use crate::engine::{Ending, Link, Reach, Scope, TimeBudget, guarded, is_fatal};

/// 3.17: this much demand is never used up.
const UNBOUNDED: u64 = i64::MAX as u64;

#[derive(Default)]
pub struct State {
    /// `None` while a signal or the loop has it, and after the end.
    pub machine: Option<Machine>,
    pub requested: u64,
    pub upstream: Side,
    pub inner: Option<Side>,
    /// The number of the latest inner stream. Upstream is 0.
    pub generation: u64,
    pub halt: Option<Ending>,
    /// How sources are to end, once they are.
    pub drained: Option<Result<(), Error>>,
    /// The stop that has come up to here.
    pub stop: Option<Reach>,
    pub cuts_the_endless: bool,
    /// How often the loop has been left.
    pub runs: u64,
    /// The arbiter of the inner stream, until it has been started.
    pub child: Option<Arc<Shared>>,
    /// Whether some thread is in the loop.
    pub is_running: bool,
    /// Whether anything has changed since the transform was last asked.
    pub is_notified: bool,
    /// How many cancels have been taken on, and have not yet returned.
    pub cancelling: u8,
    pub budget: TimeBudget,
}

/// Upstream, or an inner stream.
#[derive(Default)]
pub struct Side {
    pub link: Link,
    pub end: Option<Result<(), Error>>,
    is_asked: bool,
}

/// What to do once the lock is released.
pub enum Action {
    Cancel(Arc<dyn Subscription>, Ending),
    Finish(Machine, Ending),
    Start(Arc<Shared>),
    Request(Arc<dyn Subscription>, u64),
    Advance(Machine),
}

impl State {
    /// The side that a subscriber belongs to, unless that has been replaced or cancelled.
    pub fn side(&mut self, generation: u64) -> Option<&mut Side> {
        let side = match generation {
            0 => Some(&mut self.upstream),
            _ => self.inner.as_mut().filter(|_| generation == self.generation),
        };
        side.filter(|side| !matches!(side.link, Link::Cancelled(_)))
    }

    /// Takes in what has changed, and says what cannot wait for the loop. The loop may be inside a
    /// `request` that only a cancel can end.
    pub fn urgent(&mut self, scope: &Scope) -> Option<Action> {
        if self.halt.is_none() {
            self.update(scope);
        }
        let own_end = || self.machine.as_ref()?.ledger.end.clone().map(Ending::from);
        if matches!(self.upstream.link, Link::Open(_) | Link::Awaited { .. })
            && let Some(ending) = self.halt.clone().or_else(own_end)
            && let Some(upstream) = self.upstream.link.cancel(ending.cause())
        {
            return Some(Action::Cancel(upstream, ending));
        }
        let ending = self.halt.clone()?;
        if let Some(child) = self.child.take() {
            return Some(Action::Start(child));
        }
        match self.inner.as_mut().and_then(|inner| inner.link.cancel(ending.cause())) {
            Some(inner) => Some(Action::Cancel(inner, ending)),
            None => Some(Action::Finish(self.machine.take()?, ending)),
        }
    }

    pub fn stopping(&self) -> Stops {
        Stops { is_draining: self.drained.is_some(), cuts_the_endless: self.cuts_the_endless }
    }

    fn update(&mut self, scope: &Scope) {
        let stopping = self.stopping();
        let Some(Machine { ledger, typed, .. }) = self.machine.as_mut() else { return };
        ledger.demand = ledger.demand.saturating_add(mem::take(&mut self.requested));
        if let Some(end) = self.inner.take_if(|inner| inner.end.is_some()).and_then(|it| it.end) {
            (ledger.awaited, ledger.is_between_streams) = (0, true);
            if let Err(error) = end {
                (ledger.end, self.upstream.end) = (Some(Err(scope.blame(error))), None);
            }
        }
        if let Some(end) = self.upstream.end.take_if(|_| self.inner.is_none()) {
            ledger.awaited = 0;
            ledger.end.get_or_insert(end);
        }
        if let Some(Err(error)) = &ledger.end
            && is_fatal(error)
        {
            // Whatever the transform makes of it, the stream will not complete.
            self.drained = ledger.end.clone();
        }
        let progress = ledger.progress(stopping);
        if let Some(end) = (!ledger.is_finished).then(|| typed.watch(progress)).flatten() {
            self.end(end.map_err(|error| scope.blame(error)));
        }
    }

    /// What the loop does next, if anything.
    pub fn next_action(&mut self, last: Next) -> Option<Action> {
        if let Some(child) = self.child.take() {
            return Some(Action::Start(child));
        }
        let Machine { ledger, typed, .. } = self.machine.as_mut()?;
        if let Some(inner) = &mut self.inner {
            if !mem::replace(&mut inner.is_asked, true) {
                ledger.awaited = 0;
            }
            return inner.request(ledger.demand, &mut ledger.awaited);
        }
        if ledger.end.is_none()
            && ledger.demand > 0
            && (ledger.awaited > 0 || last == Next::Request)
        {
            match guarded(|| typed.demand(ledger.demand)) {
                Ok(wanted) => {
                    let request = self.upstream.request(wanted.max(1), &mut ledger.awaited);
                    if ledger.awaited > 0 {
                        return request;
                    }
                }
                Err(panic) => {
                    ledger.finish(Err(panic));
                    self.is_notified = true;
                }
            }
        }
        let is_due = mem::take(&mut self.is_notified) || last == Next::Again;
        let may_act = ledger.demand > 0 || ledger.end.is_some() || ledger.is_between_streams;
        self.machine.take_if(|_| is_due && may_act).map(Action::Advance)
    }

    /// Ends the stream. A graph's failure takes the place of a completion.
    pub fn end(&mut self, end: Result<(), Error>) {
        self.halt.get_or_insert(end.and(self.drained.clone().unwrap_or(Ok(()))).into());
    }
}

impl Side {
    fn request(&self, wanted: u64, awaited: &mut u64) -> Option<Action> {
        let Link::Open(subscription) = &self.link else { return None };
        (wanted > *awaited && *awaited < UNBOUNDED)
            .then(|| Action::Request(subscription.clone(), wanted - mem::replace(awaited, wanted)))
    }
}
