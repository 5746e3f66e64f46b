//! Where upstream's signals wait for a stage. Whole batches change hands, by swapping buffers.

use std::{
    mem,
    sync::{Arc, Weak},
    task::Waker,
};

use rs_api::{Error, Subscription};

use crate::engine::{
    Link, Loop, Peer, Reach, Seal, Stop, Stopped, Upstream, Vertex,
    sync::{Mutex, MutexGuard},
};

/// The subscription and the elements share a lock, so that one visit serves both.
pub type Mailbox<T> = Upstream<MailboxState<T>>;

pub struct MailboxState<T> {
    pub link: Link,
    /// Bounded by `allowed`, and so by the inlet's prefetch.
    pub items: Vec<T>,
    /// The empty buffer of a feeder that has ended, for the next one.
    pub spare: Vec<T>,
    pub end: Option<Result<(), Error>>,
    /// Requested and not yet delivered.
    pub allowed: usize,
    /// Takes nothing more: the end has come, or upstream has been cancelled.
    pub closed: bool,
    /// The stage will look again, so it need not be woken.
    pub unread: bool,
    pub waker: Option<Waker>,
    /// Whether elements waited in the inlet when it last looked here.
    pub is_holding: bool,
    pub stopped: Stopped,
    /// The loop that the inlet closes.
    pub feedback: Option<Arc<Loop>>,
    pub seal: Option<Box<Seal>>,
    /// The stage's driver.
    reader: Option<Weak<dyn Peer>>,
    /// The graceful stop that each upstream is to get.
    stop: Option<Reach>,
}

impl<T> Mailbox<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(MailboxState {
            link: Link::default(),
            items: Vec::new(),
            spare: Vec::new(),
            end: None,
            allowed: 0,
            closed: false,
            unread: false,
            waker: None,
            is_holding: false,
            stopped: Stopped::No,
            feedback: None,
            seal: None,
            reader: None,
            stop: None,
        }))
    }

    /// Cancels upstream, and ends the stream with this result, behind the elements that wait.
    pub(crate) fn shut(&self, end: Result<(), Error>) {
        self.close(end.clone().err());
        let waker = self.0.lock().finish(end);
        waker.into_iter().for_each(Waker::wake);
    }

    /// Upstream's own end. After a cancel, how the stream ends is up to whoever cancelled.
    pub(super) fn end_with(&self, end: Result<(), Error>, spare: Vec<T>) {
        let mut state = self.0.lock();
        if let Some(seal) = state.seal.take() {
            drop(state);
            return seal.end(end);
        }
        let stopped = state.link.vertex().map_or(Stopped::No, Vertex::stopped);
        let Some(_subscription) = state.link.end() else { return };
        let _reader = state.tell_reader(stopped);
        state.spare = spare;
        let waker = state.finish(end);
        drop(state);
        waker.into_iter().for_each(Waker::wake);
    }

    /// Once upstream and the reader are both known, tells upstream of the reader, and of a stop.
    pub(super) fn introduce(&self, state: MutexGuard<'_, MailboxState<T>>) {
        state
            .link
            .vertex()
            .zip(state.reader.as_ref())
            .inspect(|(it, reader)| it.set_reader(reader));
        if let Some(reach) = state.stop {
            let mut stop = Stop::late();
            self.pass_on(state, reach, &mut stop);
            stop.run();
        }
    }

    fn pass_on(&self, mut state: MutexGuard<'_, MailboxState<T>>, reach: Reach, stop: &mut Stop) {
        if matches!(&state.link, Link::Open(upstream) if !stop.reach(&**upstream, reach)) {
            let _reader = state.tell_reader(Stopped::Live);
            drop(state);
            self.shut(Ok(()));
        }
    }
}

/// What an inlet waits for.
pub enum Awaiting {
    Nothing,
    Elements(Arc<dyn Peer>),
    /// Elements of a foreign publisher.
    Outside,
    /// Its own stage, which may not have been woken yet.
    Stage,
}

