//! How drivers and arbiters find each other: through their subscriptions' context (R6).

use std::{
    mem,
    sync::{Arc, Weak},
};

use rs_api::{Error, Subscription};

use crate::engine::{
    Idle, Port, Reach, Stop, Waits,
    sync::{AtomicU8, Mutex, Ordering::*},
    topology::stall,
};

/// A driver, an arbiter or a port, as its neighbours see it.
pub trait Peer: Send + Sync {
    fn vertex(&self) -> &Vertex;

    /// Takes a graceful stop, and
    /// passes it on to what it reads.
    fn drain(self: Arc<Self>, reach: Reach, stop: &mut Stop);

    /// `None` while it runs.
    fn idle(&self) -> Option<Idle>;

    /// `None` if something from outside may move it, such as a future or a foreign publisher.
    fn waits(&self) -> Option<Waits>;

    /// Its name, if users know it by one.
    fn name(&self) -> Option<String> {
        None
    }

    fn fail(&self, _: Error) {}
}

/// What a graceful stop has done to a stream that then completed.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Stopped {
    No,
    /// It has ended a source that had no end of its own in sight.
    Live,
    /// It has left a part of finite data unread.
    Partway,
}

/// A peer's place among the others.
pub struct Vertex {
    peer: Weak<dyn Peer>,
    flags: AtomicU8,
    neighbours: Mutex<Neighbours>,
}

#[derive(Default)]
struct Neighbours {
    reader: Option<Weak<dyn Peer>>,
    /// The peers to examine again when this one pauses. There are seldom more than two.
    watchers: Box<[Weak<dyn Peer>]>,
}

const STOPPED: u8 = 1;
const STOPPED_PARTWAY: u8 = 2;
const OPAQUE: u8 = 4;
const LIMITED: u8 = 8;
const WATCHED: u8 = 16;
const SUSPECT: u8 = 32;
const PARKED: u8 = 64;
const ENDED: u8 = 128;

impl Vertex {
    pub fn new(peer: Weak<dyn Peer>) -> Self {
        Self { peer, flags: AtomicU8::default(), neighbours: Mutex::default() }
    }

    /// One that belongs to no peer.
    pub fn detached() -> Self {
        Self::new(Weak::<Port>::new())
    }

    /// `None` for a subscription from elsewhere.
    pub fn of(subscription: &dyn Subscription) -> Option<&Self> {
        subscription.context()?.downcast_ref()
    }

    pub fn handle(&self) -> Weak<dyn Peer> {
        self.peer.clone()
    }

    pub fn peer(&self) -> Option<Arc<dyn Peer>> {
        self.peer.upgrade()
    }

    /// The peer that it emits to, unless that is no peer.
    pub fn reader(&self) -> Option<Arc<dyn Peer>> {
        self.neighbours.lock().reader.as_ref()?.upgrade()
    }

    pub fn set_reader(&self, reader: &Weak<dyn Peer>) {
        self.neighbours.lock().reader.get_or_insert_with(|| reader.clone());
    }

    pub fn stopped(&self) -> Stopped {
        match self.flags.load(Acquire) {
            flags if flags & STOPPED_PARTWAY != 0 => Stopped::Partway,
            flags if flags & STOPPED != 0 => Stopped::Live,
            _ => Stopped::No,
        }
    }

    #[inline]
    pub fn mark_as_stopped(&self, stopped: Stopped) {
        match stopped {
            Stopped::No => {}
            Stopped::Live => _ = self.set(STOPPED),
            Stopped::Partway => _ = self.set(STOPPED_PARTWAY),
        }
    }

    /// Says that foreign code stands between it and its reader, and may hold elements.
    pub fn mark_as_opaque(&self) {
        self.set(OPAQUE);
    }

    pub fn is_opaque(&self) -> bool {
        self.has(OPAQUE)
    }

    /// Says that only a limited number of its elements will be taken.
    pub fn mark_as_limited(&self) {
        self.set(LIMITED);
    }

    pub fn is_limited(&self) -> bool {
        self.has(LIMITED)
    }

    /// Has `watcher` examined again at this peer's next pause.
    pub(super) fn watch(&self, watcher: &Self) {
        let Neighbours { watchers, .. } = &mut *self.neighbours.lock();
        if !watchers.iter().any(|other| other.ptr_eq(&watcher.peer)) {
            *watchers = mem::take(watchers).into_iter().chain([watcher.handle()]).collect();
        }
        self.set(WATCHED);
    }

    /// Says that a watch is sure to fire, so that the peer's own pauses need no examination.
    pub(super) fn park(&self) {
        self.set(PARKED);
    }

    pub(super) fn unpark(&self) {
        self.flags.fetch_and(!PARKED, AcqRel);
    }

    pub fn mark_as_suspect(&self) {
        self.set(SUSPECT);
    }

    #[inline]
    pub fn is_due_for_examination(&self) -> bool {
        self.flags.load(Acquire) & (SUSPECT | PARKED) == SUSPECT
    }

    /// Call after the peer has paused, with no lock held.
    #[inline]
    pub fn paused(&self) {
        if self.has(WATCHED) {
            self.tell_watchers();
        }
    }

    #[cold]
    fn tell_watchers(&self) {
        self.flags.fetch_and(!WATCHED, AcqRel);
        let watchers = mem::take(&mut self.neighbours.lock().watchers);
        watchers.iter().filter_map(Weak::upgrade).for_each(stall::examine);
    }

    /// Call once the peer has ended. Nothing waits for it then.
    pub fn ended(&self) {
        if self.set(ENDED) & WATCHED != 0 {
            self.tell_watchers();
        }
    }

    pub fn has_ended(&self) -> bool {
        self.has(ENDED)
    }

    fn set(&self, flag: u8) -> u8 {
        self.flags.fetch_or(flag, AcqRel)
    }

    #[inline]
    fn has(&self, flag: u8) -> bool {
        self.flags.load(Acquire) & flag != 0
    }
}
