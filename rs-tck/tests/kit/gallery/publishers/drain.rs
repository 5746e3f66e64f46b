//! Drives an emitter with no worker of its own: the call that finds the emitter idle sets it going.

use std::{
    hint::black_box,
    sync::{Arc, Mutex},
};

use rs_api::Subscription;

use super::{
    LayerFault,
    emitter::{Emitter, Progress, Shared},
};
use crate::gallery::{end::End, executor::Executor, lock, race::Gap};

/// Stands in for the end of the stack, where the process would abort.
const DEEPEST: u32 = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// The emitter is parked without a last look at the demand.
    ParksBlindly,
    /// The last look at the shared state misses a cancel.
    ParksDespiteCancel,
    /// A request made during a delivery is served by recursion.
    Recurses,
    /// `cancel` drops an idle emitter, and sets no flag for a busy one.
    CancelNeedsIdleEmitter,
    /// `cancel` sets a flag, but an idle emitter only reads it at the next request.
    CancelLeavesIdleEmitter,
    /// `request(0)` is recorded, but an idle emitter only reads it at the next request.
    ZeroLeavesIdleEmitter,
    /// `cancel` drops the subscriber under a lock, so a `Drop` that cancels deadlocks.
    DropsUnderLock,
    /// Requests made inside `on_subscribe` are counted, but nothing starts the emitter for them.
    NoFirstRun,
    /// A job that has used up its budget does not schedule the next.
    BudgetEndsRun,
}

struct DrainLoop {
    shared: Arc<Shared>,
    idle: Mutex<Option<Box<Emitter>>>,
    executor: Executor,
    gap: Gap,
    fault: Option<Fault>,
}

pub fn start(emitter: Box<Emitter>, executor: Executor) {
    let fault = match emitter.input.design.layer_fault {
        Some(LayerFault::DrainLoop(fault)) => Some(fault),
        _ => None,
    };
    let shared = emitter.input.shared.clone();
    let drain = Arc::new(DrainLoop {
        shared,
        idle: Mutex::new(None),
        executor,
        gap: Gap::default(),
        fault,
    });
    let Some(emitter) = emitter.call_on_subscribe(Arc::new(Handle(drain.clone()))) else { return };
    if fault == Some(Fault::NoFirstRun) && drain.shared.demand().stop().is_none() {
        *lock(&drain.idle) = Some(emitter);
    } else {
        drain.schedule(emitter);
    }
}

impl DrainLoop {
    fn wake(self: &Arc<Self>) {
        let idle = lock(&self.idle).take();
        if let Some(emitter) = idle {
            self.schedule(emitter);
        }
    }

    fn schedule(self: &Arc<Self>, emitter: Box<Emitter>) {
        let drain = self.clone();
        self.executor.run(move || drain.run(emitter, 0));
    }

    fn run(self: &Arc<Self>, mut emitter: Box<Emitter>, depth: u32) {
        for _ in 0..self.executor.budget() {
            let before = self.requests_if_recursive();
            match emitter.emit() {
                Progress::Delivered if self.requests_if_recursive() != before => {
                    assert!(depth < DEEPEST, "stack overflow");
                    self.run(emitter, depth + 1);
                    black_box(&depth); // Keeps the optimiser from making a loop of it.
                    return;
                }
                Progress::Delivered => {}
                Progress::Wait => match self.park(emitter) {
                    Some(wanted) => emitter = wanted,
                    None => return,
                },
                Progress::End(end) => return finish(emitter, end),
            }
        }
        if self.fault == Some(Fault::BudgetEndsRun) && self.shared.demand().stop().is_none() {
            *lock(&self.idle) = Some(emitter);
        } else {
            self.schedule(emitter);
        }
    }

    fn requests_if_recursive(&self) -> Option<u64> {
        (self.fault == Some(Fault::Recurses)).then(|| self.shared.demand().requests())
    }

    /// Parks the emitter, or gives it back if there is work after all.
    fn park(&self, emitter: Box<Emitter>) -> Option<Box<Emitter>> {
        if matches!(self.fault, Some(Fault::ParksBlindly | Fault::ParksDespiteCancel)) {
            self.gap.widen();
        }
        // 3.8: under this lock, a request has either been counted or will find the emitter idle.
        let mut idle = lock(&self.idle);
        let demand = self.shared.demand();
        let wanted = match self.fault {
            Some(Fault::ParksBlindly) => demand.stop().is_some(),
            Some(Fault::ParksDespiteCancel) => demand.ready() && !demand.cancelled(),
            _ => demand.ready(),
        };
        if wanted {
            return Some(emitter);
        }
        *idle = Some(emitter);
        None
    }
}

/// Apart from `run`, so that the unboxed emitter does not swell each frame of a recursion.
fn finish(emitter: Box<Emitter>, end: End) {
    emitter.finish(end);
}

struct Handle(Arc<DrainLoop>);

impl Subscription for Handle {
    fn request(&self, n: u64) {
        self.0.shared.demand().request(n);
        if n > 0 || self.0.fault != Some(Fault::ZeroLeavesIdleEmitter) {
            self.0.wake();
        }
    }

    fn cancel(&self) {
        let drain = &self.0;
        if drain.fault == Some(Fault::CancelNeedsIdleEmitter) && lock(&drain.idle).is_none() {
            return drain.shared.demand().limit_runaway();
        }
        drain.shared.demand().cancel();
        match drain.fault {
            Some(Fault::CancelLeavesIdleEmitter) => {}
            Some(Fault::DropsUnderLock) => *lock(&drain.idle) = None,
            _ => drain.wake(),
        }
    }
}
