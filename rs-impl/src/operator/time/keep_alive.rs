use std::time::Duration;

use rs_api::{Error, Subscriber};

use crate::{
    engine::{Context, Home, Inlet, Stage, Step},
    stage::Alarm,
};

pub struct KeepAlive<T, F> {
    input: Inlet<T>,
    idle: Duration,
    filler: F,
    alarm: Alarm,
}

impl<T, F> KeepAlive<T, F> {
    pub fn new((idle, filler): (Duration, F), input: Inlet<T>) -> Self {
        Self { input, idle, filler, alarm: Alarm::default() }
    }
}

impl<T: Send + 'static, F: FnMut() -> T + Send + 'static> Stage for KeepAlive<T, F> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let Self { input, alarm, .. } = self;
        // A filler may use up any demand, so there is room for only one element. It is asked for even
        // with no demand, so that late demand gets an element and not a filler.
        input.pull_up_to(cx, 1);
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
