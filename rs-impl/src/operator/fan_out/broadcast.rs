use rs_api::Error;

use super::FanOut;
use crate::engine::{Context, Inlet, Junction, Outlet, Step};

pub fn broadcast<T: Clone + Send + 'static>() -> FanOut<T, ()> {
    FanOut((), |(), input, outlets| {
        Box::new(Broadcast { input, outlets, ready: 0, wanted: 0, batch: Vec::new() })
    })
}

struct Broadcast<T> {
    input: Inlet<T>,
    outlets: Vec<Outlet<T>>,
    /// So many of the first outlets are known to have demand. A step does not ask them again.
    ready: usize,
    /// The demand that all are known to have.
    wanted: usize,
    batch: Vec<T>,
}

impl<T: Clone + Send + 'static> Junction for Broadcast<T> {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        let Self { input, outlets, ready, wanted, batch } = self;
        while outlets.get_mut(*ready).is_some_and(|outlet| outlet.demand(cx) > 0) {
            *ready += 1;
        }
        if *wanted == 0 && *ready == outlets.len() {
            *wanted = outlets.iter_mut().map(|outlet| outlet.demand(cx)).min().unwrap_or(0);
        }
        input.pull_at_most(cx, *wanted);
        input.fill(batch, *wanted);
        if !batch.is_empty() {
            outlets.retain(|outlet| !outlet.is_closed());
            if let Some((last, others)) = outlets.split_last_mut() {
                others
                    .iter_mut()
                    .for_each(|outlet| _ = outlet.emit(cx, &mut batch.iter().cloned()));
                last.emit(cx, &mut batch.drain(..));
            }
            (*ready, *wanted) = (0, 0);
        }
        Ok(input.outcome())
    }
}
