use std::{
    pin::{Pin, pin},
    task::{self, Waker},
    time::Duration,
};

use tokio::{
    runtime::Handle,
    task::unconstrained,
    time::{Instant, Sleep, sleep_until},
};

use crate::engine::{Context, no_runtime, shut_down};

/// `start + time`, at most 30 years on. That is Tokio's limit too: more overflows some systems' clocks.
pub fn after(start: Instant, time: Duration) -> Instant {
    const LONGEST: Duration = Duration::from_secs(30 * 365 * 24 * 3_600);
    start + time.min(LONGEST)
}

/// A stage's timer, on Tokio's clock. The stage asks it in each step, and is stepped again when the
/// answer changes.
///
/// It fails the stream if there is no Tokio runtime, or if that shuts down.
#[derive(Debug, Default)]
#[doc(alias("TimerGraphStageLogic", "scheduleOnce"))]
pub struct Alarm {
    /// Allocated once, when it is first set.
    sleep: Option<Pin<Box<Sleep>>>,
    /// That of [`has_waited`](Self::has_waited).
    deadline: Option<Instant>,
}

impl Alarm {
    /// Whether it is `deadline` yet.
    pub fn has_reached<S>(&mut self, cx: &mut Context<'_, S>, deadline: Instant) -> bool {
        // The clock decides, since a timer does not fire while its runtime is kept busy.
        in_runtime(cx, |cx| Instant::now() >= deadline || self.rings(cx, deadline))
    }

    /// Whether `wait` has passed since the first such call after the alarm was made or cleared.
    pub fn has_waited<S>(&mut self, cx: &mut Context<'_, S>, wait: Duration) -> bool {
        in_runtime(cx, |cx| {
            let now = Instant::now();
            let deadline = *self.deadline.get_or_insert_with(|| after(now, wait));
            now >= deadline || self.rings(cx, deadline)
        })
    }

    /// Makes the next [`has_waited`](Self::has_waited) start a new wait.
    pub fn clear(&mut self) {
        let running = self.deadline.take().and(self.sleep.as_mut()).filter(|it| !it.is_elapsed());
        if let Some(timer) = running {
            // It is kept for the next wait. But it gives up the waker, or the stage would seem to wait.
            _ = pin!(unconstrained(timer)).poll(&mut task::Context::from_waker(Waker::noop()));
        }
    }

    fn rings<S>(&mut self, cx: &mut Context<'_, S>, deadline: Instant) -> bool {
        let timer = self.sleep.get_or_insert_with(|| Box::pin(sleep_until(deadline)));
        if timer.is_elapsed() && Instant::now() < timer.deadline() {
            // Only a shutdown fires a timer early, and to poll it then would panic.
            cx.fail(shut_down());
            return false;
        }
        if timer.deadline() != deadline {
            timer.as_mut().reset(deadline);
        }
        let has_rung = cx.poll(timer.as_mut()).is_some();
        // A timer that has just fired may keep the waker, and the stage would seem to wait for ever.
        self.sleep.take_if(|_| has_rung);
        has_rung
    }
}

/// A stage with no task of its own may be stepped on any thread.
fn in_runtime<S>(cx: &mut Context<'_, S>, ask: impl FnOnce(&mut Context<'_, S>) -> bool) -> bool {
    let runtime = cx.scope().runtime();
    let Some(_inside) = runtime.as_ref().map(Handle::enter) else {
        cx.fail(no_runtime("Alarm"));
        return false;
    };
    ask(cx)
}
