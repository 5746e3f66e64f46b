//! The drop of a subject, and what must be gone after it.

use std::{
    ops::{Deref, DerefMut},
    time::Duration,
};

use crate::{
    Rule,
    element::LeakCounter,
    harness::{Harness, ScriptResult},
    oracle::Breach,
};

/// A part of the subject, whose drop is a call like any other: it may neither hang nor panic.
pub struct Held<'a, T>(Option<T>, &'a Harness);

const THERE: &str = "it is taken only by value";

impl<'a, T> Held<'a, T> {
    pub fn new(harness: &'a Harness, part: T) -> Self {
        Self(Some(part), harness)
    }

    pub fn into_inner(mut self) -> T {
        self.0.take().expect(THERE)
    }
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect(THERE)
    }
}

impl<T> DerefMut for Held<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect(THERE)
    }
}

impl<T> Drop for Held<'_, T> {
    fn drop(&mut self) {
        _ = self.1.call("its drop", || drop(self.0.take()));
    }
}

/// Waits until the elements and the tasks of a subject that has been dropped are gone.
pub fn await_release(harness: &Harness, leaks: &LeakCounter) -> ScriptResult {
    let (metrics, counted) = (harness.handle().metrics(), leaks.clone());
    harness.recorder.remark("the drop has returned");
    await_freed(
        harness,
        || leaks.alive() + metrics.num_alive_tasks() == 0,
        move || {
            let what =
                if counted.alive() > 0 { "its input or an element" } else { "a task of its" };
            format!("{what} is still alive after its drop")
        },
    )
}

pub fn await_freed(
    harness: &Harness,
    is_freed: impl Fn() -> bool,
    message: impl Fn() -> String + Send + Sync + 'static,
) -> ScriptResult {
    let freed = async {
        // Tokio gives no notice when a task ends, so poll.
        while !harness.recorder.is_over() && !is_freed() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    };
    harness.wait_for(freed, move || Breach::new(Rule::DropReleases, message()))
}
