//! The kit's stand-in for a task.

use std::{
    cell::Cell,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    },
    task::{Context, Wake, Waker},
    time::{Duration, Instant},
};

use crate::{
    Rule,
    harness::{Harness, Recorder, ScriptResult},
    oracle::Breach,
};

/// So many polls in a row, each after a wake-up and with nothing to show, may be a busy loop.
const SPINS: u32 = 1_000;

pub const POLLED_AGAIN: &str = "<- polled again, with no wake-up";

pub struct Task {
    wakes: Arc<Wakes>,
    numbered: Arc<NumberedWaker>,
    waker: Waker,
    spin: Cell<Option<Spin>>,
}

/// The polls since the subject last made progress.
#[derive(Clone, Copy)]
struct Spin {
    progress: u64,
    since: Instant,
    polls: u32,
}

/// What has happened to a task since its last poll.
pub struct Wakes {
    recorder: Weak<Recorder>,
    /// The number of the waker that counts.
    latest: AtomicU64,
    is_woken: AtomicBool,
    /// Whether an earlier waker has been woken since the last poll.
    is_misdirected: AtomicBool,
}

impl Wakes {
    pub fn is_woken(&self) -> bool {
        self.is_woken.load(SeqCst)
    }

    pub fn is_misdirected(&self) -> bool {
        self.is_misdirected.load(SeqCst)
    }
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
        let numbered = Arc::new(NumberedWaker(wakes.clone(), 0));
        Self { waker: numbered.clone().into(), numbered, wakes, spin: Cell::new(None) }
    }

    pub fn change_waker(&mut self, harness: &Harness) {
        harness.recorder.say("<- another task takes over");
        self.replace_waker();
    }

    pub fn replace_waker(&mut self) {
        let number = self.wakes.latest.fetch_add(1, SeqCst) + 1;
        self.numbered = Arc::new(NumberedWaker(self.wakes.clone(), number));
        self.waker = self.numbered.clone().into();
    }

    pub fn wake(&self) {
        self.waker.wake_by_ref();
    }

    pub fn is_woken(&self) -> bool {
        self.wakes.is_woken()
    }

    pub fn wakes(&self) -> Arc<Wakes> {
        self.wakes.clone()
    }

    /// How many clones of its waker are alive.
    pub fn waker_clones(&self) -> usize {
        Arc::strong_count(&self.numbered) - 2
    }

    pub fn poll<R>(
        &self,
        harness: &Harness,
        method: &'static str,
        poll: impl FnOnce(&mut Context<'_>) -> R,
    ) -> ScriptResult<R> {
        self.wakes.is_woken.store(false, SeqCst);
        self.wakes.is_misdirected.store(false, SeqCst);
        // Well before the watchdog would blame whichever call it finds.
        self.count_spin(harness, method, harness.settings.timeout() / 4)?;
        harness.call(method, || poll(&mut Context::from_waker(&self.waker)))
    }

    /// Whether it has woken itself since its poll, once the runtime's tasks have had a turn. One
    /// that keeps doing so is in a busy loop.
    pub fn has_woken_itself(&self, harness: &Harness, method: &str) -> ScriptResult<bool> {
        harness.yield_now()?;
        if self.is_woken() {
            self.count_spin(harness, method, harness.settings.millis(100))?;
        }
        Ok(self.is_woken())
    }

    fn count_spin(&self, harness: &Harness, method: &str, limit: Duration) -> ScriptResult {
        let progress = harness.recorder.progress();
        let mut spin = self.spin.get().filter(|spin| spin.progress == progress);
        let spin = spin.get_or_insert_with(|| Spin { progress, since: Instant::now(), polls: 0 });
        spin.polls += 1;
        self.spin.set(Some(*spin));
        if spin.polls < 2 * SPINS || spin.since.elapsed() < limit {
            return Ok(());
        }
        let message = format!("{method} keeps waking its task, though nothing happens");
        harness.fail(&format!("over {SPINS} polls in vain"), Breach::new(Rule::NoBusyLoop, message))
    }

    /// What is wrong if no wake-up comes after `method` was `Pending`.
    pub fn unwoken(&self, method: &'static str) -> impl Fn() -> Breach + Send + Sync + use<> {
        let wakes = self.wakes.clone();
        move || match wakes.is_misdirected() {
            true => Breach::new(
                Rule::LatestWaker,
                format!("it woke the waker of an earlier {method}, and not the latest"),
            ),
            false => {
                Breach::new(Rule::WakeUp, format!("{method} returned Pending, and no wake-up came"))
            }
        }
    }
}
