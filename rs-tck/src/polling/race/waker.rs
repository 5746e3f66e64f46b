//! The wakers of a race.

use std::{
    sync::Arc,
    task::{self, Waker},
};

use cooked_waker::{IntoWaker, Wake, WakeRef};

use super::turns::{Side, Turns};
use crate::harness::hook_point;

/// Its clones are equal to it, so a subject may keep the one that it has.
pub fn plain(turns: &Arc<Turns>, side: Side) -> Waker {
    Arc::new(Plain(turns.clone(), side)).into()
}

/// Each clone, wake and drop of it is a hook point. No two clones are equal.
pub fn hooked(turns: &Arc<Turns>, side: Side) -> Waker {
    Box::new(Hooking(turns.clone(), side)).into_waker()
}

struct Plain(Arc<Turns>, Side);

impl task::Wake for Plain {
    fn wake(self: Arc<Self>) {
        self.0.wake(self.1);
    }
}

struct Hooking(Arc<Turns>, Side);

impl Clone for Hooking {
    fn clone(&self) -> Self {
        hook_point();
        Self(self.0.clone(), self.1)
    }
}

impl WakeRef for Hooking {
    fn wake_by_ref(&self) {
        self.0.wake(self.1);
        hook_point();
    }
}

impl Wake for Hooking {}

impl Drop for Hooking {
    fn drop(&mut self) {
        hook_point();
    }
}
