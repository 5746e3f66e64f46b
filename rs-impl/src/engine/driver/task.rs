//! The Tokio tasks that run stages.

use std::{
    future::poll_fn,
    sync::Arc,
    task::{Poll, Waker},
};

use rs_api::{Error, ErrorKind};
use tokio::task::{JoinHandle, spawn_blocking};

use crate::engine::decoy;

/// A driver, as its task sees it.
pub trait Schedulable: Send + Sync {
    /// For the holder of the turn: runs the stage.
    fn work(&self) -> Pause;
    /// From now on, whoever takes the turn does so for this task, and wakes it.
    fn settle(&self, task: Waker);
    /// Whether someone has taken the turn.
    fn is_due(&self) -> bool;
    /// For the only one who may run the stage: fails it.
    fn abort(&self, error: Error);
}

/// Why [`Work::work`] returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    /// The turn is released.
    Idle,
    /// The turn is still the caller's, and there is more to do.
    BudgetSpent,
    Ended,
}

/// The task of a stage that runs nowhere else. It starts with the turn.
pub fn dedicated(driver: Arc<dyn Schedulable>, may_block: bool) -> impl Future<Output = ()> {
    let mut guard = AbortOnDrop(Some(driver.clone()));
    async move {
        driver.settle(poll_fn(|cx| Poll::Ready(cx.waker().clone())).await);
        loop {
            let pause;
            (pause, guard) = match may_block {
                false => (work_in_slices(&*driver).await, guard),
                true => match work_on_the_blocking_pool(driver.clone(), guard).await {
                    Ok(returned) => returned,
                    Err(_shut_down) => return,
                },
            };
            if pause == Pause::Ended {
                return guard.done();
            }
            poll_fn(|_| if driver.is_due() { Poll::Ready(()) } else { Poll::Pending }).await;
        }
    }
}

/// The duty goes along, so that a shutdown does not wait for the blocked stage to abort it.
fn work_on_the_blocking_pool(
    driver: Arc<dyn Schedulable>,
    guard: AbortOnDrop,
) -> JoinHandle<(Pause, AbortOnDrop)> {
    spawn_blocking(move || {
        loop {
            match driver.work() {
                Pause::BudgetSpent => {}
                pause => return (pause, guard),
            }
        }
    })
}

/// The task that takes the turn over from a caller whose budget is spent, until the stage is idle.
pub fn temporary(driver: Arc<dyn Schedulable>) -> impl Future<Output = ()> {
    let guard = AbortOnDrop(Some(driver.clone()));
    async move {
        work_in_slices(&*driver).await;
        guard.done();
    }
}

async fn work_in_slices(driver: &dyn Schedulable) -> Pause {
    loop {
        decoy::forget_woken();
        match driver.work() {
            Pause::BudgetSpent => tokio::task::yield_now().await,
            pause => return pause,
        }
    }
}

/// R1: fails the stream if the runtime drops the task, whether or not it was ever polled.
struct AbortOnDrop(Option<Arc<dyn Schedulable>>);

impl AbortOnDrop {
    fn done(mut self) {
        self.0 = None;
    }
}

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        if let Some(driver) = self.0.take() {
            driver.abort(shut_down());
        }
    }
}

pub fn shut_down() -> Error {
    Error::with_kind(ErrorKind::Abandoned, "the runtime shut down before the stream ended")
}

pub fn no_runtime(operator: &str) -> Error {
    Error::with_kind(
        ErrorKind::NoRuntime,
        format!("`{operator}` must be run inside a Tokio runtime"),
    )
}
