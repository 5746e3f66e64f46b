//! Races that need no luck. The subject is paused where it calls the kit, and another thread makes
//! its call there. A check does so at each such *point* in turn.

use std::{
    mem,
    sync::{
        Arc, Mutex, Weak,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use tokio::runtime::Handle;

use super::{Harness, Hooked, Recorder, ScriptResult, StartSignal, lock};
use crate::{Rule, oracle::Breach};

/// A subject that polls the kit has points without end.
const MOST_POINTS: usize = 64;

/// A call that has had so much of a core is spinning on a lock of the paused thread's.
const SPINNING: Duration = Duration::from_millis(20);

/// The call that waits for its point.
#[derive(Default)]
pub struct Interruption {
    is_armed: AtomicBool,
    armed: Mutex<Option<Armed>>,
}

struct Armed {
    points_to_pass: usize,
    call: Box<dyn FnOnce(StartSignal) + Send>,
    runtime: Handle,
    timeout: Duration,
}

/// A script's hold on its interruption, which is called off when this is dropped.
pub struct Interrupting<'a> {
    harness: &'a Harness,
    /// Lives until the call has returned.
    call: Weak<()>,
    _hooked: Hooked,
}

impl Harness {
    /// Runs `round` for each point, from 0, until it returns false because it had no such point.
    pub fn at_each_point(
        &self,
        mut round: impl FnMut(usize) -> ScriptResult<bool>,
    ) -> ScriptResult<usize> {
        let mut point = 0;
        while point < MOST_POINTS && round(point)? {
            point += 1;
        }
        Ok(point)
    }

    /// Has another thread make `call` at the point with this number, counted from now.
    pub fn interrupt_at(
        &self,
        point: usize,
        call: impl FnOnce(StartSignal) + Send + 'static,
    ) -> Interrupting<'_> {
        let (recorder, running) = (self.recorder.clone(), Arc::new(()));
        let interrupting = Interrupting {
            harness: self,
            call: Arc::downgrade(&running),
            _hooked: recorder.hook(),
        };
        let call = Box::new(move |start_signal| {
            call(start_signal);
            drop(running);
            recorder.notify();
        });
        let (runtime, timeout) = (self.handle().clone(), self.settings.timeout());
        let Interruption { is_armed, armed } = &self.recorder.interruption;
        *lock(armed) = Some(Armed { points_to_pass: point, call, runtime, timeout });
        is_armed.store(true, Relaxed);
        interrupting
    }
}

impl Interrupting<'_> {
    pub fn has_begun(&self) -> bool {
        lock(&self.harness.recorder.interruption.armed).is_none()
    }

    /// Waits for the call to return. False if its point never came.
    pub fn finish(self) -> ScriptResult<bool> {
        let has_begun = self.harness.recorder.interruption.disarm().is_none();
        let stuck = || Breach::new(Rule::ConcurrentCalls, "a call from another thread hung");
        self.harness.until(|| self.call.strong_count() == 0, stuck).map(|()| has_begun)
    }
}

impl Drop for Interrupting<'_> {
    fn drop(&mut self) {
        self.harness.recorder.interruption.disarm();
    }
}

impl Interruption {
    fn disarm(&self) -> Option<Armed> {
        self.is_armed.store(false, Relaxed);
        lock(&self.armed).take()
    }

    fn take_if_due(&self) -> Option<Armed> {
        lock(&self.armed).take_if(|armed| {
            let left = armed.points_to_pass.saturating_sub(1);
            mem::replace(&mut armed.points_to_pass, left) == 0
        })
    }
}

impl Recorder {
    /// The subject is in `place`, on any thread. No lock of the kit's may be held.
    #[inline]
    pub fn point(&self, place: &'static str) {
        if self.interruption.is_armed.load(Relaxed)
            && let Some(armed) = self.interruption.take_if_due()
        {
            self.interrupt(place, armed);
        }
    }

    /// An element does not know its recorder, so its drop is a point only on a thread with this.
    pub(super) fn hook(self: &Arc<Self>) -> Hooked {
        let recorder = self.clone();
        Hooked::new(move || recorder.point("an element's drop"))
    }

    /// The call may need a lock that this thread holds, so the pause ends once it cannot go on.
    fn interrupt(&self, place: &str, Armed { call, runtime, timeout, .. }: Armed) {
        self.remark(format!("the kit pauses the subject in {place}"));
        let call = self.spawn_racing(&runtime, call);
        self.block_until(timeout / 2_000, || call.is_finished());
        let (start, mut cpu_time) = (Instant::now(), None);
        // On a busy machine it may only be waiting for a core.
        while !call.is_finished() && !self.is_over() && start.elapsed() < timeout / 4 {
            let can_go_on = self.threads.usage().map_or(start.elapsed() < timeout / 200, |usage| {
                usage.is_runnable
                    && usage.cpu_time < *cpu_time.get_or_insert(usage.cpu_time) + SPINNING
            });
            if !can_go_on {
                return;
            }
            self.block_until(timeout / 2_000, || call.is_finished());
        }
    }
}
