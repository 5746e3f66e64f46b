use std::{collections::VecDeque, fmt, panic::Location, sync::Arc, thread, time::Duration};

use rs_api::{Error, Publisher, Subscriber, Subscription};

use super::{Caller, ProbeCore, ProbeState, default_timeout};
use crate::{
    oracle::{Action, Event, Place, Signal},
    rule::Party,
};

/// Drives a publisher through a scenario, and checks it against the rules on the way.
///
/// An expectation that is not met panics, with the caller's line and the signals so far. Each waits
/// up to 2 seconds of Tokio's clock, paused or not. Dropping the probe cancels the stream, and
/// panics if signals are left unread.
///
/// ```
/// use rs_tck::TestSubscriber;
/// # mod count { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../rs-api/samples/count.rs")); }
/// # use {count::Count, std::time::Duration};
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let mut probe = TestSubscriber::of(Count(3));
/// probe.request(2).expect_each([0, 1]).await;
/// probe.expect_nothing(Duration::from_secs(1)).await;
/// probe.request(2).expect_next(2).await;
/// probe.expect_complete().await;
/// # }
/// ```
pub struct TestSubscriber<T> {
    core: Arc<ProbeCore<Inbox<T>>>,
    time_out: Duration,
}

struct Inbox<T> {
    signals: VecDeque<Received<T>>,
    subscription: Option<Arc<dyn Subscription>>,
    /// What was asked for before the subscription came. `None` once it has.
    early: Option<VecDeque<PendingCall>>,
    panics: bool,
}

enum Received<T> {
    Next(T),
    Complete,
    Error(Error),
}

struct PendingCall(Action, Option<Error>);

impl<T: Send + 'static> TestSubscriber<T> {
    /// A probe, and the subscriber that reports to it.
    #[track_caller]
    pub fn new() -> (Self, impl Subscriber<T>) {
        let (signals, early) = (VecDeque::new(), Some(VecDeque::new()));
        let inbox = Inbox { signals, subscription: None, early, panics: false };
        let core = Arc::new(ProbeCore::new(Party::Publisher, inbox));
        (Self { core: core.clone(), time_out: default_timeout() }, Reporter { core, ended: false })
    }

    /// A probe that is subscribed to `publisher`.
    #[track_caller]
    pub fn of(publisher: impl Publisher<Item = T>) -> Self {
        let (probe, subscriber) = Self::new();
        publisher.subscribe(subscriber);
        probe
    }

    /// Sets how long each expectation waits from now on.
    pub fn within(&mut self, time_out: Duration) -> &mut Self {
        self.time_out = time_out;
        self
    }

    /// Requests `n` elements, or 0 to misbehave. This and the other calls wait in a queue until the
    /// subscription has come.
    pub fn request(&mut self, n: u64) -> &mut Self {
        self.call(PendingCall(Action::Request(n), None))
    }

    /// Cancels. Signals that come afterwards may be left unread.
    pub fn cancel(&mut self) -> &mut Self {
        self.call(PendingCall(Action::Cancel, None))
    }

    /// Cancels with a cause.
    pub fn cancel_with(
        &mut self,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> &mut Self {
        self.call(PendingCall(Action::CancelWith, Some(Error::new(cause))))
    }

    /// Drops the handle to the subscription, which is not a cancel. Later calls do nothing.
    pub fn drop_subscription(&mut self) -> &mut Self {
        self.call(PendingCall(Action::DropHandle, None))
    }

    /// Misbehaves: the next `on_next` panics.
    pub fn panic_on_next(&mut self) -> &mut Self {
        self.core.state().own.panics = true;
        self
    }

    fn call(&mut self, call: PendingCall) -> &mut Self {
        self.core.call(call);
        self
    }

    /// Expects an element, and returns it.
    #[track_caller]
    pub fn receive(&mut self) -> impl Future<Output = T> {
        self.element(Location::caller())
    }

    /// Expects this element.
    #[track_caller]
    pub fn expect_next(&mut self, expected: T) -> impl Future<Output = ()>
    where
        T: PartialEq + fmt::Debug,
    {
        self.expect_each([expected])
    }

    /// Expects these elements, in order.
    #[track_caller]
    pub fn expect_each(&mut self, expected: impl IntoIterator<Item = T>) -> impl Future<Output = ()>
    where
        T: PartialEq + fmt::Debug,
    {
        let caller = Location::caller();
        async move {
            for expected in expected {
                let item = self.element(caller).await;
                if item != expected {
                    self.core.fail(caller, format!("expected {expected:?}, and got {item:?}"));
                }
            }
        }
    }

    /// Expects `on_complete`.
    #[track_caller]
    pub fn expect_complete(&mut self) -> impl Future<Output = ()> {
        self.signal(Location::caller(), "on_complete", |signal| match signal {
            Received::Complete => Ok(()),
            other => Err(other),
        })
    }

    /// Expects `on_error`, and returns the error.
    #[track_caller]
    pub fn expect_error(&mut self) -> impl Future<Output = Error> {
        self.signal(Location::caller(), "on_error", |signal| match signal {
            Received::Error(error) => Ok(error),
            other => Err(other),
        })
    }

    /// Expects no element and no end for all of `duration`.
    #[track_caller]
    pub fn expect_nothing(&mut self, duration: Duration) -> impl Future<Output = ()> {
        let caller = Location::caller();
        async move {
            if let Some(signal) = self.core.find(caller, duration, ProbeState::next_signal).await {
                self.core.fail(caller, format!("expected nothing, and got {signal}"));
            }
        }
    }

    /// Expects the publisher to let go of the subscriber, as it must after a cancel (rule 3.13).
    #[track_caller]
    pub fn expect_release(&mut self) -> impl Future<Output = ()> {
        let released = |state: &mut ProbeState<_>| state.oracle.end.map(drop);
        self.core.expect(Location::caller(), self.time_out, "a release", released)
    }

    fn element(&self, caller: Caller) -> impl Future<Output = T> {
        self.signal(caller, "an element", |signal| match signal {
            Received::Next(item) => Ok(item),
            other => Err(other),
        })
    }

    async fn signal<R>(
        &self,
        caller: Caller,
        what: &str,
        accept: fn(Received<T>) -> Result<R, Received<T>>,
    ) -> R {
        let signal = self.core.expect(caller, self.time_out, what, ProbeState::next_signal).await;
        accept(signal).unwrap_or_else(|other| {
            self.core.fail(caller, format!("expected {what}, and got {other}"))
        })
    }
}

