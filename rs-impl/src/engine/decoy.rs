//! Gets the two sides of a boundary onto two cores.
//!
//! Tokio keeps a woken task in its waker's LIFO slot, where no other worker can steal it. That is
//! ideal while the waker is about to go idle, and otherwise makes the two take turns on one core.
//! Waking a task that does nothing pushes the first one out, into the queue that others steal from.
//!
//! A yield would free the slot too, but the waker is the slower side, and must not be the one to
//! wait for a sleeping worker.

use std::{cell::Cell, sync::Arc, task::Waker};

use tokio::{
    runtime::{Handle, RuntimeFlavor},
    sync::Semaphore,
};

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

/// A stage's tasks that do nothing. They are spawned when first needed, and end with the stage.
#[derive(Default)]
pub struct Decoys(Option<Arc<Semaphore>>);

impl Decoys {
    /// Lets another worker run the stage that this thread last woke. Call it before long work.
    pub fn share_woken(&mut self) {
        if !WOKE_A_TASK.replace(false) {
            return;
        }
        if let Some(calls) = &self.0 {
            calls.add_permits(1);
        } else if let Ok(runtime) = Handle::try_current()
            && runtime.runtime_flavor() != RuntimeFlavor::CurrentThread
        {
            let calls = self.0.insert(Arc::new(Semaphore::new(0)));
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
        if let Some(calls) = &self.0 {
            calls.close();
        }
    }
}
