//! Drives a pump with no worker of its own: the call that finds the pump idle sets it going.

use std::{
    hint::black_box,
    sync::{Arc, Mutex},
};

use rs_api::Subscription;

use super::{
    Flaw,
    pump::{Pump, Shared, Turn},
};
use crate::gallery::{end::End, executor::Executor, lock};

/// Stands in for the end of the stack, where the process would abort.
const DEEPEST: u32 = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// The pump is put down without a last look at the ledger.
    ParksBlindly,
    /// The last look at the ledger is for demand, and misses a cancel.
    ParksDespiteCancel,
    /// A request made during a delivery is served by recursion.
    Recurses,
    /// `cancel` drops an idle pump, and leaves no word for a busy one.
    CancelNeedsIdlePump,
    /// `cancel` leaves word, but an idle pump only reads it at the next request.
    CancelLeavesIdlePump,
    /// `cancel` drops the subscriber under a lock, so a `Drop` that cancels deadlocks.
    DropsUnderLock,
    /// Requests made inside `on_subscribe` are counted, but nothing starts the pump for them.
    NoFirstRun,
    /// A job that has used up its budget does not schedule the next.
    BudgetEndsRun,
}

struct Relay {
    shared: Arc<Shared>,
    idle: Mutex<Option<Box<Pump>>>,
    executor: Executor,
    fault: Option<Fault>,
}

pub fn start(pump: Box<Pump>, executor: Executor) {
    let fault = match pump.tap.design.flaw {
        Some(Flaw::Relay(fault)) => Some(fault),
        _ => None,
    };
    let shared = pump.tap.shared.clone();
    let relay = Arc::new(Relay { shared, idle: Mutex::new(None), executor, fault });
    let Some(pump) = pump.greet(Arc::new(Handle(relay.clone()))) else { return };
    if fault == Some(Fault::NoFirstRun) && relay.shared.ledger().stop().is_none() {
        *lock(&relay.idle) = Some(pump);
    } else {
        relay.schedule(pump);
    }
}

impl Relay {
    fn wake(self: &Arc<Self>) {
        let idle = lock(&self.idle).take();
        if let Some(pump) = idle {
            self.schedule(pump);
        }
    }

    fn schedule(self: &Arc<Self>, pump: Box<Pump>) {
        let relay = self.clone();
        self.executor.run(move || relay.run(pump, 0));
    }

    fn run(self: &Arc<Self>, mut pump: Box<Pump>, depth: u32) {
        for _ in 0..self.executor.budget() {
            let before = self.requests_if_recursive();
            match pump.turn() {
                Turn::Delivered if self.requests_if_recursive() != before => {
                    assert!(depth < DEEPEST, "stack overflow");
                    self.run(pump, depth + 1);
                    black_box(&depth); // Keeps the optimiser from making a loop of it.
                    return;
                }
                Turn::Delivered => {}
                Turn::Wait => match self.park(pump) {
                    Some(wanted) => pump = wanted,
                    None => return,
                },
                Turn::End(end) => return finish(pump, end),
            }
        }
        if self.fault == Some(Fault::BudgetEndsRun) && self.shared.ledger().stop().is_none() {
            *lock(&self.idle) = Some(pump);
        } else {
            self.schedule(pump);
        }
    }

    fn requests_if_recursive(&self) -> Option<u64> {
        (self.fault == Some(Fault::Recurses)).then(|| self.shared.ledger().requests())
    }

    /// Puts the pump down, or gives it back if there is work after all.
    fn park(&self, pump: Box<Pump>) -> Option<Box<Pump>> {
        // 3.8: under this lock, a request has either been counted or will find the pump idle.
        let mut idle = lock(&self.idle);
        let ledger = self.shared.ledger();
        let wanted = match self.fault {
            Some(Fault::ParksBlindly) => ledger.stop().is_some(),
            Some(Fault::ParksDespiteCancel) => ledger.ready() && !ledger.cancelled(),
            _ => ledger.ready(),
        };
        if wanted {
            return Some(pump);
        }
        *idle = Some(pump);
        None
    }
}

/// Apart from `run`, so that the unboxed pump does not swell each frame of a recursion.
fn finish(pump: Box<Pump>, end: End) {
    pump.finish(end);
}

struct Handle(Arc<Relay>);

impl Subscription for Handle {
    fn request(&self, n: u64) {
        self.0.shared.ledger().request(n);
        self.0.wake();
    }

    fn cancel(&self) {
        let relay = &self.0;
        if relay.fault == Some(Fault::CancelNeedsIdlePump) && lock(&relay.idle).is_none() {
            return relay.shared.ledger().light_fuse();
        }
        relay.shared.ledger().cancel();
        match relay.fault {
            Some(Fault::CancelLeavesIdlePump) => {}
            Some(Fault::DropsUnderLock) => *lock(&relay.idle) = None,
            _ => relay.wake(),
        }
    }
}
