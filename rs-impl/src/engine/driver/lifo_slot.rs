//! Gets the two sides of a boundary onto two cores.
//!
//! Tokio keeps a woken task in its waker's LIFO slot, where no other worker can steal it. That is
//! ideal while the waker is about to go idle, and otherwise makes the two take turns on one core.
//! Spawning a task that does nothing pushes the first one out, into the queue that others steal from.

use std::{cell::Cell, hint, task::Waker, time::Instant};

use tokio::runtime::{Handle, RuntimeFlavor};

use crate::engine::LONG;

thread_local! {
    static IS_FILLED: Cell<bool> = const { Cell::new(false) };
}

/// Wakes a stage's task.
pub fn wake(task: &Waker) {
    IS_FILLED.set(true);
    task.wake_by_ref();
}

/// Call when a task starts to run: what this thread woke before has left the slot.
pub fn forget() {
    IS_FILLED.set(false);
}

/// Lets another worker run the stage that this thread last woke. Call it before long work. False if
/// there is no other worker.
pub fn vacate() -> bool {
    let runtime = Handle::try_current().ok();
    let runtime =
        runtime.filter(|runtime| runtime.runtime_flavor() != RuntimeFlavor::CurrentThread);
    runtime.inspect(|runtime| _ = IS_FILLED.take().then(|| runtime.spawn(async {}))).is_some()
}

/// Waits awake for a moment, unless the other side is waiting for this very worker. One that parks
/// takes longer to come back than a small buffer lasts.
#[cold]
pub fn spin_until(done: impl Fn() -> bool) {
    let start = Instant::now();
    while !IS_FILLED.get() && !done() && start.elapsed() < LONG {
        hint::spin_loop();
    }
}
