//! The kit's hold on a subscription, which the script and the subscriber share.

use std::{
    iter,
    sync::{Arc, Mutex, Weak},
};

use rs_api::{Error, Subscription};
use tokio::runtime::Handle;

use crate::{
    harness::{Activity, Cue, Errand, Link, lock},
    oracle::{Action, Event, Place, Signal},
};

/// What the kit's subscriber gives to `cancel_with`.
#[derive(Debug)]
pub struct CancelCause;

pub struct Tap {
    pub link: Link,
    runtime: Handle,
    hold: Mutex<Hold>,
}

#[derive(Default)]
struct Hold {
    handle: Option<Arc<dyn Subscription>>,
    /// For cleaning up after a script that has dropped the handle.
    spare: Option<Weak<dyn Subscription>>,
    leaving: bool,
}

impl Tap {
    pub fn new(link: Link, runtime: Handle) -> Arc<Self> {
        Arc::new(Self { link, runtime, hold: Mutex::default() })
    }

    pub fn hold(&self, handle: Arc<dyn Subscription>) {
        let mut hold = lock(&self.hold);
        hold.spare = Some(Arc::downgrade(&handle));
        let (_earlier, leaving) = (hold.handle.replace(handle), hold.leaving);
        drop(hold);
        self.link.scene.nudge();
        if leaving {
            self.act(Action::Cancel, Place::Inside(Signal::Subscribe));
        }
    }

    pub fn has_held(&self) -> bool {
        lock(&self.hold).spare.is_some()
    }

    pub fn act(&self, action: Action, place: Place) {
        self.act_after(action, place, 1, || ());
    }

    /// Records all the calls first, so that the record's lock does not keep two threads apart.
    pub fn act_after(&self, action: Action, place: Place, times: u64, cue: impl FnOnce()) {
        let handle = match action {
            Action::Panic => None,
            Action::DropHandle => lock(&self.hold).handle.take(),
            _ => lock(&self.hold).handle.clone(),
        };
        let Some(handle) = handle else { return cue() };
        let events = iter::repeat_n(Event::Act(action, place), times as usize);
        let returned = self.link.guard(Activity::Act(action, place), events, move || {
            cue();
            (0..times).for_each(|_| call(&*handle, action));
        });
        if returned.is_ok() && action.cancels() {
            self.link.record(Event::CancelReturned);
        }
    }

    /// Acts on another thread, and returns just as its call begins.
    pub fn act_elsewhere(self: &Arc<Self>, action: Action, place: Place, times: u64) -> Errand {
        let tap = self.clone();
        let call = move |cue: Cue| tap.act_after(action, place, times, || cue.give());
        self.link.scene.elsewhere(&self.runtime, call)
    }

    /// Cancels now, or else as soon as there is a subscription.
    pub fn leave(&self) {
        lock(&self.hold).leaving = true;
        self.act(Action::Cancel, Place::Outside);
    }

    /// Cancels if the stream is still on and any handle is left, and lets go of the subscription.
    pub fn abort(&self) {
        let Hold { handle, spare, .. } = std::mem::take(&mut *lock(&self.hold));
        let Some(handle) = handle.or_else(|| spare?.upgrade()) else { return };
        let action =
            if self.link.oracle().end.is_none() { Action::Cancel } else { Action::DropHandle };
        let event = Event::Act(action, Place::Outside);
        _ = self.link.guard(Activity::Act(action, Place::Outside), [event], move || {
            call(&*handle, action);
        });
    }
}

fn call(handle: &dyn Subscription, action: Action) {
    match action {
        Action::Request(n) => handle.request(n),
        Action::Cancel => handle.cancel(),
        Action::CancelWith => handle.cancel_with(Error::new(CancelCause)),
        Action::DropHandle | Action::Panic => {}
    }
}

impl std::fmt::Display for CancelCause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the kit's subscriber gave up")
    }
}

impl std::error::Error for CancelCause {}
