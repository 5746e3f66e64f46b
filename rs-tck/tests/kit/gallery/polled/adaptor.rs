//! An adaptor that prefetches into a buffer. With a capacity of one it holds nothing.

use std::collections::VecDeque;
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use futures::stream::{self, FusedStream, Stream, StreamExt};
use rs_tck::Element;
use tokio::time::{Sleep, sleep};

use super::super::RUNAWAY_LIMIT;
use super::{BoxStream, block_on, wake_replaced, yield_now};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    YieldsWithoutWake,
    EndIsPendingOnce,
    NoopWakerAfterTwoPendings,
    KeepsFirstWaker,
    KeepsWakerWhileWaiting,
    Unbounded,
    LeaksInputMidStream,
    LeaksBuffer,
    HintOmitsBuffer,
    HintLagsByOne,
    TerminatedWhileBuffered,
    TerminatedWhilePending,
    PanicsAfterEnd,
    BlocksOnInput,
    DropPanicsMidStream,
    LosesBufferAtEnd,
    OverwritesWhenFull,
    LosesBatchOnPending,
    SwapsLate,
    RepeatsAfterPending,
    EndsOnSecondPending,
    NeverEndsIfEmpty,
    PollsEndedInput,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    Yields,
    WakesSpuriously,
    WakesOldWakers,
    Naps,
    VagueHint,
    TerminatedEarly,
    NeverTerminated,
    DropsInputEarly,
}

struct Adaptor {
    fault: Option<Fault>,
    quirk: Option<Quirk>,
    input: BoxStream,
    capacity: usize,
    buffer: VecDeque<Element>,
    /// The input has returned `None`.
    ended: bool,
    /// This stream has returned `None`.
    done: bool,
    given: u64,
    /// How often the input has been pending, in all.
    pendings: u64,
    /// The last poll found nothing to give.
    waiting: bool,
    /// It has yielded since the last element.
    yielded: bool,
    waker: Option<Waker>,
    last: Option<Element>,
    nap: Option<Pin<Box<Sleep>>>,
}

pub fn adaptor(
    input: BoxStream,
    capacity: usize,
    fault: Option<Fault>,
    quirk: Option<Quirk>,
) -> BoxStream {
    Box::pin(Adaptor {
        fault,
        quirk,
        input,
        capacity,
        buffer: VecDeque::new(),
        ended: false,
        done: false,
        given: 0,
        pendings: 0,
        waiting: false,
        yielded: false,
        waker: None,
        last: None,
        nap: None,
    })
}

impl Adaptor {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn is(&self, quirk: Quirk) -> bool {
        self.quirk == Some(quirk)
    }

    fn poll_input(&mut self, cx: &Context<'_>) -> Poll<Option<Element>> {
        if self.has(Fault::KeepsWakerWhileWaiting) && !self.waiting {
            self.waker = None;
        }
        let waker = match self.fault {
            Some(Fault::BlocksOnInput) => {
                return Poll::Ready(block_on(self.input.next()));
            }
            Some(Fault::KeepsFirstWaker | Fault::KeepsWakerWhileWaiting) => {
                self.waker.get_or_insert_with(|| cx.waker().clone())
            }
            Some(Fault::NoopWakerAfterTwoPendings) if self.pendings >= 2 => Waker::noop(),
            _ => cx.waker(),
        };
        self.input.poll_next_unpin(&mut Context::from_waker(waker))
    }

    /// Reads until the buffer is full, or the input is pending or has ended.
    fn fill(&mut self, cx: &Context<'_>) {
        let capacity =
            if self.has(Fault::Unbounded) { RUNAWAY_LIMIT as usize } else { self.capacity };
        if self.ended && !self.buffer.is_empty() && self.has(Fault::PollsEndedInput) {
            let _ = self.poll_input(cx);
        }
        while !self.ended && self.buffer.len() < capacity {
            match self.poll_input(cx) {
                Poll::Ready(Some(element)) => self.buffer.push_back(element),
                Poll::Ready(None) => self.end(),
                Poll::Pending => {
                    self.pendings += 1;
                    match self.fault {
                        // As if the batch were a local, and `ready!` had returned over it.
                        Some(Fault::LosesBatchOnPending) => self.buffer.clear(),
                        Some(Fault::EndsOnSecondPending) if self.pendings == 2 => self.end(),
                        _ => {}
                    }
                    return;
                }
            }
        }
        // A ring whose head meets its tail.
        if self.has(Fault::OverwritesWhenFull) && self.buffer.len() == capacity {
            self.buffer.pop_front();
        }
    }

