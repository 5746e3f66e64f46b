use std::time::Duration;

use rs_api::{Error, Subscriber};

use crate::engine::{Alarm, Context, Home, Inlet, Logic, Step};

#[derive(Clone)]
pub struct KeepAlive<F> {
    pub idle: Duration,
    pub filler: F,
}

impl<T: Send + 'static, F: FnMut() -> T + Send + 'static> Logic<T> for KeepAlive<F> {
    type Item = T;
    type State = Alarm;

    fn step(
        &mut self,
        alarm: &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        // Reading ahead, so that late demand gets an element and not a filler.
        input.pull_up_to(cx, cx.demand().max(1));
        if input.pass_on(cx) {
            alarm.clear();
        } else if !input.has_ended() && alarm.has_waited(cx, self.idle) && cx.demand() > 0 {
            cx.emit_held(&mut Some((self.filler)()));
            alarm.clear();
        }
        Ok(input.outcome())
    }

    fn home(&self) -> Home {
        Home::Task("keep_alive")
    }
}
