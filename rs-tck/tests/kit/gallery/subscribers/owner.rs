//! The state of a subscriber, and the handle through which its user reaches that state.

use std::{
    mem,
    sync::{Arc, Mutex, MutexGuard},
};

use rs_api::Subscription;
use rs_tck::{Hook, Outcome, Owner, async_trait};

use super::{Strategy, fault::Fault};
use crate::gallery::lock;

#[derive(Default)]
pub struct State {
    /// Gone after a cancel or the end, so that nothing more is asked of it (2.4).
    pub subscription: Option<Arc<dyn Subscription>>,
    pub subscribed: bool,
    pub requested: bool,
    /// What the owner asked for before there was a subscription.
    pub wanted: u64,
    pub left: bool,
    pub received: u64,
    pub outcome: Option<Outcome>,
}

pub struct Shared {
    pub strategy: Strategy,
    pub fault: Option<Fault>,
    state: Mutex<State>,
    /// A second lock, which only faults hold across a call.
    pub output: Mutex<()>,
}

impl Shared {
    pub fn new(strategy: Strategy, fault: Option<Fault>) -> Arc<Self> {
        Arc::new(Self { strategy, fault, state: Mutex::default(), output: Mutex::default() })
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn request(&self, n: u64) {
        let mut state = self.state();
        let Some(subscription) = state.subscription.clone() else { return };
        let hides =
            mem::replace(&mut state.requested, true) && self.has(Fault::RequestHidesSubscription);
        let hidden = state.subscription.take_if(|_| hides);
        drop(state); // 3.10: signals may arrive inside the call.
        subscription.request(n);
        if hidden.is_some() {
            self.state().subscription = hidden;
        }
    }

    pub fn cancel(&self) {
        let subscription = self.state().subscription.take();
        if let Some(subscription) = subscription {
            subscription.cancel();
        }
    }
}

/// The owner. Dropping it detaches the subscriber.
pub struct Handle(pub Arc<Shared>);

#[async_trait]
impl Owner for Handle {
    async fn ask_for_more(&self) -> Hook {
        let shared = &self.0;
        match shared.strategy {
            Strategy::WhenAsked => {}
            Strategy::Take(_) => return Hook::Absent,
            // These want more all the time, and see to it themselves.
            Strategy::Prefetch(_) | Strategy::Everything | Strategy::Late => return Hook::Done,
        }
        let mut state = shared.state();
        if !state.subscribed {
            state.wanted += 1;
            return Hook::Done;
        }
        if state.requested && shared.has(Fault::AsksOnlyOnce) {
            return Hook::Done;
        }
        drop(state);
        let locks =
            shared.has(Fault::AsksUnderElementLock) || shared.has(Fault::AsksUnderResultLock);
        let _held = locks.then(|| lock(&shared.output));
        shared.request(1);
        Hook::Done
    }

    async fn lose_interest(&self) -> Hook {
        let shared = &self.0;
        if shared.strategy == Strategy::Everything {
            return Hook::Absent;
        }
        let mut state = shared.state();
        state.left = state.subscribed || !shared.has(Fault::EarlyLeaveForgotten);
        let cancels = match shared.fault {
            Some(Fault::LeavesAtNextElement) => return Hook::Done,
            Some(Fault::LeavesWithoutCancel) => false,
            Some(Fault::LeavesWithoutCancelAfterData) => state.received == 0,
            _ => true,
        };
        let subscription = state.subscription.take();
        drop(state);
        if let Some(subscription) = subscription.filter(|_| cancels) {
            subscription.cancel();
        }
        Hook::Done
    }

    async fn outcome(&self) -> Option<Outcome> {
        Some(self.0.state().outcome.unwrap_or(Outcome::Pending))
    }
}
