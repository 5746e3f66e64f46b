//! The end of a loop. When nothing is going round, its feedback inlets are *sealed*, which completes
//! it. An operator such as `grouped` may then give up elements that should have gone round. So the
//! loop's exits wait until the end has been all the way round, and fail if an element came first.

use std::{mem, sync::Arc, task::Waker};

use rs_api::{Error, ErrorKind, Subscription};

use crate::engine::sync::Mutex;

#[derive(Default)]
pub struct Loop(Mutex<LastLap>);

#[derive(Default)]
struct LastLap {
    /// How many sealed inlets have not had their end.
    seals: usize,
    failure: Option<Error>,
    exits: Vec<Waker>,
}

impl Loop {
    pub fn seal(self: &Arc<Self>, upstream: Arc<dyn Subscription>) -> Seal {
        self.0.lock().seals += 1;
        Seal(self.clone(), upstream)
    }

    /// How the last lap has ended. Until then, `None`, and `exit` is woken.
    pub fn poll_end(&self, exit: Waker) -> Option<Result<(), Error>> {
        let mut lap = self.0.lock();
        if lap.seals > 0 && lap.failure.is_none() {
            lap.exits.push(exit);
            return None;
        }
        Some(lap.failure.clone().map_or(Ok(()), Err))
    }
}

/// Stands for a sealed inlet, until its upstream ends.
pub struct Seal(Arc<Loop>, Arc<dyn Subscription>);

impl Seal {
    pub fn refuse_an_element(self) {
        let message = "an element came round a loop after its end: an operator in the loop held it \
                       back until then. Use one with a timer, such as `grouped_within`";
        let error = Error::with_kind(ErrorKind::Stalled, message);
        let upstream = self.1.clone();
        self.end(Err(error.clone()));
        upstream.cancel_with(error);
    }

    pub fn end(self, end: Result<(), Error>) {
        let mut lap = self.0.0.lock();
        (lap.seals, lap.failure) = (lap.seals - 1, lap.failure.take().or(end.err()));
        let exits = mem::take(&mut lap.exits);
        drop(lap);
        exits.into_iter().for_each(Waker::wake);
    }
}
