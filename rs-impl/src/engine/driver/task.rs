//! The Tokio tasks that run stages and arbiters.

use std::{
    future::poll_fn,
    sync::Arc,
    task::{Poll, Waker},
};

use rs_api::{Error, ErrorKind};
use tokio::{runtime::Handle, task::spawn_blocking};

use crate::engine::{Executor, Scope, lifo_slot};

/// A driver or an arbiter, as a task sees it.
pub trait Schedulable: Send + Sync {
    /// Runs it. Only for the caller that has set it running.
    fn work(&self, runner: Runner) -> Pause;
    /// Says that something has changed.
    fn notify(&self);
    /// Fails its stream. Only for a task that would have run it.
    fn abort(&self, error: Error);
}

/// A driver with a task of its own.
pub trait Dedicated: Schedulable {
    /// From now on, whoever sets it running wakes `task`, which does the work.
    fn settle(&self, task: Waker);
    fn is_running(&self) -> bool;
}

/// Whose thread the work is done on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Task,
    /// That of the code which has brought a change.
    Caller,
    /// The same, and perhaps outside the section's runtime or blocking pool.
    Outsider,
}

/// Why [`Schedulable::work`] returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Idle,
    /// It still counts as running, and there may be more to do.
    BudgetSpent,
    Ended,
}

/// The task of a stage that runs nowhere else. The stage must be set running.
pub fn dedicated(driver: Arc<dyn Dedicated>, may_block: bool) -> impl Future<Output = ()> {
    let mut guard = AbortOnDrop(Some(driver.clone()));
    async move {
        driver.settle(poll_fn(|cx| Poll::Ready(cx.waker().clone())).await);
        while let Some(kept) = work(guard, may_block).await {
            guard = kept;
            poll_fn(|_| if driver.is_running() { Poll::Ready(()) } else { Poll::Pending }).await;
        }
    }
}

/// Moves running work to a task, until it is idle. Outside Tokio it goes on here.
pub fn hand_over(scope: &Scope, running: Arc<dyn Schedulable>) {
    let is_relocated = scope.get().executor != Executor::Caller;
    match if is_relocated { scope.runtime() } else { Handle::try_current().ok() } {
        Some(runtime) => spawn(&runtime, scope, running),
        None => _ = work_until_idle(&*running),
    }
}

/// Like `hand_over`, for a caller that may hold a lock which the work takes.
pub fn hand_over_always(scope: &Scope, running: Arc<dyn Schedulable>) {
    match scope.runtime() {
        Some(runtime) => spawn(&runtime, scope, running),
        None => _ = std::thread::spawn(move || work_until_idle(&*running)),
    }
}

fn spawn(runtime: &Handle, scope: &Scope, running: Arc<dyn Schedulable>) {
    let work = work(AbortOnDrop(Some(running)), scope.may_block());
    runtime.spawn(async { work.await.into_iter().for_each(AbortOnDrop::disarm) });
}

/// Works until it is idle. `None` if it has ended.
async fn work(guard: AbortOnDrop, may_block: bool) -> Option<AbortOnDrop> {
    let running = guard.0.clone()?;
    let (pause, guard) = if may_block {
        // The guard goes along, so that a shutdown does not wait for the blocked stage to abort it.
        spawn_blocking(move || (work_until_idle(&*running), guard)).await.ok()?
    } else {
        loop {
            lifo_slot::forget();
            match running.work(Runner::Task) {
                Pause::BudgetSpent => tokio::task::yield_now().await,
                pause => break (pause, guard),
            }
        }
    };
    if pause == Pause::Ended {
        guard.disarm();
        return None;
    }
    Some(guard)
}

fn work_until_idle(running: &dyn Schedulable) -> Pause {
    loop {
        match running.work(Runner::Task) {
            Pause::BudgetSpent => {}
            pause => return pause,
        }
    }
}

/// R1: fails the stream if the runtime drops the task, whether or not it was ever polled.
pub struct AbortOnDrop(pub Option<Arc<dyn Schedulable>>);

impl AbortOnDrop {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.take().inspect(|running| running.abort(shut_down()));
    }
}

pub fn shut_down() -> Error {
    Error::with_kind(ErrorKind::Abandoned, "the runtime shut down before the stream ended")
}

pub fn no_runtime(operator: &str) -> Error {
    let message = format!("`{operator}` must be run inside a Tokio runtime");
    Error::with_kind(ErrorKind::NoRuntime, message)
}
