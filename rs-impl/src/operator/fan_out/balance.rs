use std::{collections::VecDeque, mem};

use rs_api::Error;

use super::FanOut;
use crate::engine::{Context, Inlet, Junction, Outlet, ReadySet, Step};

pub fn balance<T: Send + 'static>() -> FanOut<T, ()> {
    FanOut((), |(), input, outlets| {
        let (demands, line, ready) = Default::default();
        Box::new(Balance { input, outlets, demands, total: 0, line, ready })
    })
}

struct Balance<T> {
    input: Inlet<T>,
    outlets: Vec<Outlet<T>>,
    /// What each outlet is known to want, and whether it is in line.
    demands: Vec<(usize, bool)>,
    total: usize,
    /// The outlets that have had demand, in the order in which they are served.
    line: VecDeque<usize>,
    ready: ReadySet,
}

impl<T: Send + 'static> Balance<T> {
    fn visit(&mut self, index: usize, cx: &mut Context<'_>) {
        let (outlet, (known, is_in_line)) = (&mut self.outlets[index], &mut self.demands[index]);
        let asked = outlet.demand(cx);
        let demand = if outlet.is_closed() { 0 } else { asked };
        self.total = self.total - mem::replace(known, demand) + demand;
        if demand > 0 && !mem::replace(is_in_line, true) {
            self.line.push_back(index);
        }
    }
}

impl<T: Send + 'static> Junction for Balance<T> {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        for index in self.demands.len()..self.outlets.len() {
            self.outlets[index].listen(cx, self.ready.add_slot(&cx.notifier()));
            self.demands.push((0, false));
            self.visit(index, cx);
        }
        self.ready.collect();
        while let Some(index) = self.ready.next() {
            self.visit(index, cx);
        }

        self.input.pull_at_most(cx, self.total);
        let share = self.input.len().div_ceil(self.line.len().max(1));
        while self.input.len() > 0
            && let Some(index) = self.line.pop_front()
        {
            if !self.outlets[index].is_closed() {
                self.outlets[index].emit(cx, &mut self.input.by_ref().take(share));
            }
            self.demands[index].1 = false;
            self.visit(index, cx);
        }
        Ok(self.input.outcome())
    }
}
