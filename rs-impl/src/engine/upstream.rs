//! A subscription that can be used before it arrives and after its stream has ended.

use std::{mem, sync::Arc};

use rs_api::{Error, Subscription};

use super::{control::Halt, sync::Mutex};

/// A subscriber's tie to its publisher, shared with whoever requests and cancels for it.
///
/// It keeps early calls until the subscription comes, and drops late ones (2.3, 2.4).
pub struct Upstream(Mutex<Link>);

enum Link {
    Awaited { demand: u64 },
    Open(Arc<dyn Subscription>),
    Ended,
    Cancelled(Option<Error>),
}

impl Upstream {
    pub fn new() -> Self {
        Self(Mutex::new(Link::Awaited { demand: 0 }))
    }

    /// Call from `on_subscribe`.
    pub fn connect(&self, subscription: Arc<dyn Subscription>) {
        let mut link = self.0.lock();
        let cause = match &*link {
            &Link::Awaited { demand } => {
                *link = Link::Open(subscription.clone());
                drop(link);
                if demand > 0 {
                    subscription.request(demand);
                }
                return;
            }
            Link::Cancelled(cause) => cause.clone(),
            Link::Open(_) | Link::Ended => None, // 2.5
        };
        drop(link);
        Halt::Cancel(cause).cancel(&*subscription);
    }

    /// Call when the stream has ended. False if it was cancelled first.
    pub fn disconnect(&self) -> bool {
        let mut link = self.0.lock();
        let live = !matches!(*link, Link::Cancelled(_));
        let old = live.then(|| mem::replace(&mut *link, Link::Ended));
        drop(link);
        drop(old);
        live
    }

    /// Awaits another stream after one has ended. A cancel stays in force.
    pub fn reset(&self) {
        let mut link = self.0.lock();
        if matches!(*link, Link::Ended) {
            *link = Link::Awaited { demand: 0 };
        }
    }

    fn close(&self, cause: Option<Error>) {
        let mut link = self.0.lock();
        if matches!(*link, Link::Cancelled(_)) {
            return;
        }
        let old = mem::replace(&mut *link, Link::Cancelled(cause.clone()));
        drop(link);
        if let Link::Open(subscription) = old {
            Halt::Cancel(cause).cancel(&*subscription);
        }
    }
}

impl Subscription for Upstream {
    fn request(&self, n: u64) {
        let subscription = match &mut *self.0.lock() {
            Link::Open(subscription) => subscription.clone(),
            Link::Awaited { demand } => return *demand = demand.saturating_add(n),
            Link::Ended | Link::Cancelled(_) => return,
        };
        subscription.request(n); // 3.10: with the lock released.
    }

    fn cancel(&self) {
        self.close(None);
    }

    fn cancel_with(&self, cause: Error) {
        self.close(Some(cause));
    }
}
