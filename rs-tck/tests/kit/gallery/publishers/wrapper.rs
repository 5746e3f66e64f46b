//! A layer that meters a correct publisher, and gets its locking or its forwarding wrong.

use std::{
    sync::{Arc, Mutex, TryLockError},
    thread::{self, ThreadId},
};

use rs_api::{BoxSubscriber, Error, Subscriber, Subscription};
use rs_tck::Element;

use super::emitter::Shared;
use crate::gallery::lock;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// `on_subscribe` runs under a lock that `request` takes.
    OnSubscribeLocksRequest,
    /// `on_next` runs under a lock that `request` takes.
    OnNextLocksRequest,
    /// `on_next` runs under a lock that `cancel` takes.
    OnNextLocksCancel,
    /// `on_subscribe` runs under a lock that `cancel` takes.
    OnSubscribeLocksCancel,
    /// `request` inside `on_next` finds the state borrowed, and panics.
    InnerRequestPanics,
    /// `request` gives up if another thread is delivering.
    RequestTriesLock,
    /// `cancel` gives up if another thread is delivering.
    CancelTriesLock,
    /// `request` spawns on the caller's runtime, and panics on a thread that has none.
    RequestNeedsRuntime,
    /// `cancel` calls `blocking_lock`, which panics inside a task.
    CancelBlocksInTask,
    /// `cancel_with` records the cause and forgets to cancel.
    CancelWithOnlyRecords,
    /// It takes any context for its own library's.
    UnwrapsContext,
}

struct Meter {
    /// How many calls have passed, in either direction.
    calls: Mutex<u64>,
    /// The thread that is inside `on_next`.
    delivering: Mutex<Option<ThreadId>>,
    cancels: tokio::sync::Mutex<u64>,
    /// Only to limit a stream whose cancel was lost.
    stream: Arc<Shared>,
    fault: Fault,
}

impl Meter {
    fn count(&self) {
        *lock(&self.calls) += 1;
    }

    fn delivering_here(&self) -> bool {
        *lock(&self.delivering) == Some(thread::current().id())
    }

    fn busy_elsewhere(&self) -> bool {
        !self.delivering_here() && matches!(self.calls.try_lock(), Err(TryLockError::WouldBlock))
    }
}

pub fn wrap(
    inner: BoxSubscriber<Element>,
    stream: Arc<Shared>,
    fault: Fault,
) -> BoxSubscriber<Element> {
    if let Some(context) = inner.context().filter(|_| fault == Fault::UnwrapsContext) {
        context.downcast_ref::<Meter>().expect("only a meter has a context").count();
    }
    let (calls, delivering, cancels) = Default::default();
    let meter = Arc::new(Meter { calls, delivering, cancels, stream, fault });
    BoxSubscriber::new(Metered { inner, meter })
}

struct Metered<T> {
    inner: T,
    meter: Arc<Meter>,
}

impl Subscriber<Element> for Metered<BoxSubscriber<Element>> {
    fn on_subscribe(&mut self, inner: Arc<dyn Subscription>) {
        let meter = &self.meter;
        let locks =
            matches!(meter.fault, Fault::OnSubscribeLocksRequest | Fault::OnSubscribeLocksCancel);
        let _held = locks.then(|| lock(&meter.calls));
        self.inner.on_subscribe(Arc::new(Metered { inner, meter: meter.clone() }));
    }

    fn on_next(&mut self, item: Element) {
        let meter = &self.meter;
        let locks = matches!(
            meter.fault,
            Fault::OnNextLocksRequest
                | Fault::OnNextLocksCancel
                | Fault::RequestTriesLock
                | Fault::CancelTriesLock
        );
        let _held = locks.then(|| lock(&meter.calls));
        *lock(&meter.delivering) = Some(thread::current().id());
        self.inner.on_next(item);
        *lock(&meter.delivering) = None;
    }

    fn on_error(self, error: Error) {
        self.inner.on_error(error);
    }

    fn on_complete(self) {
        self.inner.on_complete();
    }
}

impl Subscription for Metered<Arc<dyn Subscription>> {
    fn request(&self, n: u64) {
        let meter = &self.meter;
        match meter.fault {
            Fault::OnSubscribeLocksRequest | Fault::OnNextLocksRequest => meter.count(),
            Fault::InnerRequestPanics if meter.delivering_here() => panic!("already borrowed"),
            Fault::RequestTriesLock if meter.busy_elsewhere() => return,
            Fault::RequestNeedsRuntime => {
                let meter = meter.clone();
                tokio::spawn(async move { meter.count() });
            }
            _ => {}
        }
        self.inner.request(n);
    }

    fn cancel(&self) {
        let meter = &self.meter;
        match meter.fault {
            Fault::OnSubscribeLocksCancel | Fault::OnNextLocksCancel => meter.count(),
            Fault::CancelTriesLock if meter.busy_elsewhere() => {
                return meter.stream.demand().limit_runaway();
            }
            Fault::CancelBlocksInTask => {
                meter.stream.demand().limit_runaway();
                *meter.cancels.blocking_lock() += 1;
            }
            _ => {}
        }
        self.inner.cancel();
    }

    fn cancel_with(&self, _cause: Error) {
        match self.meter.fault {
            Fault::CancelWithOnlyRecords => self.meter.stream.demand().limit_runaway(),
            _ => self.cancel(),
        }
    }
}
