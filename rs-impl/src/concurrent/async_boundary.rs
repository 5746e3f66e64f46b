use rs_api::Subscriber;

use crate::engine::{Feeder, Home, Operator, Relay, start_flow};

const NAME: &str = "async_boundary";

#[derive(Clone)]
pub struct AsyncBoundary {
    pub buffer: usize,
}

impl<T: Send + 'static> Operator<T> for AsyncBoundary {
    type Item = T;
    type Input<S: Subscriber<T>> = Feeder<T>;

    fn wrap<S: Subscriber<T>>(self, downstream: S) -> Feeder<T> {
        start_flow(downstream, Home::Task(NAME), |input| Relay {
            input: input.pumped(NAME),
            buffer: Some(self.buffer),
        })
    }
}
