//! The kit's stand-in for a task.

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    },
    task::{Context, Wake, Waker},
};

use crate::{
    Rule,
    harness::{Harness, Recorder, ScriptResult},
    oracle::Breach,
};

pub struct Task {
    wakes: Arc<Wakes>,
    waker: Waker,
}

struct Wakes {
    recorder: Weak<Recorder>,
    /// The number of the waker that counts.
    latest: AtomicU64,
    is_woken: AtomicBool,
    /// Whether an earlier waker has been woken since the last poll.
    is_misdirected: AtomicBool,
}

struct NumberedWaker(Arc<Wakes>, u64);

impl Wake for NumberedWaker {
    fn wake(self: Arc<Self>) {
        let Self(wakes, number) = &*self;
        let is_latest = *number == wakes.latest.load(SeqCst);
        if is_latest { &wakes.is_woken } else { &wakes.is_misdirected }.store(true, SeqCst);
        wakes.recorder.upgrade().inspect(|recorder| {
            recorder.threads.register();
            recorder.notify();
        });
    }
}

impl Task {
    /// It starts out woken.
    pub fn new(harness: &Harness) -> Self {
        let (recorder, latest, is_misdirected) =
            (Arc::downgrade(&harness.recorder), 0.into(), false.into());
        let wakes = Arc::new(Wakes { recorder, latest, is_woken: true.into(), is_misdirected });
        Self { waker: Arc::new(NumberedWaker(wakes.clone(), 0)).into(), wakes }
    }

    pub fn change_waker(&mut self, harness: &Harness) {
        harness.recorder.say("<- another task takes over");
        let number = self.wakes.latest.fetch_add(1, SeqCst) + 1;
        self.waker = Arc::new(NumberedWaker(self.wakes.clone(), number)).into();
    }

    pub fn wake(&self) {
        self.waker.wake_by_ref();
    }

    pub fn is_woken(&self) -> bool {
        self.wakes.is_woken.load(SeqCst)
    }

    pub fn poll<R>(
        &self,
        harness: &Harness,
        method: &'static str,
        poll: impl FnOnce(&mut Context<'_>) -> R,
    ) -> ScriptResult<R> {
        self.wakes.is_woken.store(false, SeqCst);
        self.wakes.is_misdirected.store(false, SeqCst);
        harness.call(method, || poll(&mut Context::from_waker(&self.waker)))
    }

    /// Waits until it is woken after `method` was `Pending`, or until `other` has work for the kit.
    pub fn wait(
        &self,
        harness: &Harness,
        method: &'static str,
        other: impl Fn() -> bool,
    ) -> ScriptResult {
        let wakes = self.wakes.clone();
        harness.yield_until(
            || self.is_woken() || other(),
            move || match wakes.is_misdirected.load(SeqCst) {
                true => Breach::new(
                    Rule::LatestWaker,
                    format!("it woke the waker of an earlier {method}, and not the latest"),
                ),
                false => Breach::new(
                    Rule::WakeUp,
                    format!("{method} returned Pending, and no wake-up came"),
                ),
            },
        )
    }
}
