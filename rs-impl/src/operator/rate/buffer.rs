use std::{collections::VecDeque, iter};

use rs_api::{Error, Subscriber};

use crate::{
    Overflow,
    engine::{Context, Inlet, Logic, Step},
};

#[derive(Clone)]
pub struct Buffer {
    pub size: usize,
    pub overflow: Overflow,
}

impl<T: Send + 'static> Logic<T> for Buffer {
    type Item = T;
    type State = VecDeque<T>;

    fn step(
        &mut self,
        buffer: &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        let backpressures = self.overflow == Overflow::Backpressure;
        match backpressures {
            // A graph may need every place that it was promised.
            true if cx.demand() == 0 => input.top_up(cx, self.size),
            true => input.pull_up_to(cx, self.size),
            false => input.pull(cx),
        }

        // Nothing is dropped while there is demand.
        if backpressures || cx.demand() > 0 && buffer.is_empty() {
            input.pass_on(cx);
        } else if cx.demand() > 0 {
            cx.emit(&mut iter::from_fn(|| buffer.pop_front()));
        } else {
            while let Some(item) = input.next() {
                if buffer.len() < self.size || self.overflow.evict(buffer).count() > 0 {
                    buffer.push_back(item);
                } else if self.overflow == Overflow::Fail {
                    input.fail(cx.scope().blame(Overflow::error(self.size)));
                }
            }
        }
        Ok(if buffer.is_empty() { input.outcome() } else { input.wait() })
    }
}
