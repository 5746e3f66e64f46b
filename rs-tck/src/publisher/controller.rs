//! Makes and records the kit's calls on a subscription. The script and the spy share it.

use std::{
    iter,
    sync::{Arc, Mutex, Weak},
};

use rs_api::{Error, Subscription};
use tokio::runtime::Handle;

use crate::{
    harness::{Activity, RacingCall, StartSignal, StreamLog, lock},
    oracle::{Action, Event, Place, Signal},
};

/// What the kit's subscriber gives to `cancel_with`.
#[derive(Debug)]
pub struct CancelCause;

pub struct Controller {
    pub log: StreamLog,
    runtime: Handle,
    hold: Mutex<Handles>,
}

#[derive(Default)]
struct Handles {
    handle: Option<Arc<dyn Subscription>>,
    /// For cleaning up after a script that has dropped the handle.
    spare: Option<Weak<dyn Subscription>>,
    leaving: bool,
}

impl Controller {
    pub fn new(log: StreamLog, runtime: Handle) -> Arc<Self> {
        Arc::new(Self { log, runtime, hold: Mutex::default() })
    }

    pub fn hold(&self, handle: Arc<dyn Subscription>) {
        let mut hold = lock(&self.hold);
        hold.spare = Some(Arc::downgrade(&handle));
        let (_earlier, leaving) = (hold.handle.replace(handle), hold.leaving);
        drop(hold);
        self.log.recorder.notify();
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
    pub fn act_after(&self, action: Action, place: Place, times: u64, start_signal: impl FnOnce()) {
        let handle = match action {
            Action::Panic => None,
            Action::DropHandle => lock(&self.hold).handle.take(),
            _ => lock(&self.hold).handle.clone(),
        };
        let Some(handle) = handle else { return start_signal() };
        let events = iter::repeat_n(Event::Act(action, place), times as usize);
        let returned = self.log.guard(Activity::Act(action, place), events, move || {
            start_signal();
            (0..times).for_each(|_| call(&*handle, action));
        });
        if returned.is_ok() && action.cancels() {
            self.log.record(Event::CancelReturned);
        }
    }

    /// Acts on another thread, and returns just as its call begins.
    pub fn act_on_other_thread(
        self: &Arc<Self>,
        action: Action,
        place: Place,
        times: u64,
    ) -> RacingCall {
        let controller = self.clone();
        let call = move |start_signal: StartSignal| {
            controller.act_after(action, place, times, || start_signal.give())
        };
        self.log.recorder.spawn_racing(&self.runtime, call)
    }

    /// Cancels now, or else as soon as there is a subscription.
    pub fn leave(&self) {
        lock(&self.hold).leaving = true;
        self.act(Action::Cancel, Place::Outside);
    }

    /// Cancels if the stream is still on and any handle is left, and lets go of the subscription.
    pub fn abort(&self) {
        let Handles { handle, spare, .. } = std::mem::take(&mut *lock(&self.hold));
        let Some(handle) = handle.or_else(|| spare?.upgrade()) else { return };
        // Apart, so that a drop that hangs is not taken for the cancel.
        if self.log.oracle().end.is_none() {
            self.guard(Action::Cancel, || handle.cancel());
        }
        self.guard(Action::DropHandle, || drop(handle));
    }

    fn guard(&self, action: Action, call: impl FnOnce()) {
        let event = Event::Act(action, Place::Outside);
        _ = self.log.guard(Activity::Act(action, Place::Outside), [event], call);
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
