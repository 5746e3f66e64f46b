//! Puts the results of calls in order.

use std::collections::VecDeque;

use rs_api::Error;

use crate::engine::{Inlet, Scope, Step};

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
    places: VecDeque<Place<U>>,
    /// The ticket of the first place.
    first: u64,
    has_failed: bool,
}

impl<U> Default for Results<U> {
    fn default() -> Self {
        Self { places: VecDeque::new(), first: 0, has_failed: false }
    }
}

impl<U> Results<U> {
    #[inline]
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Once a call has failed, no more are to be started.
    #[inline]
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// That of the next place to be pushed.
    #[inline]
    pub fn ticket(&self) -> u64 {
        self.first + self.places.len() as u64
    }

    #[inline]
    pub fn push(&mut self, place: Place<U>) {
        self.has_failed |= matches!(place, Place::Failed(_));
        self.places.push_back(place);
    }

    #[inline]
    pub fn fill(&mut self, ticket: u64, place: Place<U>) {
        self.has_failed |= matches!(place, Place::Failed(_));
        self.places[(ticket - self.first) as usize] = place;
    }

    /// The next result, if it is there.
    #[inline]
    pub fn pop(&mut self) -> Option<U> {
        while let Place::Done(_) | Place::Dropped = self.places.front()? {
            self.first += 1;
            if let Some(Place::Done(output)) = self.places.pop_front() {
                return Some(output);
            }
        }
        None
    }

    /// Deals with what needs no demand. False if a failure has come to the front, which ends the
    /// input and voids every ticket.
    pub fn settle<T: Send + 'static>(&mut self, input: &mut Inlet<T>, scope: &Scope) -> bool {
        while let Some(Place::Dropped) = self.places.front() {
            self.first += 1;
            self.places.pop_front();
        }
        let Some(Place::Failed(error)) = self.places.front() else { return true };
        input.fail(scope.blame(error.clone()));
        self.places.clear();
        false
    }

    /// How many calls may start, with `busy` of the `parallelism` places taken.
    #[inline]
    pub fn room(&self, busy: usize, parallelism: usize) -> usize {
        if self.has_failed { 0 } else { parallelism - busy }
    }

    /// The next step of a stage that has pulled for `pulled` calls.
    pub fn next_step<T: Send + 'static>(
        &self,
        input: &Inlet<T>,
        busy: usize,
        parallelism: usize,
        pulled: usize,
    ) -> Step {
        let room = self.room(busy, parallelism);
        match busy {
            _ if room > pulled || room > 0 && input.len() > 0 => Step::Again,
            0 => input.outcome(),
            _ => input.wait(),
        }
    }
}
