use std::{any::Any, sync::Arc};

use rs_api::{Error, Subscription};

use super::Upstream;
use crate::oracle::{Action, Event, Place};

/// How many requested elements a lingering upstream delivers after a cancel.
const LATE_ELEMENTS: u64 = 3;

struct Handle(Arc<Upstream>);

impl Upstream {
    pub(super) fn subscription(self: &Arc<Self>) -> Arc<dyn Subscription> {
        Arc::new(Handle(self.clone()))
    }
}

impl Handle {
    fn record(&self, action: Action) {
        let log = &self.0.log;
        log.record(Event::Act(action, log.place()));
    }

    fn stop(&self, action: Action, cause: Option<Error>) {
        let Self(upstream) = self;
        upstream.log.recorder.point("upstream's cancel");
        self.record(action);
        upstream.update(false, |state| {
            let oracle = upstream.log.oracle();
            let late_elements = if upstream.style.lingers { LATE_ELEMENTS } else { 0 };
            state.last.get_or_insert(oracle.requested.min(oracle.delivered + late_elements));
            state.cause = state.cause.take().or(cause);
        });
        upstream.log.recorder.notify();
    }
}

impl Subscription for Handle {
    fn request(&self, n: u64) {
        self.0.log.recorder.point("upstream's request");
        self.record(Action::Request(n));
        self.0.update(true, |_| ());
        self.0.log.recorder.point("upstream's request, as it returns");
    }

    fn cancel(&self) {
        self.stop(Action::Cancel, None);
    }

    fn cancel_with(&self, cause: Error) {
        self.stop(Action::CancelWith, Some(cause));
    }

    fn context(&self) -> Option<&dyn Any> {
        self.0.style.has_context.then_some(self)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.0.log.recorder.point("the drop of upstream's subscription");
        if self.0.log.oracle().end.is_none() {
            self.0.log.record(Event::Act(Action::DropHandle, Place::Outside));
        }
    }
}
