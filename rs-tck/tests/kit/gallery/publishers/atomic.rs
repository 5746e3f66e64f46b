//! The classic drain loop on atomics: each call counts itself in, and the first one does the work.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
};

use rs_api::{BoxSubscriber, Error, Subscriber, Subscription};
use rs_tck::Element;

use super::LayerFault;
use crate::gallery::{Items, end::End, lock, race::Gap};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// `request` loads the demand, adds and stores.
    AddIsNotAtomic,
    /// `request` tries its compare-and-swap only once.
    AddIsNotRetried,
    /// The loop loads the demand, reads an element, and stores one less.
    SpendIsNotAtomic,
    /// The loop works from a copy of the demand, and stores what is left of it after each signal.
    StaleDemand,
    /// A call tests for a running loop and then enters, so that two can both get in.
    EntryIsNotAtomic,
    /// The loop leaves by storing 0, over calls that have counted themselves in.
    ExitIsNotAtomic,
    /// `cancel` trusts a running loop to see its flag, even one that is leaving.
    CancelTrustsLoop,
    /// `cancel` tests its flag and then sets it, so that two can both run the clean-up.
    CancelIsNotAtomic,
    /// A cancelled loop counts itself out, drops the subscriber, and only then shuts others out.
    OpenDuringRelease,
}

struct Stream {
    demand: AtomicU64,
    /// Calls that the loop has yet to answer. It never returns to 0 after the end.
    calls: AtomicU64,
    cancelled: AtomicBool,
    invalid: AtomicBool,
    /// Never contended: `calls` lets one thread in at a time.
    parts: Mutex<Option<(Items, BoxSubscriber<Element>)>>,
    /// Something to give back on a cancel, once.
    permit: Mutex<Option<()>>,
    gap: Gap,
    fault: Option<Fault>,
}

pub fn start(
    items: Items,
    mut subscriber: BoxSubscriber<Element>,
    layer_fault: Option<LayerFault>,
) {
    let stream = Arc::new(Stream {
        demand: AtomicU64::new(0),
        calls: AtomicU64::new(1), // This call, so that none starts the loop during `on_subscribe`.
        cancelled: AtomicBool::new(false),
        invalid: AtomicBool::new(false),
        parts: Mutex::new(None),
        permit: Mutex::new(Some(())),
        gap: Gap::default(),
        fault: match layer_fault {
            Some(LayerFault::Atomic(fault)) => Some(fault),
            _ => None,
        },
    });
    subscriber.on_subscribe(stream.clone());
    *lock(&stream.parts) = Some((items, subscriber));
    stream.drain();
}

impl Stream {
    fn enter(&self) {
        let first = if self.fault == Some(Fault::EntryIsNotAtomic) {
            let idle = self.calls.load(SeqCst) == 0;
            self.gap.widen();
            self.calls.fetch_add(1, SeqCst);
            idle
        } else {
            self.calls.fetch_add(1, SeqCst) == 0
        };
        if first {
            self.drain();
        }
    }

    fn drain(&self) {
        loop {
            let seen = self.calls.load(SeqCst);
            let (mut items, mut subscriber) = lock(&self.parts).take().expect("one loop at a time");
            if let Some(end) = self.deliver(&mut items, &mut subscriber) {
                drop(items);
                if self.fault == Some(Fault::OpenDuringRelease) && matches!(end, End::Cancelled) {
                    self.calls.store(0, SeqCst);
                    drop(subscriber);
                    return self.calls.store(1, SeqCst);
                }
                return end.tell(subscriber);
            }
            if self.fault == Some(Fault::EntryIsNotAtomic) {
                self.gap.widen();
            }
            *lock(&self.parts) = Some((items, subscriber));
            if matches!(self.fault, Some(Fault::ExitIsNotAtomic | Fault::CancelTrustsLoop)) {
                self.gap.widen();
            }
            if self.fault == Some(Fault::ExitIsNotAtomic) {
                return self.calls.store(0, SeqCst);
            }
            if self.calls.fetch_sub(seen, SeqCst) == seen {
                return;
            }
        }
    }

    /// Delivers until the demand runs out or the stream ends.
    fn deliver(&self, items: &mut Items, subscriber: &mut BoxSubscriber<Element>) -> Option<End> {
        loop {
            if self.cancelled.load(SeqCst) {
                return Some(End::Cancelled);
            }
            if self.invalid.load(SeqCst) {
                return Some(End::Failed(Error::invalid_demand()));
            }
            let left = self.demand.load(SeqCst).checked_sub(1)?;
            let element = match items.next() {
                Some(Ok(element)) => element,
                Some(Err(error)) => return Some(End::Failed(error)),
                None => return Some(End::Completed),
            };
            match self.fault {
                Some(Fault::SpendIsNotAtomic) => {
                    self.gap.widen();
                    self.demand.store(left, SeqCst);
                }
                _ => _ = self.demand.fetch_sub(1, SeqCst),
            }
            subscriber.on_next(element);
            if self.fault == Some(Fault::StaleDemand) {
                self.demand.store(left, SeqCst);
            }
        }
    }

    fn add(&self, n: u64) {
        let mut before = self.demand.load(SeqCst);
        if matches!(self.fault, Some(Fault::AddIsNotAtomic | Fault::AddIsNotRetried)) {
            self.gap.widen();
        }
        if self.fault == Some(Fault::AddIsNotAtomic) {
            return self.demand.store(before.saturating_add(n), SeqCst);
        }
        while let Err(now) =
            self.demand.compare_exchange(before, before.saturating_add(n), SeqCst, SeqCst)
        {
            if self.fault == Some(Fault::AddIsNotRetried) {
                return;
            }
            before = now;
        }
    }
}

impl Subscription for Stream {
    fn request(&self, n: u64) {
        match n {
            0 => self.invalid.store(true, SeqCst),
            _ => self.add(n),
        }
        if matches!(self.fault, Some(Fault::AddIsNotAtomic | Fault::AddIsNotRetried)) {
            // The update is lost only if the other thread makes its own before this one is spent.
            self.gap.widen();
        }
        self.enter();
    }

    fn cancel(&self) {
        let first = if self.fault == Some(Fault::CancelIsNotAtomic) {
            let first = !self.cancelled.load(SeqCst);
            self.gap.widen();
            first
        } else {
            !self.cancelled.swap(true, SeqCst)
        };
        if !first {
            return;
        }
        lock(&self.permit).take().expect("the clean-up runs once");
        self.cancelled.store(true, SeqCst);
        if self.fault != Some(Fault::CancelTrustsLoop) || self.calls.load(SeqCst) == 0 {
            self.enter();
        }
    }
}
