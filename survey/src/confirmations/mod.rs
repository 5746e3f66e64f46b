//! Each finding, shown without the kit. A test that fails here means that a crate has changed.

mod atomr;
mod bodies;
mod buffered;
mod concurrency;
mod futures_rs;
mod kanal_rs;
mod lite;
mod tokio_rs;
mod tokio_utils;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    task::{Context, Wake, Waker},
    time::Duration,
};

fn context() -> Context<'static> {
    Context::from_waker(Waker::noop())
}

/// Returns once no task can run: only then does a paused clock move.
async fn until_idle() {
    tokio::time::sleep(Duration::from_secs(3600)).await;
}

/// A task that notes whether it is woken.
#[derive(Default)]
struct Task(AtomicBool);

impl Task {
    fn with_waker() -> (Arc<Self>, Waker) {
        let task = Arc::new(Self::default());
        (task.clone(), task.into())
    }

    /// Whether it was woken since the last call.
    fn was_woken(&self) -> bool {
        self.0.swap(false, SeqCst)
    }
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.0.store(true, SeqCst);
    }
}
