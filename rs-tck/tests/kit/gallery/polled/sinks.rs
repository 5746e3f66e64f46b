//! Sink adaptors that buffer a few elements, and are meant to pass everything on unchanged.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll, Waker, ready};
use std::{io, mem};

use futures::{Sink, SinkExt, task::AtomicWaker};
use rs_tck::Element;

use super::super::{Hoarding, RUNAWAY_LIMIT, Rules, Sleeper, Specimen};
use super::{BoxSink, SinkSpecimen, block_on, wake_replaced, yield_now};

type PollResult = Poll<io::Result<()>>;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    FullWithoutWake,
    WaitsOnError,
    KeepsFirstWaker,
    CloseWithNoopWaker,
    Unbounded,
    /// Its capacity grows from time to time.
    Hoards(Hoarding),
    LeaksBuffer,
    FlushSkipsInner,
    /// Clears its dirty flag before the inner flush is through, so the second poll does nothing.
    FlushCleanTooSoon,
    CloseSkipsBuffer,
    CloseOnlyFlushes,
    CloseDoesNotWait,
    FlushBlocks,
    LosesOnPending,
    RequeuesAtBack,
    RepeatsLate,
    SwallowsWriteError,
    SwallowsCloseError,
}

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    FlushesEagerly,
    Yields,
    WakesSpuriously,
    WakesOldWakers,
    FlushesBeforeClose,
}

struct Capacity {
    elements: AtomicUsize,
    grown: AtomicWaker,
}

struct Buffered {
    fault: Option<Fault>,
    quirk: Option<Quirk>,
    inner: BoxSink,
    capacity: Arc<Capacity>,
    buffer: VecDeque<Element>,
    accepted: u64,
    /// Something has been accepted since the inner sink was last asked to flush.
    dirty: bool,
    /// It has yielded since the last element.
    yielded: bool,
    closing: bool,
    waker: Option<Waker>,
}

impl Buffered {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn is(&self, quirk: Quirk) -> bool {
        self.quirk == Some(quirk)
    }

    /// Begins every poll, and gives the waker to poll the inner sink with.
    fn enter(&mut self, cx: &Context<'_>) -> Poll<Waker> {
        if self.is(Quirk::Yields) && !mem::replace(&mut self.yielded, true) {
            return yield_now(cx);
        }
        if self.is(Quirk::WakesSpuriously) && !mem::replace(&mut self.yielded, true) {
            cx.waker().wake_by_ref();
        }
        if self.is(Quirk::WakesOldWakers) {
            wake_replaced(&mut self.waker, cx);
        }
        if self.has(Fault::KeepsFirstWaker) {
            return Poll::Ready(self.waker.get_or_insert_with(|| cx.waker().clone()).clone());
        }
        Poll::Ready(cx.waker().clone())
    }

    /// Moves the whole buffer into the inner sink.
    fn write(&mut self, cx: &mut Context<'_>) -> PollResult {
        while let Some(element) = self.buffer.pop_front() {
            let Poll::Ready(ready) = self.inner.poll_ready_unpin(cx) else {
                match self.fault {
                    Some(Fault::LosesOnPending) => {}
                    Some(Fault::RequeuesAtBack) => self.buffer.push_back(element),
                    _ => self.buffer.push_front(element),
                }
                return Poll::Pending;
            };
            let sent = ready.and_then(|()| self.inner.start_send_unpin(element));
            if !self.has(Fault::SwallowsWriteError) {
                sent?;
            }
        }
        Poll::Ready(Ok(()))
    }

    fn deliver(&mut self, cx: &mut Context<'_>) -> PollResult {
        ready!(self.write(cx))?;
        let dirty = mem::take(&mut self.dirty);
        match self.fault {
            Some(Fault::FlushSkipsInner) => Poll::Ready(Ok(())),
            Some(Fault::FlushCleanTooSoon) if !dirty => Poll::Ready(Ok(())),
            Some(Fault::FlushBlocks) => {
                Poll::Ready(block_on(poll_fn(|cx| self.inner.poll_flush_unpin(cx))))
            }
            _ => self.inner.poll_flush_unpin(cx),
        }
    }
}

impl Sink<Element> for Buffered {
    type Error = io::Error;

