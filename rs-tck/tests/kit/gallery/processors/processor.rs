//! The two halves of a processor, and the loop that carries out what its state decides.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    thread,
};

use rs_api::{BoxSubscriber, Error, Processor, Publisher, Subscriber, Subscription};
use rs_tck::Element;

use super::{
    Design,
    fault::Fault,
    state::{State, Work},
};
use crate::gallery::{RUNAWAY_LIMIT, executor::Executor, lock, race::Gap};

pub struct QueueProcessor {
    design: Design,
    state: Mutex<State>,
    executor: Executor,
    gap: Gap,
}

impl QueueProcessor {
    pub fn new(design: Design) -> Self {
        Self {
            design,
            state: Mutex::new(State::new(design)),
            executor: Executor::new(design.runs_on),
            gap: Gap::default(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Acts on a change of state, unless another call is already doing so.
    fn wake(self: &Arc<Self>) {
        let idle = self.state().idle.take();
        if let Some(subscriber) = idle {
            self.schedule(subscriber);
        }
    }

    fn schedule(self: &Arc<Self>, subscriber: BoxSubscriber<Element>) {
        let processor = self.clone();
        self.executor.run(move || processor.run(subscriber));
    }

    fn run(self: &Arc<Self>, mut subscriber: BoxSubscriber<Element>) {
        let _guard = CloseOnPanic { processor: self, was_panicking: thread::panicking() };
        for _ in 0..self.executor.budget() {
            let mut state = self.state();
            let next_work = state.next_work();
            if let Work::Wait = next_work {
                if self.design.has(Fault::ParksInTwoSteps) {
                    drop(state);
                    self.gap.widen();
                    state = self.state();
                }
                state.idle = Some(subscriber);
                return;
            }
            drop(state);
            match next_work {
                Work::OnSubscribe => subscriber.on_subscribe(Arc::new(Handle(self.clone()))),
                Work::Deliver(element) => subscriber.on_next(element),
                Work::Request(upstream, n) if self.design.has(Fault::RequestHidesUpstream) => {
                    let hidden = self.state().upstream.take();
                    upstream.request(n);
                    let mut state = self.state();
                    state.upstream = hidden.filter(|_| !state.has_ended());
                }
                Work::Request(upstream, n) => upstream.request(n),
                Work::End(end) => return end.tell(subscriber),
                Work::Wait => {}
            }
        }
        self.schedule(subscriber);
    }

    /// Downstream wants nothing more, so neither does this processor (4.1).
    fn close(&self, cause: Option<Error>) {
        let Some(upstream) = self.state().close() else { return };
        match cause {
            Some(cause) => upstream.cancel_with(cause),
            None => upstream.cancel(),
        }
    }

    /// `None` if there is no upstream any more.
    fn request_more(&self, n: u64) -> Option<()> {
        let mut state = self.state();
        let upstream = state.upstream.clone()?;
        state.awaited += n;
        drop(state);
        upstream.request(n);
        Some(())
    }

    fn close_without_cancel(&self) {
        let upstream = self.state().close();
        drop(upstream);
    }
}

/// 2.13: a panic downstream counts as a cancel.
struct CloseOnPanic<'a> {
    processor: &'a QueueProcessor,
    /// The loop may run in a `Drop`, during a panic that is not its subscriber's.
    was_panicking: bool,
}

impl Drop for CloseOnPanic<'_> {
    fn drop(&mut self) {
        if !thread::panicking() || self.was_panicking {
            return;
        }
        if self.processor.design.has(Fault::PanicLeavesUpstream) {
            self.processor.close_without_cancel();
        } else {
            self.processor.close(None);
        }
    }
}

impl Processor<Element> for QueueProcessor {
    type Item = Element;
    type Input = Input;
    type Output = Output;

