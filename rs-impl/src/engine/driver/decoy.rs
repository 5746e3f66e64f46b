//! Gets the two sides of a boundary onto two cores.
//!
//! Tokio keeps a woken task in its waker's LIFO slot, where no other worker can steal it. That is
//! ideal while the waker is about to go idle, and otherwise makes the two take turns on one core.
//! Waking a task that does nothing pushes the first one out, into the queue that others steal from.
//!
//! A yield would free the slot too, but the waker is the slower side, and must not be the one to
//! wait for a sleeping worker.

use std::{cell::Cell, hint, mem, sync::Arc, task::Waker, time::Instant};

use tokio::{
    runtime::{Handle, RuntimeFlavor},
    sync::Semaphore,
};

use crate::engine::LONG;

thread_local! {
    static WOKE_A_TASK: Cell<bool> = const { Cell::new(false) };
}

/// Wakes a stage's task.
pub fn wake(task: &Waker) {
    WOKE_A_TASK.set(true);
    task.wake_by_ref();
}

/// Call when a task starts to run: what this thread woke before has left the slot.
pub fn forget_woken() {
    WOKE_A_TASK.set(false);
}

/// Waits awake for a moment. A worker that parks takes longer to come back than a small buffer lasts.
#[cold]
pub fn spin_until(done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() && start.elapsed() < LONG {
        hint::spin_loop();
    }
}

/// A stage's tasks that do nothing. They are spawned when first needed, and end with the stage.
#[derive(Default)]
pub struct Decoys {
    calls: Option<Arc<Semaphore>>,
    has_a_partner: bool,
}

impl Decoys {
    /// Like `share_woken`, for a stage that takes turns with that other one at short intervals.
    pub fn work_beside(&mut self) {
        self.share_woken();
        self.has_a_partner = self.calls.is_some();
    }

    /// Whether a partner is probably at work on another core. Ask once, before going idle.
    #[inline]
    pub fn expects_an_answer(&mut self) -> bool {
        mem::take(&mut self.has_a_partner) && !WOKE_A_TASK.get()
    }

    /// Lets another worker run the stage that this thread last woke. Call it before long work.
    pub fn share_woken(&mut self) {
        if !WOKE_A_TASK.replace(false) {
            return;
        }
        if let Some(calls) = &self.calls {
            calls.add_permits(1);
        } else if let Ok(runtime) = Handle::try_current()
            && runtime.runtime_flavor() != RuntimeFlavor::CurrentThread
        {
            let calls = self.calls.insert(Arc::new(Semaphore::new(0)));
            // Two, because the last one used may still be in the slot.
            for calls in [calls.clone(), calls.clone()] {
                runtime.spawn(async move {
                    while let Ok(call) = calls.acquire().await {
                        call.forget();
                    }
                });
            }
        }
    }
}

impl Drop for Decoys {
    fn drop(&mut self) {
        if let Some(calls) = &self.calls {
            calls.close();
        }
    }
}
