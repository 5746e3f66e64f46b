//! What the failure of a branch means for its junction. A [`Handler`](crate::engine::Handler) on the
//! branch decides that.

use std::mem;

use rs_api::Error;

use super::{Closed, Port};
use crate::engine::Ending;

impl Port {
    /// Fails the junction, unless the port has failed already.
    pub(crate) fn fail(&self, cause: Error) {
        if !self.has_failed() {
            self.control.halt(Ending::Cancelled(Some(cause.clone())));
            self.release(Err(cause));
        }
    }

    /// Notes a failure that is the handler's to decide. False if it is not, or comes too late.
    pub(crate) fn defer_failure(&self) -> bool {
        let mut state = self.state.lock();
        if state.is_handled && !state.has_failed && !self.is_closed() {
            (state.has_failed, state.is_undecided) = (true, true);
            state.closed.as_ref().inspect(|closed| closed.lock().undecided += 1);
        }
        state.has_failed
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.state.lock().has_failed
    }

    /// What has become of a deferred failure. An error may follow a recovery.
    pub(crate) fn decide(&self, end: Result<(), Error>) {
        let mut state = self.state.lock();
        let was_undecided = mem::take(&mut state.is_undecided);
        if let Some(closed) = &state.closed {
            let Closed { cause, undecided, .. } = &mut *closed.lock();
            *cause = cause.take().or(end.clone().err());
            *undecided -= usize::from(was_undecided);
        }
        drop(state);
        self.control.halt(Ending::Cancelled(None));
        self.release(end);
        self.junction().inspect(|junction| junction.wake());
    }

    /// False once the junction is gone.
    pub(crate) fn has_a_junction(&self) -> bool {
        self.state.lock().owner.as_ref().is_none_or(|junction| junction.strong_count() > 0)
    }
}