impl<T> ProbeState<Inbox<T>> {
    fn next_signal(&mut self) -> Option<Received<T>> {
        self.own.signals.pop_front()
    }
}

impl<T> ProbeCore<Inbox<T>> {
    fn call(&self, call: PendingCall) {
        let mut state = self.state();
        match &mut state.own.early {
            Some(early) => early.push_back(call),
            None => {
                drop(state);
                self.make(call, Place::Outside);
            }
        }
    }

    /// The queue stays open until it is empty, so that no later call overtakes it.
    fn next_early_call(&self) -> Option<PendingCall> {
        let early = &mut self.state().own.early;
        early.take_if(|calls| calls.is_empty());
        early.as_mut()?.pop_front()
    }

    fn make(&self, PendingCall(action, cause): PendingCall, place: Place) {
        let Some(subscription) = self.state().own.subscription.clone() else { return };
        self.record(Event::Act(action, place), |_| ());
        match (action, cause) {
            (Action::Request(n), _) => subscription.request(n),
            (Action::DropHandle, _) => self.state().own.subscription = None,
            (_, Some(cause)) => subscription.cancel_with(cause),
            _ => subscription.cancel(),
        }
    }
}

impl<T> Drop for TestSubscriber<T> {
    fn drop(&mut self) {
        let Self { core, .. } = self;
        let (oracle, unread) = {
            let mut state = core.state();
            (state.oracle, state.next_signal())
        };
        if oracle.end.is_none() {
            core.call(PendingCall(Action::Cancel, None));
        }
        core.call(PendingCall(Action::DropHandle, None));
        core.report_breach(core.created);
        if let Some(signal) = unread.filter(|_| !oracle.cancelled && !thread::panicking()) {
            core.fail(core.created, format!("the probe was dropped with {signal} unread"));
        }
    }
}

struct Reporter<T> {
    core: Arc<ProbeCore<Inbox<T>>>,
    ended: bool,
}

impl<T> Reporter<T> {
    fn end(mut self, event: Event, signal: Received<T>) {
        self.ended = true;
        self.core.record(event, |inbox| inbox.signals.push_back(signal));
    }
}

impl<T: Send + 'static> Subscriber<T> for Reporter<T> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        let _earlier =
            self.core.record(Event::Subscribed, |inbox| inbox.subscription.replace(subscription));
        while let Some(call) = self.core.next_early_call() {
            self.core.make(call, Place::Inside(Signal::Subscribe));
        }
    }

    fn on_next(&mut self, item: T) {
        if std::mem::take(&mut self.core.state().own.panics) {
            self.core.record(Event::Next, |_| ());
            self.core.record(Event::Act(Action::Panic, Place::Inside(Signal::Next)), |_| ());
            panic!("the probe was told to panic");
        }
        self.core.record(Event::Next, |inbox| inbox.signals.push_back(Received::Next(item)));
    }

    fn on_error(self, error: Error) {
        self.end(Event::Failed(error.clone()), Received::Error(error));
    }

    fn on_complete(self) {
        self.end(Event::Completed, Received::Complete);
    }
}

impl<T> Drop for Reporter<T> {
    fn drop(&mut self) {
        if !self.ended {
            self.core.record(Event::Dropped, |_| ());
        }
    }
}

impl<T> fmt::Display for Received<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Next(_) => f.write_str("an element"),
            Self::Complete => f.write_str("on_complete"),
            Self::Error(error) => write!(f, "on_error({:?})", error.to_string()),
        }
    }
}

impl<T> fmt::Debug for TestSubscriber<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestSubscriber").finish_non_exhaustive()
    }
}
