use std::{collections::VecDeque, iter};

use rs_api::{Error, Subscriber};

use crate::{
    Overflow,
    engine::{Context, Inlet, Stage, Staged, Step},
};

pub type Buffering<T> = Staged<T, (usize, Overflow), Buffer<T>>;

pub fn buffering<T>(size: usize, overflow: Overflow) -> Buffering<T> {
    Staged((size, overflow), |(size, overflow), input| Buffer {
        input,
        size,
        overflow,
        buffer: VecDeque::new(),
    })
}

pub struct Buffer<T> {
    input: Inlet<T>,
    size: usize,
    overflow: Overflow,
    buffer: VecDeque<T>,
}

impl<T: Send + 'static> Stage for Buffer<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let Self { input, buffer, .. } = self;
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
