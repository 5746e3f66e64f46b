//! The clock of a transform. It costs the elements nothing: only a deadline that comes sooner is
//! passed to the task that sleeps.

use std::sync::Arc;

use rs_api::Error;
use tokio::{
    runtime::Handle,
    sync::watch,
    time::{Instant, timeout_at},
};

use crate::engine::{AbortOnDrop, Schedulable, Scope, no_runtime};

/// Dropping it ends its task.
#[derive(Default)]
pub struct Timer {
    started: Option<(Handle, watch::Sender<Option<Instant>>)>,
    /// When the task will next notify the arbiter.
    due: Option<Instant>,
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
        let (sender, mut due) = watch::channel(None);
        let guard = AbortOnDrop(Some(arbiter.clone()));
        runtime.spawn(async move {
            while due.changed().await.is_ok() {
                let Some(deadline) = *due.borrow_and_update() else { continue };
                match timeout_at(deadline, due.changed()).await {
                    Ok(Ok(())) => due.mark_changed(),
                    Ok(Err(_dropped)) => break,
                    Err(_elapsed) => arbiter.notify(),
                }
            }
            guard.disarm();
        });
        self.started = Some((runtime, sender));
        Ok(())
    }

    /// The time on the runtime's clock, from any thread.
    #[inline]
    pub fn now(&self) -> Instant {
        let _inside = self.started.as_ref().map(|(runtime, _)| runtime.enter());
        Instant::now()
    }

    /// Whether it is `deadline` yet. If not, the arbiter is notified by then.
    #[inline]
    pub fn has_reached(&mut self, now: Instant, deadline: Instant) -> bool {
        if now < deadline && self.due.is_none_or(|due| due <= now || deadline < due) {
            self.due = Some(deadline);
            self.started.as_ref().inspect(|(_, sender)| _ = sender.send(self.due));
        }
        now >= deadline
    }
}
