//! The clock of a transform. It costs the elements nothing: only a deadline that comes sooner is
//! passed to the task that sleeps.

use std::sync::Arc;

use rs_api::Error;
use tokio::{
    runtime::Handle,
    sync::Notify,
    task::AbortHandle,
    time::{Instant, timeout_at},
};

use crate::engine::{AbortOnDrop, Schedulable, Scope, no_runtime, sync::Mutex};

#[derive(Default)]
pub struct Timer {
    task: Option<(Handle, AbortHandle)>,
    next: Arc<NextDeadline>,
    /// When the task will next notify the arbiter.
    due: Option<Instant>,
}

#[derive(Default)]
struct NextDeadline {
    deadline: Mutex<Option<Instant>>,
    is_set: Notify,
}

impl Timer {
    /// `name` goes into the error if there is no runtime.
    pub fn start(
        &mut self,
        name: &str,
        scope: &Scope,
        arbiter: Arc<dyn Schedulable>,
    ) -> Result<(), Error> {
        let runtime = scope.runtime().ok_or_else(|| no_runtime(name))?;
        let (next, guard) = (self.next.clone(), AbortOnDrop(Some(arbiter.clone())));
        let task = runtime.spawn(async move {
            let _guard = guard;
            loop {
                let Some(deadline) = next.deadline.lock().take() else {
                    next.is_set.notified().await;
                    continue;
                };
                match timeout_at(deadline, next.is_set.notified()).await {
                    // The notification may be an old one.
                    Ok(()) => _ = next.deadline.lock().get_or_insert(deadline),
                    Err(_elapsed) => arbiter.notify(),
                }
            }
        });
        self.task = Some((runtime, task.abort_handle()));
        Ok(())
    }

    /// The time on the runtime's clock, from any thread.
    #[inline]
    pub fn now(&self) -> Instant {
        let _inside = self.task.as_ref().map(|(runtime, _)| runtime.enter());
        Instant::now()
    }

    /// Whether it is `deadline` yet. If not, the arbiter is notified by then.
    #[inline]
    pub fn has_reached(&mut self, now: Instant, deadline: Instant) -> bool {
        if now < deadline && self.due.is_none_or(|due| due <= now || deadline < due) {
            self.due = Some(deadline);
            *self.next.deadline.lock() = self.due;
            self.next.is_set.notify_one();
        }
        now >= deadline
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.task.as_ref().inspect(|(_, task)| task.abort());
    }
}