    fn split(self) -> (Input, Output) {
        let processor = Arc::new(self);
        (Input { processor: processor.clone(), ended: false }, Output(processor))
    }
}

pub struct Input {
    processor: Arc<QueueProcessor>,
    ended: bool,
}

impl Input {
    fn end(&mut self, record: impl FnOnce(&mut State), keeps_upstream: bool) {
        self.ended = true;
        let mut state = self.processor.state();
        let upstream = state.upstream.take_if(|_| !keeps_upstream);
        record(&mut state);
        drop(state);
        if let Some(upstream) = upstream.filter(|_| self.processor.design.has(Fault::CancelsAtEnd))
        {
            upstream.cancel();
        }
        self.processor.wake();
    }
}

impl Subscriber<Element> for Input {
    fn on_subscribe(&mut self, upstream: Arc<dyn Subscription>) {
        let design = self.processor.design;
        let mut state = self.processor.state();
        let second = std::mem::replace(&mut state.has_had_upstream, true);
        if second || state.closed {
            drop(state);
            let forgets =
                if second { Fault::IgnoresSecondUpstream } else { Fault::EarlyCancelForgotten };
            if !design.has(forgets) {
                upstream.cancel(); // 2.5, 2.6
            }
            return;
        }
        let n = match design.fault {
            Some(Fault::RequestsEverything) => u64::MAX,
            _ if design.is_eager => design.prefetch,
            _ => 0,
        };
        state.upstream = Some(upstream.clone());
        state.awaited = n;
        drop(state);
        if let Some(Fault::Hoards(hoarding)) = design.fault {
            let processor = Arc::downgrade(&self.processor);
            hoarding.start(move |burst| processor.upgrade()?.request_more(burst));
        }
        if n > 0 {
            upstream.request(n);
        }
        self.processor.wake();
    }

    fn on_next(&mut self, item: Element) {
        let mut state = self.processor.state();
        state.push(item);
        // Stands in for the end of memory.
        let overflowed = if state.queued() >= RUNAWAY_LIMIT { state.upstream.take() } else { None };
        let refill = self.processor.design.has(Fault::RefillsOnArrival).then(|| {
            state.awaited += 1;
            state.upstream.clone()
        });
        drop(state);
        if let Some(upstream) = overflowed {
            upstream.cancel();
        }
        if let Some(upstream) = refill.flatten() {
            upstream.request(1);
        }
        self.processor.wake();
    }

    fn on_next_batch(&mut self, items: impl Iterator<Item = Element>) {
        if !self.processor.design.has(Fault::BatchReadUnderLock) {
            return items.for_each(|item| self.on_next(item));
        }
        let mut state = self.processor.state();
        items.for_each(|item| state.push(item));
        drop(state);
        self.processor.wake();
    }

    fn on_error(mut self, error: Error) {
        let keeps_upstream = self.processor.design.has(Fault::RequestsAfterFailure);
        self.end(|state| state.fail(error), keeps_upstream);
    }

    fn on_complete(mut self) {
        self.end(State::complete, false);
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        match self.processor.design.fault {
            _ if self.ended => {}
            Some(Fault::AbandonmentIgnored) => {}
            Some(Fault::AbandonmentCompletes) => self.end(State::complete, false),
            _ => self.end(|state| state.abort(Error::abandoned()), false), // R1
        }
    }
}

pub struct Output(Arc<QueueProcessor>);

impl Publisher for Output {
    type Item = Element;

    fn subscribe<S: Subscriber<Element>>(self, subscriber: S) {
        self.0.state().has_had_downstream = true;
        self.0.schedule(BoxSubscriber::new(subscriber));
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let unused = !self.0.state().has_had_downstream;
        if unused {
            self.0.close(None); // 2.6: nobody can subscribe now.
        }
    }
}

struct Handle(Arc<QueueProcessor>);

impl Handle {
    fn stop(&self, cause: Option<Error>) {
        let processor = &self.0;
        processor.state().demand.cancel();
        if processor.design.has(Fault::CancelStaysHere) {
            processor.close_without_cancel();
        } else {
            processor.close(cause);
        }
        processor.wake();
    }
}

impl Subscription for Handle {
    fn request(&self, n: u64) {
        let processor = &self.0;
        let mut state = processor.state();
        if n > 0 && !state.has_had_upstream && processor.design.has(Fault::EarlyDemandLost) {
            return;
        }
        state.demand.request(n);
        drop(state);
        match n {
            0 if processor.design.has(Fault::ZeroLeavesUpstream) => {
                processor.close_without_cancel()
            }
            0 => processor.close(Some(Error::invalid_demand())),
            _ => {}
        }
        processor.wake();
    }

    fn cancel(&self) {
        self.stop(None);
    }

    fn cancel_with(&self, cause: Error) {
        self.stop(Some(cause));
    }
}
