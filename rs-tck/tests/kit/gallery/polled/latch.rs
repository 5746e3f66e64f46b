//! A latch: it is opened once, and every wait finishes from then on.

use std::future::poll_fn;
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use super::super::{Rules, Specimen, lock};
use Fault::*;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// Only a wait that has already begun sees the signal.
    ForgetsEarlySignal,
    DoneWhenPolledAgain,
    RegistersAfterCheck,
    WakesBeforeOpening,
    KeepsEveryWaker,
}

#[derive(Default)]
pub struct Latch {
    fault: Option<Fault>,
    open: AtomicBool,
    wakers: Mutex<Vec<Waker>>,
}

impl Latch {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    pub fn open(&self) {
        if !self.has(WakesBeforeOpening) {
            self.open.store(true, SeqCst);
        }
        let wakers = mem::take(&mut *lock(&self.wakers));
        wakers.into_iter().for_each(Waker::wake);
        self.open.store(true, SeqCst);
    }

    pub async fn wait(&self) {
        let missed = self.has(ForgetsEarlySignal) && self.open.load(SeqCst);
        let mut polled = false;
        poll_fn(|cx| {
            let again = mem::replace(&mut polled, true) && self.has(DoneWhenPolledAgain);
            if again || self.is_open(cx) && !missed { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    fn is_open(&self, cx: &Context<'_>) -> bool {
        let before = self.open.load(SeqCst);
        let waker = cx.waker().clone();
        let mut wakers = lock(&self.wakers);
        // There is one waiter, so its latest waker is enough.
        if !self.has(KeepsEveryWaker) {
            wakers.clear();
        }
        wakers.push(waker);
        if self.has(RegistersAfterCheck) { before } else { self.open.load(SeqCst) }
    }
}

pub type LatchSpecimen = Specimen<Arc<dyn Fn() -> Latch + Send + Sync>>;

pub fn latches() -> Vec<LatchSpecimen> {
    let specimen = |name, rules: Rules, fault| -> LatchSpecimen {
        let make = Arc::new(move || Latch { fault, ..Latch::default() });
        Specimen { name, rules, racy: false, make }
    };
    let faulty = |name, rules: Rules, fault| specimen(name, rules, Some(fault));
    vec![
        specimen("plain_latch", &[], None),
        faulty("latch_forgets_an_early_signal", &["P1", "R4", "P3"], ForgetsEarlySignal),
        faulty("latch_is_open_when_polled_again", &["R4", "1.1"], DoneWhenPolledAgain),
        faulty("latch_registers_after_its_check", &["P1"], RegistersAfterCheck),
        faulty("latch_wakes_before_it_opens", &["P1"], WakesBeforeOpening),
        faulty("latch_keeps_every_waker", &["P11"], KeepsEveryWaker),
    ]
}
