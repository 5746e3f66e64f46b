use std::{pin::Pin, time::Duration};

use tokio::time::{Instant, Sleep, sleep_until};

use crate::engine::Context;

/// `start + time`, where a time too long for the clock is one that never passes.
pub fn after(start: Instant, time: Duration) -> Instant {
    const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3_600);
    start + time.min(CENTURY)
}

/// A stage's timer. It allocates once, when it is first set.
#[derive(Default)]
pub struct Alarm {
    sleep: Option<Pin<Box<Sleep>>>,
    /// That of [`has_waited`](Self::has_waited).
    deadline: Option<Instant>,
}

impl Alarm {
    /// Whether it is `deadline` yet. Until it is, the stage is woken for it.
    pub fn has_reached<S>(&mut self, cx: &mut Context<'_, S>, deadline: Instant) -> bool {
        // The clock decides, since a timer does not fire while its runtime is kept busy.
        if Instant::now() >= deadline {
            return true;
        }
        let timer = self.sleep.get_or_insert_with(|| Box::pin(sleep_until(deadline)));
        if timer.deadline() != deadline {
            timer.as_mut().reset(deadline);
        }
        cx.poll(timer.as_mut()).is_some()
    }

    /// Whether `wait` has passed since the first such call after the alarm was cleared.
    pub fn has_waited<S>(&mut self, cx: &mut Context<'_, S>, wait: Duration) -> bool {
        let deadline = *self.deadline.get_or_insert_with(|| after(Instant::now(), wait));
        self.has_reached(cx, deadline)
    }

    /// A timer that is left running costs one idle step at most.
    pub fn clear(&mut self) {
        self.deadline = None;
    }
}
