use std::mem;

use rs_api::Error;

use super::parent::{Full, Parent, Substream, UnreadTimeout, substream};
use crate::engine::{Context, Inlet, Junction, Outlet, Step};

pub fn prefix_and_tail<T: Send + 'static>(size: usize) -> Parent<T, usize, (Vec<T>, Substream<T>)> {
    Parent("prefix_and_tail", size, |size, input, output| {
        let unread = UnreadTimeout::default();
        Box::new(Parting { size, input, output, prefix: Vec::new(), tail: None, unread })
    })
}

struct Parting<T> {
    size: usize,
    input: Inlet<T>,
    output: Outlet<(Vec<T>, Substream<T>)>,
    prefix: Vec<T>,
    tail: Option<Outlet<T>>,
    unread: UnreadTimeout,
}

impl<T: Send + 'static> Parting<T> {
    fn gather_prefix(&mut self, cx: &mut Context<'_>) -> Step {
        self.input.fill(&mut self.prefix, self.size);
        if self.output.is_closed() {
            return Step::Complete;
        }
        if self.prefix.len() < self.size && !self.input.is_complete() {
            return self.input.outcome();
        }
        if self.output.demand(cx) > 0 {
            let (mut tail, source) = substream(cx.scope(), None);
            tail.attach(cx);
            tail.port().report_like(self.output.port());
            self.tail = Some(tail);
            self.output.emit_held(cx, &mut Some((mem::take(&mut self.prefix), source)));
            self.output.end(Ok(()));
        }
        Step::Wait
    }
}

impl<T: Send + 'static> Junction for Parting<T> {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        self.input.pull(cx);
        let Some(tail) = &mut self.tail else { return Ok(self.gather_prefix(cx)) };
        if tail.demand(cx) > 0 && !tail.is_closed() {
            tail.emit(cx, &mut self.input);
            self.unread.renew();
        }
        if tail.is_closed() {
            return Ok(tail.port().cause().map_or(Step::Complete, Step::Fail));
        }
        match self.input.end() {
            Some(end) => tail.end(end.clone()),
            None if self.input.len() > 0 => {
                self.unread.wait_for(tail.port(), "prefix_and_tail", Full::Substream, cx)?
            }
            None => {}
        }
        Ok(self.input.outcome())
    }

    fn halted(&mut self, cause: &Error) {
        self.tail.iter_mut().for_each(|tail| tail.end(Err(cause.clone())));
    }
}
