use std::{
    collections::VecDeque,
    fmt, iter,
    panic::Location,
    sync::Arc,
    thread::{self, ThreadId},
    time::Duration,
};

use rs_api::{BoxSubscriber, Error, Publisher, Subscriber, Subscription};

use super::{Caller, ProbeCore, ProbeState, default_timeout};
use crate::{
    Rule,
    oracle::{Action, Breach, Event, Place, Signal},
    rule::Party,
};

/// Drives a subscriber through a scenario, and checks it against the rules on the way.
///
/// It signals only when told to, on the caller's thread. An expectation that is not met panics,
/// with the caller's line and the signals so far. Each waits up to 2 seconds of Tokio's clock,
/// paused or not. Dropping the probe drops the subscriber.
///
/// ```
/// use rs_tck::TestPublisher;
/// # mod sum { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../rs-api/samples/sum.rs")); }
/// # use sum::Sum;
/// # #[tokio::main(flavor = "current_thread")] async fn main() {
/// let (subscriber, total) = Sum::new();
/// let mut probe = TestPublisher::of(subscriber);
/// assert!(probe.expect_request().await > 0);
/// probe.send(1).await;
/// probe.send(5).await;
/// probe.complete().await;
/// assert_eq!(total().unwrap(), 6);
/// # }
/// ```
pub struct TestPublisher<T> {
    core: Arc<ProbeCore<Outbox<T>>>,
    time_out: Duration,
}

struct Outbox<T> {
    /// Present once `on_subscribe` has returned, while nobody is signalling it.
    subscriber: Option<BoxSubscriber<T>>,
    /// The requests and cancels that no expectation has read.
    unread: VecDeque<Action>,
    cause: Option<Error>,
    /// The terminal signal that is under way, and its thread.
    ending: Option<(Signal, ThreadId)>,
}

impl<T: Send + 'static> TestPublisher<T> {
    /// A probe, and the publisher that it speaks for.
    #[track_caller]
    pub fn new() -> (Self, impl Publisher<Item = T> + Send + 'static) {
        let outbox =
            Outbox { subscriber: None, unread: VecDeque::new(), cause: None, ending: None };
        let core = Arc::new(ProbeCore::new(Party::Subscriber, outbox));
        (Self { core: core.clone(), time_out: default_timeout() }, Endpoint(core))
    }

    /// A probe that `subscriber` is subscribed to.
    #[track_caller]
    pub fn of(subscriber: impl Subscriber<T>) -> Self {
        let (probe, publisher) = Self::new();
        publisher.subscribe(subscriber);
        probe
    }

    /// Sets how long each expectation waits from now on.
    pub fn within(&mut self, time_out: Duration) -> &mut Self {
        self.time_out = time_out;
        self
    }

    /// How many elements have been requested and not sent.
    pub fn demand(&self) -> u64 {
        self.core.state().oracle.demand()
    }

    /// Expects a request that has not been read or answered, and returns its amount.
    #[track_caller]
    pub fn expect_request(&mut self) -> impl Future<Output = u64> {
        let caller = Location::caller();
        async move {
            match self.core.expect(caller, self.time_out, "a request", ProbeState::next_call).await
            {
                Action::Request(n) => n,
                other => self.core.fail(caller, format!("expected a request, and got {other}")),
            }
        }
    }

    /// Expects a cancel, after any number of requests, and returns its cause if it has one.
    #[track_caller]
    pub fn expect_cancel(&mut self) -> impl Future<Output = Option<Error>> {
        self.core.expect(Location::caller(), self.time_out, "a cancel", |state| {
            state.oracle.cancelled.then(|| {
                state.own.unread.clear();
                state.own.cause.clone()
            })
        })
    }

    /// Expects no cancel, and no request that has not been read or answered, for all of `duration`.
    #[track_caller]
    pub fn expect_nothing(&mut self, duration: Duration) -> impl Future<Output = ()> {
        let caller = Location::caller();
        async move {
            if let Some(call) = self.core.find(caller, duration, ProbeState::next_call).await {
                self.core.fail(caller, format!("expected nothing, and got {call}"));
            }
        }
    }

    /// Waits for demand, and sends `item`. After a cancel it is one that was on its way (rule 2.8).
    #[track_caller]
    pub fn send(&mut self, item: T) -> impl Future<Output = ()> {
        self.send_one(Location::caller(), 1, item)
    }

    /// Misbehaves: sends `item` whether or not it was requested.
    #[track_caller]
    pub fn send_unrequested(&mut self, item: T) -> impl Future<Output = ()> {
        self.send_one(Location::caller(), 0, item)
    }

    /// Waits for demand for all of `items`, and sends them as one batch.
    #[track_caller]
    pub fn send_batch(&mut self, items: impl IntoIterator<Item = T>) -> impl Future<Output = ()> {
        let (caller, items) = (Location::caller(), Vec::from_iter(items));
        self.signal(caller, items.len() as u64, Event::Batch, move |core, subscriber| {
            let mut exhausted = false;
            let items = items.into_iter().inspect(|_| core.record(Event::Next, |_| ()));
            subscriber.on_next_batch(items.chain(iter::from_fn(|| {
                exhausted = true;
                None
            })));
            if !exhausted && !core.state().oracle.cancelled {
                core.fail(
                    caller,
                    Breach::new(Rule::Batches, "a batch was left unread, with no cancel"),
                );
            }
        })
    }

    /// Misbehaves: calls `on_subscribe` again. Returns a probe that sees the calls on the second
    /// subscription, which should be a cancel (rule 2.5).
    #[track_caller]
    pub fn subscribe_again(&mut self) -> impl Future<Output = Self> {
        let (caller, (second, _)) = (Location::caller(), Self::new());
        async move {
            let handle = Arc::new(Endpoint(second.core.clone()));
            self.signal(caller, 0, Event::Subscribed, |_, it| it.on_subscribe(handle)).await;
            second
        }
    }

    /// Ends the stream with `on_complete`.
    #[track_caller]
    pub fn complete(&mut self) -> impl Future<Output = ()> {
        self.end(Location::caller(), Event::Completed, Signal::Complete, Subscriber::on_complete)
    }

    /// Ends the stream with `on_error`.
    #[track_caller]
    pub fn fail(
        &mut self,
        error: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> impl Future<Output = ()> {
        let error = Error::new(error);
        let event = Event::Failed(error.clone());
        self.end(Location::caller(), event, Signal::Error, |subscriber| subscriber.on_error(error))
    }

    /// Misbehaves, unless it was cancelled: drops the subscriber with no signal (rule R1).
    #[track_caller]
    pub fn vanish(&mut self) -> impl Future<Output = ()> {
        self.end(Location::caller(), Event::Dropped, Signal::Drop, drop)
    }

    fn send_one(&self, caller: Caller, demand: u64, item: T) -> impl Future<Output = ()> {
        self.signal(caller, demand, Event::Next, |_, subscriber| subscriber.on_next(item))
    }

    async fn signal(
        &self,
        caller: Caller,
        demand: u64,
        event: Event,
        call: impl FnOnce(&ProbeCore<Outbox<T>>, &mut BoxSubscriber<T>),
    ) {
        let mut subscriber = self.subscriber(caller, demand).await;
        self.core.record(event, |outbox| outbox.unread.retain(|call| call.cancels()));
        call(&self.core, &mut subscriber);
        self.core.state().own.subscriber = Some(subscriber);
        self.core.report_breach(caller);
    }

    async fn end(
        &self,
        caller: Caller,
        event: Event,
        signal: Signal,
        call: impl FnOnce(BoxSubscriber<T>),
    ) {
        let subscriber = self.subscriber(caller, 0).await;
        self.core.record(event, |outbox| outbox.ending = Some((signal, thread::current().id())));
        call(subscriber);
        self.core.state().own.ending = None;
        self.core.report_breach(caller);
    }

    async fn subscriber(&self, caller: Caller, demand: u64) -> BoxSubscriber<T> {
        if self.core.state().oracle.end.is_some() {
            self.core.fail(caller, "the probe has already ended its stream");
        }
        let what =
            if demand == 0 { "a subscriber".to_owned() } else { format!("demand for {demand}") };
        let ready = |state: &mut ProbeState<Outbox<T>>| {
            let wanted = state.oracle.demand() >= demand;
            state.own.subscriber.take_if(|_| wanted)
        };
        self.core.expect(caller, self.time_out, &what, ready).await
    }
}

