//! The kit's hold on a subscription, which the script and the subscriber share.

use std::{
    hash::{BuildHasher, RandomState},
    hint, iter,
    sync::{
        Arc, Mutex, Weak,
        atomic::{AtomicBool, Ordering::*},
    },
    thread,
    time::{Duration, Instant},
};

use rs_api::{Error, Subscription};
use tokio::{runtime::Handle, task::JoinHandle};

use crate::{
    harness::{Activity, Link, lock},
    oracle::{Action, Event, Place},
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
}

impl Tap {
    pub fn new(link: Link, runtime: Handle) -> Arc<Self> {
        Arc::new(Self { link, runtime, hold: Mutex::default() })
    }

    pub fn hold(&self, handle: Arc<dyn Subscription>) {
        let hold = Hold { spare: Some(Arc::downgrade(&handle)), handle: Some(handle) };
        let _earlier = std::mem::replace(&mut *lock(&self.hold), hold);
        self.link.scene.nudge();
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

    /// Acts on another thread, and returns within some nanoseconds of the start of its call.
    pub fn act_elsewhere(
        self: &Arc<Self>,
        action: Action,
        place: Place,
        times: u64,
    ) -> JoinHandle<()> {
        let (here, there) = (Jitter::new(), Jitter::new());
        let calling = Arc::new(AtomicBool::new(false));
        let (tap, cue) = (self.clone(), calling.clone());
        let thread = self.runtime.spawn_blocking(move || {
            tap.act_after(action, place, times, || {
                cue.store(true, Release);
                there.pass();
            });
        });
        self.block_until(Duration::MAX, || calling.load(Acquire) || thread.is_finished());
        here.pass();
        thread
    }

    /// Spins at first, since a race is lost in the time that a wake-up takes.
    pub fn block_until(&self, limit: Duration, done: impl Fn() -> bool) {
        let start = Instant::now();
        while !(0..200).any(|_| done()) {
            match start.elapsed() {
                waited if waited > limit || self.link.scene.is_over() => return,
                waited if waited > Duration::from_micros(200) => thread::sleep(waited.min(NAP)),
                _ => thread::yield_now(),
            }
        }
    }

    /// Cancels if the stream is still on and any handle is left, and lets go of the subscription.
    pub fn abort(&self) {
        let Hold { handle, spare } = std::mem::take(&mut *lock(&self.hold));
        let Some(handle) = handle.or_else(|| spare?.upgrade()) else { return };
        let action =
            if self.link.oracle().end.is_none() { Action::Cancel } else { Action::DropHandle };
        let event = Event::Act(action, Place::Outside);
        _ = self.link.guard(Activity::Act(action, Place::Outside), [event], move || {
            call(&*handle, action);
        });
    }
}

const NAP: Duration = Duration::from_millis(1);

fn call(handle: &dyn Subscription, action: Action) {
    match action {
        Action::Request(n) => handle.request(n),
        Action::Cancel => handle.cancel(),
        Action::CancelWith => handle.cancel_with(Error::new(CancelCause)),
        Action::DropHandle | Action::Panic => {}
    }
}

/// A random delay, counted in work so that it grows with the subject's steps in a debug build.
#[derive(Clone, Copy)]
struct Jitter(u64);

impl Jitter {
    fn new() -> Self {
        let random = RandomState::new().hash_one(());
        Self((random >> 8) % (8 << (random % 8)))
    }

    fn pass(self) {
        (0..self.0).for_each(|step| _ = hint::black_box(step));
    }
}

impl std::fmt::Display for CancelCause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the kit's subscriber gave up")
    }
}

impl std::error::Error for CancelCause {}