    fn poll_ready(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> PollResult {
        let waker = ready!(self.enter(cx));
        let cx = &mut Context::from_waker(&waker);
        if self.is(Quirk::FlushesEagerly) {
            return self.deliver(cx);
        }
        self.capacity.grown.register(cx.waker());
        if self.buffer.len() < self.capacity.elements.load(SeqCst) {
            return Poll::Ready(Ok(()));
        }
        match (self.write(cx), self.fault) {
            (Poll::Pending, Some(Fault::Unbounded))
                if self.buffer.len() < RUNAWAY_LIMIT as usize =>
            {
                Poll::Ready(Ok(()))
            }
            // It has made room, but answers for the buffer as it found it.
            (Poll::Ready(Ok(())), Some(Fault::FullWithoutWake)) => Poll::Pending,
            (Poll::Ready(Err(_)), Some(Fault::WaitsOnError)) => Poll::Pending,
            (outcome, _) => outcome,
        }
    }

    fn start_send(mut self: Pin<&mut Self>, element: Element) -> io::Result<()> {
        if self.has(Fault::RepeatsLate) && self.accepted == 100 {
            self.buffer.push_back(element.clone());
        }
        self.buffer.push_back(element);
        self.accepted += 1;
        self.dirty = true;
        self.yielded = false;
        Ok(())
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> PollResult {
        let waker = ready!(self.enter(cx));
        self.deliver(&mut Context::from_waker(&waker))
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> PollResult {
        let waker = ready!(self.enter(cx));
        let cx = &mut Context::from_waker(&waker);
        if self.is(Quirk::FlushesBeforeClose) && !self.closing {
            ready!(self.deliver(cx))?;
            self.closing = true;
        }
        if !self.has(Fault::CloseSkipsBuffer) {
            ready!(self.write(cx))?;
        }
        match self.fault {
            Some(Fault::CloseOnlyFlushes) => self.inner.poll_flush_unpin(cx),
            Some(Fault::CloseWithNoopWaker) => {
                self.inner.poll_close_unpin(&mut Context::from_waker(Waker::noop()))
            }
            Some(Fault::CloseDoesNotWait) => match self.inner.poll_close_unpin(cx) {
                Poll::Pending => Poll::Ready(Ok(())),
                outcome => outcome,
            },
            Some(Fault::SwallowsCloseError) => self.inner.poll_close_unpin(cx).map(|_| Ok(())),
            _ => self.inner.poll_close_unpin(cx),
        }
    }
}

impl Drop for Buffered {
    fn drop(&mut self) {
        if self.has(Fault::LeaksBuffer) {
            mem::forget(mem::take(&mut self.buffer));
        }
    }
}

fn specimen(
    name: &'static str,
    rules: Rules,
    capacity: usize,
    fault: Option<Fault>,
    quirk: Option<Quirk>,
) -> SinkSpecimen {
    let make = Arc::new(move |inner| -> BoxSink {
        let capacity = Arc::new(Capacity { elements: capacity.into(), grown: AtomicWaker::new() });
        if let Some(Fault::Hoards(hoarding)) = fault {
            let capacity = Arc::downgrade(&capacity);
            hoarding.start(move |burst| {
                let capacity = capacity.upgrade()?;
                capacity.elements.fetch_add(burst as usize, SeqCst);
                capacity.grown.wake();
                Some(())
            });
        }
        Box::pin(Buffered {
            fault,
            quirk,
            inner,
            capacity,
            buffer: VecDeque::new(),
            accepted: 0,
            dirty: false,
            yielded: false,
            closing: false,
            waker: None,
        })
    });
    Specimen { name, rules, racy: false, make }
}

pub fn hoarding_sink(hoarding: Hoarding) -> SinkSpecimen {
    specimen("sink_hoards_with_pauses", &["P4"], 8, Some(Fault::Hoards(hoarding)), None)
}

pub fn faulty_sinks() -> Vec<SinkSpecimen> {
    use Fault::*;
    let faulty = |name, rules: Rules, fault| specimen(name, rules, 8, Some(fault), None);
    vec![
        faulty("sink_pending_without_a_wake_once_full", &["P1"], FullWithoutWake),
        faulty("sink_waits_for_an_inner_sink_that_failed", &["P1", "4.2"], WaitsOnError),
        faulty("sink_closes_with_a_noop_waker", &["P1", "P2", "P8"], CloseWithNoopWaker),
        faulty("sink_keeps_its_first_waker", &["P2", "P1"], KeepsFirstWaker),
        faulty("sink_buffers_without_bound", &["P4"], Unbounded),
        hoarding_sink(Hoarding::new(Sleeper::Task, 30, 10_000)),
        faulty("sink_leaks_its_buffer", &["P5"], LeaksBuffer),
        faulty("flush_skips_the_inner_flush", &["P8", "4.2"], FlushSkipsInner),
        faulty("flush_is_done_on_its_second_poll", &["P8", "4.2"], FlushCleanTooSoon),
        faulty("close_skips_the_buffer", &["P8", "R4"], CloseSkipsBuffer),
        faulty("close_only_flushes", &["P8", "4.2"], CloseOnlyFlushes),
        faulty("close_does_not_wait_for_the_inner_sink", &["P8", "R4"], CloseDoesNotWait),
        faulty("flush_blocks_on_the_inner_sink", &["P9"], FlushBlocks),
        faulty("sink_loses_an_element_on_pending", &["R4", "P8"], LosesOnPending),
        faulty("sink_requeues_at_the_back_on_pending", &["R4"], RequeuesAtBack),
        faulty("sink_repeats_an_element_after_100", &["R4"], RepeatsLate),
        faulty("sink_swallows_write_errors", &["4.2", "P8"], SwallowsWriteError),
        faulty("close_swallows_its_error", &["4.2", "P8"], SwallowsCloseError),
    ]
}

pub fn legal_sinks() -> Vec<SinkSpecimen> {
    use Quirk::*;
    let legal = |name, capacity, quirk| specimen(name, &[], capacity, None, quirk);
    vec![
        legal("plain_sink", 8, None),
        legal("sink_buffers_65536", 1 << 16, None),
        legal("sink_flushes_before_every_element", 1, Some(FlushesEagerly)),
        legal("sink_yields_after_every_element", 8, Some(Yields)),
        legal("sink_wakes_spuriously", 8, Some(WakesSpuriously)),
        legal("sink_wakes_replaced_wakers_too", 8, Some(WakesOldWakers)),
        legal("sink_flushes_before_it_closes", 8, Some(FlushesBeforeClose)),
    ]
}