    fn end(&mut self) {
        self.ended = true;
        if self.has(Fault::LosesBufferAtEnd) {
            self.buffer.clear();
        }
        if self.is(Quirk::DropsInputEarly) {
            self.input = Box::pin(stream::empty().fuse());
        }
    }

    /// What happens before the input is looked at.
    fn delay(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if let Some(nap) = &mut self.nap {
            ready!(nap.as_mut().poll(cx));
            self.nap = None;
        }
        if self.is(Quirk::WakesOldWakers) {
            wake_replaced(&mut self.waker, cx);
        }
        if self.is(Quirk::Yields) && !mem::replace(&mut self.yielded, true) {
            return yield_now(cx);
        }
        let spent = self.has(Fault::YieldsWithoutWake) && self.given == 100;
        if spent && !mem::replace(&mut self.yielded, true) {
            return Poll::Pending;
        }
        Poll::Ready(())
    }

    fn give(&mut self, element: Element, cx: &Context<'_>) -> Element {
        self.given += 1;
        self.yielded = false;
        if self.has(Fault::RepeatsAfterPending) {
            self.last = Some(element.clone());
        }
        if self.is(Quirk::WakesSpuriously) {
            cx.waker().wake_by_ref();
        }
        // Ever more rarely, so that a long stream is not a slow one.
        if self.is(Quirk::Naps) && self.given.is_power_of_two() {
            self.nap = Some(Box::pin(sleep(Duration::from_millis(1))));
        }
        element
    }
}

impl Stream for Adaptor {
    type Item = Element;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Element>> {
        if self.done {
            assert!(!self.has(Fault::PanicsAfterEnd), "polled after the end");
            return Poll::Ready(None);
        }
        ready!(self.delay(cx));
        self.fill(cx);
        let waiting = self.buffer.is_empty() && !self.ended;
        let waited = mem::replace(&mut self.waiting, waiting);
        if waiting {
            return Poll::Pending;
        }
        if self.has(Fault::SwapsLate) && self.given >= 100 && self.buffer.len() > 1 {
            self.buffer.swap(0, 1);
        }
        let repeat = self.last.take().filter(|_| waited);
        if let Some(element) = repeat.or_else(|| self.buffer.pop_front()) {
            return Poll::Ready(Some(self.give(element, cx)));
        }
        // Goes to a closing state, and returns as though something would poll it again.
        if self.has(Fault::EndIsPendingOnce) && !mem::replace(&mut self.yielded, true) {
            return Poll::Pending;
        }
        // Waits for a first element, however long it takes.
        if self.has(Fault::NeverEndsIfEmpty) && self.given == 0 {
            return Poll::Pending;
        }
        self.done = true;
        Poll::Ready(None)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let (low, high) = if self.ended { (0, Some(0)) } else { self.input.size_hint() };
        let held = match self.fault {
            Some(Fault::HintOmitsBuffer) => 0,
            Some(Fault::HintLagsByOne) if self.given > 0 && !self.done => self.buffer.len() + 1,
            _ => self.buffer.len(),
        };
        let (low, high) = (low.saturating_add(held), high.and_then(|n| n.checked_add(held)));
        if self.is(Quirk::VagueHint) { (low / 2, None) } else { (low, high) }
    }
}

impl FusedStream for Adaptor {
    fn is_terminated(&self) -> bool {
        match (self.fault, self.quirk) {
            (Some(Fault::TerminatedWhileBuffered), _) => self.ended,
            (Some(Fault::TerminatedWhilePending), _) => self.done || self.waiting,
            (Some(Fault::PanicsAfterEnd), _) | (_, Some(Quirk::NeverTerminated)) => false,
            (_, Some(Quirk::TerminatedEarly)) => self.ended && self.buffer.is_empty(),
            _ => self.done,
        }
    }
}

impl Drop for Adaptor {
    fn drop(&mut self) {
        let mid_stream = self.given > 0 && !self.done;
        match self.fault {
            Some(Fault::LeaksInputMidStream) if mid_stream => {
                mem::forget(mem::replace(&mut self.input, Box::pin(stream::empty().fuse())));
            }
            Some(Fault::LeaksBuffer) => mem::forget(mem::take(&mut self.buffer)),
            // A second panic would abort the process.
            Some(Fault::DropPanicsMidStream) if mid_stream && !std::thread::panicking() => {
                panic!("dropped before the end");
            }
            _ => {}
        }
    }
}
