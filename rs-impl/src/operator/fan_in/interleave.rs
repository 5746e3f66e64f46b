use std::{collections::VecDeque, mem};

use rs_api::{Error, Subscriber};

use crate::engine::{Context, Inlet, Stage, Step};

pub struct Interleave<T> {
    inlets: Vec<Inlet<T>>,
    segment: usize,
    current: usize,
    /// How much of its segment that input has emitted.
    used: usize,
    /// The other inputs that are left, in order.
    line: VecDeque<usize>,
    has_started: bool,
}

impl<T: Send + 'static> Interleave<T> {
    pub fn new(segment: usize, inlets: Vec<Inlet<T>>) -> Self {
        let line = (1..inlets.len()).collect();
        Self { inlets, segment, current: 0, used: 0, line, has_started: false }
    }

    /// Goes on to the next input, if this one's segment is over and another is left.
    #[inline]
    fn advance(&mut self) {
        while (self.used >= self.segment || self.inlets[self.current].is_complete())
            && let Some(next) = self.line.pop_front()
        {
            let last = mem::replace(&mut self.current, next);
            self.line.extend((!self.inlets[last].is_complete()).then_some(last));
            self.used = 0;
        }
    }
}

impl<T: Send + 'static> Stage for Interleave<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        if !mem::replace(&mut self.has_started, true) {
            self.inlets.iter_mut().for_each(|inlet| inlet.pull(cx));
        }
        let pulled = self.current;
        self.inlets[pulled].pull(cx);
        self.advance();
        cx.emit_each(|| {
            let item = self.inlets[self.current].next()?;
            self.used += 1;
            self.advance();
            Some(item)
        });
        Ok(if self.current == pulled { self.inlets[pulled].outcome() } else { Step::Again })
    }
}
