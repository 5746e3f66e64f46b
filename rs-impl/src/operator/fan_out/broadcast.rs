use rs_api::Error;

use super::FanOut;
use crate::engine::{Context, Inlet, Junction, Outlet, Step};

#[derive(Clone)]
pub struct Broadcast;

impl<T: Clone + Send + 'static> FanOut<T> for Broadcast {
    fn junction(self, input: Inlet<T>, outlets: Vec<Outlet<T>>) -> impl Junction {
        Broadcasting { input, outlets, batch: Vec::new() }
    }
}

struct Broadcasting<T> {
    input: Inlet<T>,
    outlets: Vec<Outlet<T>>,
    batch: Vec<T>,
}

impl<T: Clone + Send + 'static> Junction for Broadcasting<T> {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        self.input.pull(cx);
        let wanted = self.outlets.iter_mut().map(|outlet| outlet.demand(cx)).min();
        self.input.fill(&mut self.batch, wanted.unwrap_or(0));
        let mut open = self.outlets.iter_mut().filter(|outlet| !outlet.is_closed());
        if let Some(last) = open.next_back() {
            open.for_each(|outlet| _ = outlet.emit(cx, &mut self.batch.iter().cloned()));
            last.emit(cx, &mut self.batch.drain(..));
        }
        Ok(self.input.outcome())
    }
}
