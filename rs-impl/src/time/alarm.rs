use std::{pin::Pin, task, time::Duration};

use tokio::time::{Instant, Sleep, sleep};

use crate::engine::Context;

/// A stage's timer. It allocates once, when it is first set.
#[derive(Default)]
pub struct Alarm {
    sleep: Option<Pin<Box<Sleep>>>,
    set: bool,
}

impl Alarm {
    /// Whether `wait` has passed since the first such call after the alarm was cleared. Until it
    /// has, the stage is woken for it.
    pub fn has_waited<S>(&mut self, cx: &mut Context<'_, S>, wait: Duration) -> bool {
        let timer = self.sleep.get_or_insert_with(|| Box::pin(sleep(wait)));
        if !self.set {
            self.set = true;
            match Instant::now().checked_add(wait) {
                Some(deadline) => timer.as_mut().reset(deadline),
                None => timer.set(sleep(wait)), // Which saturates.
            }
        }
        timer.as_mut().poll(&mut task::Context::from_waker(cx.waker())).is_ready()
    }

    /// A timer that is left running costs one idle step at most.
    pub fn clear(&mut self) {
        self.set = false;
    }
}