impl<T> ProbeState<Outbox<T>> {
    fn next_call(&mut self) -> Option<Action> {
        self.own.unread.pop_front()
    }
}

impl<T> Drop for TestPublisher<T> {
    fn drop(&mut self) {
        let subscriber = self.core.state().own.subscriber.take();
        drop(subscriber);
        self.core.report_breach(self.core.created);
    }
}

/// What the subscriber sees of the probe: first the publisher, then the subscription.
struct Endpoint<T>(Arc<ProbeCore<Outbox<T>>>);

impl<T: Send + 'static> Publisher for Endpoint<T> {
    type Item = T;

    fn subscribe<S: Subscriber<T>>(self, mut subscriber: S) {
        let core = self.0.clone();
        core.record(Event::Subscribed, |_| ());
        subscriber.on_subscribe(Arc::new(self));
        core.state().own.subscriber = Some(BoxSubscriber::new(subscriber));
        core.changed.notify_one();
    }
}

impl<T> Endpoint<T> {
    fn record(&self, action: Action, cause: Option<Error>) {
        let ending = self.0.state().own.ending.filter(|(_, on)| *on == thread::current().id());
        let place = ending.map_or(Place::Outside, |(signal, _)| Place::Inside(signal));
        self.0.record(Event::Act(action, place), |outbox| {
            outbox.unread.push_back(action);
            outbox.cause = outbox.cause.take().or(cause);
        });
    }
}

impl<T: Send> Subscription for Endpoint<T> {
    fn request(&self, n: u64) {
        self.record(Action::Request(n), None);
    }

    fn cancel(&self) {
        self.record(Action::Cancel, None);
    }

    fn cancel_with(&self, cause: Error) {
        self.record(Action::CancelWith, Some(cause));
    }
}

impl<T> fmt::Debug for TestPublisher<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestPublisher").finish_non_exhaustive()
    }
}
