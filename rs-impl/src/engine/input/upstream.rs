//! A subscription that can be used before it arrives and after its stream has ended.

use std::{mem, sync::Arc};

use rs_api::{Error, Subscription};

use crate::engine::{Ending, Vertex, sync::Mutex};

/// A subscriber's link to its publisher, shared with whoever requests and cancels for it.
///
/// It keeps early calls until the subscription comes, and drops late ones (2.3, 2.4). `L` is the
/// link, with whatever else shares its lock.
pub struct Upstream<L = Link>(pub(crate) Mutex<L>);

pub enum Link {
    Awaited { demand: u64 },
    Open(Arc<dyn Subscription>),
    Ended,
    Cancelled(Option<Error>),
}

impl Default for Link {
    fn default() -> Self {
        Self::Awaited { demand: 0 }
    }
}

impl Link {
    /// Upstream's, if that is ours.
    pub(crate) fn vertex(&self) -> Option<&Vertex> {
        if let Self::Open(subscription) = self { Vertex::of(&**subscription) } else { None }
    }

    /// The subscription to cancel once the lock is released. The first cause stands.
    pub(crate) fn cancel(&mut self, cause: Option<Error>) -> Option<Arc<dyn Subscription>> {
        if matches!(self, Self::Cancelled(_)) {
            return None;
        }
        let Self::Open(subscription) = mem::replace(self, Self::Cancelled(cause)) else {
            return None;
        };
        Some(subscription)
    }

    /// Where to request `n`, once the lock is released (3.10). An early request is kept.
    pub(crate) fn route(&mut self, n: u64) -> Option<Arc<dyn Subscription>> {
        match self {
            Self::Open(subscription) => return Some(subscription.clone()),
            Self::Awaited { demand } => *demand = demand.saturating_add(n),
            Self::Ended | Self::Cancelled(_) => {}
        }
        None
    }

    /// What it was, to be dropped once the lock is released. `None` if it was cancelled first.
    pub(crate) fn end(&mut self) -> Option<Self> {
        (!matches!(self, Self::Cancelled(_))).then(|| mem::replace(self, Self::Ended))
    }
}

impl AsMut<Self> for Link {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl Upstream {
    pub fn requesting(demand: u64) -> Self {
        Self(Mutex::new(Link::Awaited { demand }))
    }

    /// Call when the stream has ended. False if it was cancelled first.
    pub fn disconnect(&self) -> bool {
        let old = self.0.lock().end();
        old.is_some()
    }
}

impl<L: AsMut<Link>> Upstream<L> {
    /// Call from `on_subscribe`.
    pub fn connect(&self, subscription: Arc<dyn Subscription>) {
        let mut guard = self.0.lock();
        let link = guard.as_mut();
        let cause = match &*link {
            &Link::Awaited { demand } => {
                *link = Link::Open(subscription.clone());
                drop(guard);
                if demand > 0 {
                    subscription.request(demand);
                }
                return;
            }
            Link::Cancelled(cause) => cause.clone(),
            Link::Open(_) | Link::Ended => None, // 2.5
        };
        drop(guard);
        Ending::Cancelled(cause).cancel(&*subscription);
    }

    pub(crate) fn close(&self, cause: Option<Error>) {
        let subscription = self.0.lock().as_mut().cancel(cause.clone());
        subscription.inspect(|subscription| Ending::Cancelled(cause).cancel(&**subscription));
    }
}

impl<L: AsMut<Link> + Send> Subscription for Upstream<L> {
    fn request(&self, n: u64) {
        let subscription = self.0.lock().as_mut().route(n);
        subscription.inspect(|subscription| subscription.request(n));
    }

    fn cancel(&self) {
        self.close(None);
    }

    fn cancel_with(&self, cause: Error) {
        self.close(Some(cause));
    }
}
