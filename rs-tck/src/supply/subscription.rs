use std::sync::Arc;

use rs_api::{Error, Subscription};

use super::Supply;
use crate::oracle::{Action, Event, Place};

/// How many requested elements a lingering supply delivers after a cancel.
const STRAGGLERS: u64 = 3;

struct Handle(Arc<Supply>);

impl Supply {
    pub(super) fn subscription(self: &Arc<Self>) -> Arc<dyn Subscription> {
        Arc::new(Handle(self.clone()))
    }
}

impl Handle {
    fn record(&self, action: Action) {
        let link = &self.0.link;
        link.record(Event::Act(action, link.place()));
    }

    fn stop(&self, action: Action, cause: Option<Error>) {
        let Self(supply) = self;
        self.record(action);
        supply.update(false, |state| {
            let oracle = supply.link.oracle();
            let stragglers = if supply.style.lingers { STRAGGLERS } else { 0 };
            state.last.get_or_insert(oracle.requested.min(oracle.delivered + stragglers));
            state.cause = state.cause.take().or(cause);
        });
        supply.link.scene.nudge();
    }
}

impl Subscription for Handle {
    fn request(&self, n: u64) {
        self.record(Action::Request(n));
        self.0.update(true, |_| ());
    }

    fn cancel(&self) {
        self.stop(Action::Cancel, None);
    }

    fn cancel_with(&self, cause: Error) {
        self.stop(Action::CancelWith, Some(cause));
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.0.link.oracle().end.is_none() {
            self.0.link.record(Event::Act(Action::DropHandle, Place::Outside));
        }
    }
}
