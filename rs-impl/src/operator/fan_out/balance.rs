use rs_api::Error;

use super::FanOut;
use crate::engine::{Context, Inlet, Junction, Outlet, Step};

#[derive(Clone)]
pub struct Balance;

impl<T: Send + 'static> FanOut<T> for Balance {
    fn junction(self, input: Inlet<T>, outlets: Vec<Outlet<T>>) -> impl Junction {
        outlets.iter().for_each(|outlet| outlet.port().mark_as_exact());
        Balancing { input, outlets, turn: 0, ready: Vec::new() }
    }
}

struct Balancing<T> {
    input: Inlet<T>,
    outlets: Vec<Outlet<T>>,
    turn: usize,
    /// The outlets that have demand, in the order of their turns.
    ready: Vec<usize>,
}

impl<T: Send + 'static> Junction for Balancing<T> {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        let Self { input, outlets, turn, ready } = self;
        input.pull(cx);
        let in_turn = (*turn..outlets.len()).chain(0..*turn).take(outlets.len());
        let has_demand =
            |&index: &usize| outlets[index].demand(cx) > 0 && !outlets[index].is_closed();
        ready.extend(in_turn.filter(has_demand).take(input.len()));
        let share = input.len().div_ceil(ready.len().max(1));
        for index in ready.drain(..) {
            if input.len() > 0 && !outlets[index].is_closed() {
                outlets[index].emit(cx, &mut input.take(share));
                *turn = index + 1;
            }
        }
        Ok(input.outcome())
    }
}