/// A mailbox, without the type of its elements.
pub trait AnyMailbox: Subscription {
    fn end(&self, end: Result<(), Error>);
    /// Names the stage's driver, and the graceful stop that has reached it, if one has.
    fn set_reader(&self, reader: Weak<dyn Peer>, stop: Option<Reach>);
    /// Passes a graceful stop upstream. A foreign publisher is cancelled instead.
    fn drain(&self, reach: Reach, stop: &mut Stop);
    fn awaiting(&self) -> Awaiting;
    /// For the stage's driver, before a step: what is here needs no further wake-up.
    fn acknowledge(&self);
    /// Whether no element waits.
    fn is_empty(&self) -> bool;
    /// Whether it is empty, and has ended.
    fn is_drained(&self) -> bool;
    /// Requests one element, if it is empty and none is requested.
    fn probe(&self);
    /// Says that the inlet closes a loop. Call it before the stage starts.
    fn mark_as_feedback(&self, of: Arc<Loop>);
    fn is_feedback(&self) -> bool;
    /// Completes a feedback inlet, and watches for what still comes round.
    fn seal(&self);
}

/// An inlet, as seen from outside its stage.
pub type InletHandle = Arc<dyn AnyMailbox>;

impl<T: Send> AnyMailbox for Mailbox<T> {
    fn end(&self, end: Result<(), Error>) {
        self.end_with(end, Vec::new());
    }

    fn set_reader(&self, reader: Weak<dyn Peer>, stop: Option<Reach>) {
        let mut state = self.0.lock();
        (state.reader, state.stop) = (Some(reader), state.stop.max(stop));
        self.introduce(state);
    }

    fn drain(&self, reach: Reach, stop: &mut Stop) {
        let mut state = self.0.lock();
        state.stop = state.stop.max(Some(reach));
        self.pass_on(state, reach, stop);
    }

    fn awaiting(&self) -> Awaiting {
        let state = self.0.lock();
        match state.link.vertex().and_then(Vertex::peer) {
            _ if state.unread => Awaiting::Stage,
            _ if state.closed || state.allowed == 0 => Awaiting::Nothing,
            Some(upstream) => Awaiting::Elements(upstream),
            None => Awaiting::Outside,
        }
    }

    fn acknowledge(&self) {
        let mut state = self.0.lock();
        let waker = mem::take(&mut state.unread).then(|| state.waker.clone()).flatten();
        drop(state);
        // A stage with many inlets looks only at those whose own waker has been called.
        waker.into_iter().for_each(Waker::wake);
    }

    fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    fn is_drained(&self) -> bool {
        let state = self.0.lock();
        state.closed && state.is_empty()
    }

    fn probe(&self) {
        let mut state = self.0.lock();
        let probes = !state.closed && state.allowed == 0 && state.is_empty();
        state.allowed += usize::from(probes);
        drop(state);
        if probes {
            self.request(1);
        }
    }

    fn mark_as_feedback(&self, of: Arc<Loop>) {
        self.0.lock().feedback = Some(of);
    }

    fn is_feedback(&self) -> bool {
        self.0.lock().feedback.is_some()
    }

    fn seal(&self) {
        let mut state = self.0.lock();
        let (Link::Open(upstream), Some(of)) = (&state.link, &state.feedback) else { return };
        // Another thread may have sealed a loop within this one, which has let an element go.
        if state.is_empty() {
            (state.seal, state.link) = (Some(Box::new(of.seal(upstream.clone()))), Link::Ended);
            let waker = state.finish(Ok(()));
            drop(state);
            waker.into_iter().for_each(Waker::wake);
        }
    }
}

impl<T> AsMut<Link> for MailboxState<T> {
    fn as_mut(&mut self) -> &mut Link {
        &mut self.link
    }
}

impl<T> MailboxState<T> {
    fn is_empty(&self) -> bool {
        !self.is_holding && self.items.is_empty()
    }

    /// Returns the reader, to be dropped once the lock is released.
    fn tell_reader(&mut self, stopped: Stopped) -> Option<Arc<dyn Peer>> {
        self.stopped = stopped;
        let reader = self.reader.as_ref().filter(|_| stopped != Stopped::No)?.upgrade();
        reader.inspect(|reader| reader.vertex().mark_as_stopped(stopped))
    }

    /// Ends the stream, and says whom to wake. The first end stands.
    fn finish(&mut self, end: Result<(), Error>) -> Option<Waker> {
        if mem::replace(&mut self.closed, true) {
            return None;
        }
        self.end = Some(end);
        self.mark_unread().cloned()
    }

    /// The waker to call once the lock is released, unless the stage is on its way already.
    pub(super) fn mark_unread(&mut self) -> Option<&Waker> {
        self.waker.as_ref().filter(|_| !mem::replace(&mut self.unread, true))
    }
}
