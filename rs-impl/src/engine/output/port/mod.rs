//! What an outlet shares with its emitter.

mod failure;
mod peer;

use std::{
    any::Any,
    mem,
    sync::{Arc, Weak},
    task::Waker,
};

use rs_api::{Error, Subscription};

use crate::engine::{
    AnyMailbox, Control, Ending, InletHandle, Peer, Reach, Scheduled,
    sync::{AtomicBool, AtomicU64, Mutex, Ordering::Relaxed},
};

/// The subscription of an emitter.
pub struct Port {
    control: Control,
    mailbox: Weak<dyn AnyMailbox>,
    /// Only the junction reads and writes this.
    sent: AtomicU64,
    is_buffered: AtomicBool,
    state: Mutex<PortState>,
}

#[derive(Default)]
struct PortState {
    junction: Option<Waker>,
    owner: Option<Weak<dyn Scheduled>>,
    /// The stop that has reached it.
    stop: Option<Reach>,
    /// Whether a stop that reaches it stops the junction, whatever the other outputs want.
    leads: bool,
    is_in_loop: bool,
    /// Whether it is closed, and the junction has been told.
    is_released: bool,
    is_claimed: bool,
    delivered: u64,
    /// Whether the junction waits for `delivered`.
    is_watched: bool,
    followers: Option<Arc<Followers>>,
    closed: Option<Arc<Mutex<Closed>>>,
    /// Whether it counts in `closed`.
    is_reported: bool,
    /// Whether a handler downstream decides what a cancel's cause means for the junction.
    is_handled: bool,
    /// Whether it has had such a cause.
    has_failed: bool,
    is_undecided: bool,
}

/// What has become of a junction's ports, so that a step need not look at each.
#[derive(Default)]
pub struct Closed {
    pub count: usize,
    /// The first cause that one was cancelled with.
    pub cause: Option<Error>,
    /// How many have failed, and wait to hear from their handler.
    pub undecided: usize,
}

/// Ports that end when the last holder of this does.
struct Followers(Vec<Weak<Port>>);

impl Port {
    pub(crate) fn new(inlet: &InletHandle) -> Arc<Self> {
        let (mailbox, (sent, is_buffered, state)) = (Arc::downgrade(inlet), Default::default());
        Arc::new_cyclic(|me: &Weak<Self>| Self {
            control: Control::new(me.clone()),
            mailbox,
            sent,
            is_buffered,
            state,
        })
    }

    /// Ends `followers` once all the `leaders` are closed, unless there are none.
    pub fn follow(followers: &[Arc<Self>], leaders: &[Arc<Self>]) {
        let followers = Arc::new(Followers(followers.iter().map(Arc::downgrade).collect()));
        for leader in leaders {
            leader.state.lock().followers = Some(followers.clone());
        }
        drop(followers);
        leaders.iter().filter(|it| it.is_closed()).for_each(|it| it.release(Ok(())));
    }

    /// Makes the emitter prefetch, which gives a loop or a diamond room to move.
    pub fn mark_as_buffered(&self) {
        self.is_buffered.store(true, Relaxed);
    }

    pub fn is_buffered(&self) -> bool {
        self.is_buffered.load(Relaxed)
    }

    pub fn is_closed(&self) -> bool {
        self.control.is_halted()
    }

    /// Why its subscriber has cancelled, if it has and said why.
    pub fn cause(&self) -> Option<Error> {
        if let Ending::Cancelled(cause) = self.control.reason()? { cause } else { None }
    }

    /// Whether something has subscribed to the emitter.
    pub fn is_claimed(&self) -> bool {
        self.state.lock().is_claimed
    }

    /// Whether the subscriber has been given all that was sent. Until then, the junction is woken
    /// at each delivery. A buffered port is not waited for: its reader may be waiting for the end of
    /// another.
    pub fn is_settled(&self) -> bool {
        let mut state = self.state.lock();
        state.is_watched = true;
        let is_delivered = state.delivered == self.sent.load(Relaxed) && !state.has_failed;
        is_delivered || self.is_closed() || self.is_buffered()
    }

    pub fn end(&self, end: Result<(), Error>) {
        self.junction().inspect(|it| self.vertex().mark_as_stopped(it.vertex().stopped()));
        self.control.halt(Ending::Cancelled(None));
        self.mailbox.upgrade().inspect(|mailbox| mailbox.end(end.clone()));
        self.release(end);
    }

    pub(crate) fn listen(&self, junction: Waker) {
        self.state.lock().junction = Some(junction);
    }

    pub(crate) fn report_to(&self, closed: Arc<Mutex<Closed>>) {
        self.state.lock().closed = Some(closed);
    }

    /// For an outlet that the junction of `other` opens as it runs.
    pub(crate) fn report_like(&self, other: &Self) {
        let closed = other.state.lock().closed.clone();
        self.state.lock().closed = closed;
    }

    pub(crate) fn claim(&self, has_a_handler: bool) {
        let mut state = self.state.lock();
        (state.is_claimed, state.is_handled) = (true, has_a_handler && state.closed.is_some());
    }

    pub(crate) fn take_requested(&self) -> u64 {
        self.control.take_requested()
    }

    pub(crate) fn sent(&self, count: usize) {
        self.sent.store(self.sent.load(Relaxed) + count as u64, Relaxed);
    }

    pub(crate) fn total_sent(&self) -> u64 {
        self.sent.load(Relaxed)
    }

    pub(crate) fn delivered(&self, count: usize) {
        let mut state = self.state.lock();
        state.delivered += count as u64;
        let junction = state.is_watched.then(|| state.junction.clone()).flatten();
        drop(state);
        junction.into_iter().for_each(Waker::wake);
    }

    /// Tells the junction and the followers that it is closed, and lets go of them.
    fn release(&self, end: Result<(), Error>) {
        let mut state = self.state.lock();
        let followers = if state.is_undecided { None } else { state.followers.take() };
        let (junction, is_new) =
            (state.junction.take(), !mem::replace(&mut state.is_reported, true));
        if let Some(closed) = state.closed.as_ref().filter(|_| is_new) {
            let Closed { count, cause, .. } = &mut *closed.lock();
            (*count, *cause) = (*count + 1, cause.take().or_else(|| self.cause()));
        }
        drop(state);
        if let Some(Followers(followers)) = followers.and_then(Arc::into_inner) {
            followers.iter().filter_map(Weak::upgrade).for_each(|port| port.end(end.clone()));
        }
        junction.into_iter().for_each(Waker::wake);
        if is_new {
            // The search for a stall leaves a junction alone until this is set.
            self.state.lock().is_released = true;
            self.junction().inspect(|junction| junction.wake());
        }
    }
}

impl Subscription for Port {
    fn request(&self, n: u64) {
        self.control.request(n);
        let junction = self.state.lock().junction.clone();
        junction.into_iter().for_each(Waker::wake);
    }

    fn cancel(&self) {
        self.control.halt(Ending::Cancelled(None));
        self.release(Ok(()));
    }

    /// With a handler, the emitter closes the port once its signal has returned, so that a
    /// handler which answers at once is heard before the junction can complete.
    fn cancel_with(&self, cause: Error) {
        if !self.defer_failure() {
            self.fail(cause);
        }
    }

    fn context(&self) -> Option<&dyn Any> {
        Some(self.vertex())
    }
}
