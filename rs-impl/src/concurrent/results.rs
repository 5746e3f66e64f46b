//! Puts the results of calls in order.

use std::collections::VecDeque;

use rs_api::{Error, Subscriber};

use crate::engine::{Context, Inlet, Queue, Scope, Step};

pub enum Place<U> {
    Awaited,
    Done(U),
    /// It failed, and supervision goes on without it.
    Dropped,
    Failed(Error),
}

impl<U> Place<U> {
    #[inline]
    pub fn of(result: Result<U, Error>, scope: &Scope) -> Self {
        match result {
            Ok(output) => Self::Done(output),
            Err(error) => scope.supervise(error).map_or_else(Self::Failed, |_| Self::Dropped),
        }
    }
}

pub struct Results<U> {
    /// In order, with nothing ahead of them but each other.
    ready: Queue<U>,
    /// The rest. The first has the ticket `first`.
    behind: VecDeque<Place<U>>,
    first: u64,
    has_failed: bool,
}

impl<U> Default for Results<U> {
    fn default() -> Self {
        Self { ready: Queue::default(), behind: VecDeque::new(), first: 0, has_failed: false }
    }
}

impl<U> Results<U> {
    #[inline]
    pub fn len(&self) -> usize {
        self.ready.len() + self.behind.len()
    }

    /// Once a call has failed, no more are to be started.
    #[inline]
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// That of the next place to be pushed.
    #[inline]
    pub fn ticket(&self) -> u64 {
        self.first + self.behind.len() as u64
    }

    #[inline]
    pub fn push(&mut self, place: Place<U>) {
        match place {
            Place::Done(output) if self.behind.is_empty() => self.ready.push(output),
            place => {
                self.has_failed |= matches!(place, Place::Failed(_));
                self.behind.push_back(place);
            }
        }
    }

    #[inline]
    pub fn fill(&mut self, ticket: u64, place: Place<U>) {
        self.has_failed |= matches!(place, Place::Failed(_));
        self.behind[(ticket - self.first) as usize] = place;
    }

    /// Emits what is in order. False if that came to a failure, which ends the input and voids
    /// every ticket.
    pub fn emit<T: Send + 'static>(
        &mut self,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<U>>,
    ) -> bool {
        let mut sound = true;
        while self.behind.front().is_some_and(|place| !matches!(place, Place::Awaited)) {
            self.first += 1;
            match self.behind.pop_front() {
                Some(Place::Done(output)) => self.ready.push(output),
                Some(Place::Failed(error)) => {
                    input.fail(cx.scope().blame(error));
                    self.behind.clear();
                    sound = false;
                }
                _ => {}
            }
        }
        cx.emit_from(&mut self.ready);
        sound
    }

    /// The step of a stage with `busy` of its `parallelism` places taken.
    pub fn next_step<T: Send + 'static>(
        &self,
        input: &Inlet<T>,
        busy: usize,
        parallelism: usize,
    ) -> Step {
        match busy {
            _ if busy < parallelism && input.len() > 0 && !self.has_failed => Step::Again,
            0 => input.outcome(),
            _ => input.wait(),
        }
    }
}
