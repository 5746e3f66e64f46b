//! A sink that polls its inner sink with a waker of its own, and relays the wake-ups to its task.

use std::io;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use futures::{Sink, SinkExt};
use rs_tck::Element;

use super::super::{RUNAWAY_LIMIT, Rules, Specimen, lock, race::Gap};
use super::{BoxSink, SinkSpecimen, yield_now};
use Fault::*;

type PollResult = Poll<io::Result<()>>;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    SpinsWhileFull,
    SpinsWhileFlushing,
    GrowsWhileFull,
    RegistersAfterCheck,
    /// The same, with no call of a waker between the check and the registration.
    RegistersRightAfterCheck,
}

#[derive(Default)]
struct Signal {
    woken: AtomicBool,
    task: Mutex<Option<Waker>>,
    gap: Gap,
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.woken.store(true, SeqCst);
        let task = lock(&self.task).take();
        task.into_iter().for_each(Waker::wake);
    }
}

struct Relay {
    fault: Option<Fault>,
    inner: BoxSink,
    signal: Arc<Signal>,
    old_wakers: Vec<Waker>,
}

impl Relay {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn relay(
        &mut self,
        cx: &Context<'_>,
        poll: fn(&mut BoxSink, &mut Context<'_>) -> PollResult,
    ) -> PollResult {
        self.signal.woken.store(false, SeqCst);
        let polled = poll(&mut self.inner, &mut Context::from_waker(&self.signal.clone().into()));
        if polled.is_ready() {
            return polled;
        }
        let Signal { woken, task, gap } = &*self.signal;
        let before_clone = woken.load(SeqCst);
        let waker = cx.waker().clone();
        let before_store = woken.load(SeqCst);
        if self.has(RegistersRightAfterCheck) {
            gap.widen();
        }
        *lock(task) = Some(waker);
        let woken = match self.fault {
            Some(RegistersAfterCheck) => before_clone,
            Some(RegistersRightAfterCheck) => before_store,
            _ => woken.load(SeqCst),
        };
        if woken { yield_now(cx) } else { Poll::Pending }
    }
}

impl Sink<Element> for Relay {
    type Error = io::Error;

    fn poll_ready(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> PollResult {
        let polled = self.relay(cx, SinkExt::poll_ready_unpin);
        match (&polled, self.fault) {
            (Poll::Pending, Some(SpinsWhileFull)) => cx.waker().wake_by_ref(),
            (Poll::Pending, Some(GrowsWhileFull))
                if self.old_wakers.len() < RUNAWAY_LIMIT as usize =>
            {
                self.old_wakers.push(cx.waker().clone());
            }
            _ => {}
        }
        polled
    }

    fn start_send(mut self: Pin<&mut Self>, element: Element) -> io::Result<()> {
        self.inner.start_send_unpin(element)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> PollResult {
        match self.relay(cx, SinkExt::poll_flush_unpin) {
            Poll::Pending if self.has(SpinsWhileFlushing) => yield_now(cx),
            polled => polled,
        }
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> PollResult {
        self.relay(cx, SinkExt::poll_close_unpin)
    }
}

pub fn relays() -> Vec<SinkSpecimen> {
    let specimen = |name, rules: Rules, fault| -> SinkSpecimen {
        let make = Arc::new(move |inner| -> BoxSink {
            Box::pin(Relay { fault, inner, signal: Arc::default(), old_wakers: Vec::new() })
        });
        Specimen { name, rules, racy: false, make }
    };
    let faulty = |name, rules: Rules, fault| specimen(name, rules, Some(fault));
    vec![
        specimen("plain_relay", &[], None),
        faulty("relay_spins_while_full", &["P10"], SpinsWhileFull),
        faulty("relay_spins_while_flushing", &["P10"], SpinsWhileFlushing),
        faulty("relay_grows_while_full", &["P11"], GrowsWhileFull),
        faulty("relay_registers_after_its_check", &["P1"], RegistersAfterCheck),
        faulty("relay_registers_right_after_its_check", &["P1"], RegistersRightAfterCheck).racy(),
    ]
}
