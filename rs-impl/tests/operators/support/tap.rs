use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, Weak},
};

use rs_api::BoxSubscriber;
use rs_impl::prelude::*;

/// The upstream end: it signals what the test says, and records the calls. It outlives a cancel,
/// so that a test can send what was on its way.
#[derive(Clone)]
pub struct Tap {
    pipe: Arc<Mutex<Pipe>>,
    calls: Arc<Calls>,
}

#[derive(Default)]
struct Pipe {
    /// Taken out during a signal, so that a request from inside it does not recurse.
    subscriber: Option<BoxSubscriber<u64>>,
    held: VecDeque<u64>,
    end: Option<Result<(), Error>>,
    delivered: u64,
}

#[derive(Default)]
struct Calls {
    pipe: Weak<Mutex<Pipe>>,
    requested: Mutex<u64>,
    /// The first cancel, and its cause.
    cancel: Mutex<Option<Option<Error>>>,
}

impl Default for Tap {
    fn default() -> Self {
        let pipe = Arc::default();
        Self { calls: Arc::new(Calls { pipe: Arc::downgrade(&pipe), ..Calls::default() }), pipe }
    }
}

impl Tap {
    pub fn source(&self) -> BoxSource<u64> {
        Source::from_publisher(self.clone()).boxed()
    }

    /// Delivers one by one, and holds each element until it is requested.
    pub fn send(&self, items: impl IntoIterator<Item = u64>) {
        self.pipe.lock().unwrap().held.extend(items);
        self.calls.deliver();
    }

    /// Delivers at once, whatever the demand. This is the way to flood.
    pub fn send_batch(&self, items: impl Iterator<Item = u64>) {
        let (mut subscriber, mut count) = (self.take(), 0);
        subscriber.on_next_batch(items.inspect(|_| count += 1));
        self.pipe.lock().unwrap().delivered += count;
        self.put(subscriber);
    }

    /// Forgets the elements that it holds.
    pub fn take_back(&self) {
        self.pipe.lock().unwrap().held.clear();
    }

    /// Ends the stream, behind the elements that it holds.
    pub fn end(&self, end: Result<(), Error>) {
        self.pipe.lock().unwrap().end = Some(end);
        self.calls.deliver();
    }

    /// Drops the subscriber with no signal.
    pub fn vanish(&self) {
        drop(self.take());
    }

    pub fn is_subscribed(&self) -> bool {
        self.pipe.lock().unwrap().subscriber.is_some()
    }

    /// The total of all requests.
    pub fn requested(&self) -> u64 {
        *self.calls.requested.lock().unwrap()
    }

    pub fn is_cancelled(&self) -> bool {
        self.calls.cancel.lock().unwrap().is_some()
    }

    pub fn cause(&self) -> Option<Error> {
        self.calls.cancel.lock().unwrap().clone().flatten()
    }

    pub fn cause_text(&self) -> Option<String> {
        self.cause().map(|cause| cause.to_string())
    }

    fn take(&self) -> BoxSubscriber<u64> {
        self.pipe.lock().unwrap().subscriber.take().expect("the tap has a subscriber")
    }

    fn put(&self, subscriber: BoxSubscriber<u64>) {
        self.pipe.lock().unwrap().subscriber = Some(subscriber);
        self.calls.deliver();
    }
}

impl Calls {
    fn deliver(&self) {
        let Some(shared) = self.pipe.upgrade() else { return };
        let mut pipe = shared.lock().unwrap();
        while pipe.delivered < *self.requested.lock().unwrap()
            && !pipe.held.is_empty()
            && let Some(mut subscriber) = pipe.subscriber.take()
        {
            let item = pipe.held.pop_front().unwrap();
            pipe.delivered += 1;
            drop(pipe);
            subscriber.on_next(item);
            pipe = shared.lock().unwrap();
            pipe.subscriber = Some(subscriber);
        }
        if let Some(end) = pipe.end.clone().filter(|_| pipe.held.is_empty())
            && let Some(subscriber) = pipe.subscriber.take()
        {
            drop(pipe);
            match end {
                Ok(()) => subscriber.on_complete(),
                Err(error) => subscriber.on_error(error),
            }
        }
    }
}

impl Publisher for Tap {
    type Item = u64;

    fn subscribe<S: Subscriber<u64>>(self, mut subscriber: S) {
        subscriber.on_subscribe(self.calls.clone());
        self.put(BoxSubscriber::new(subscriber));
    }
}

impl Subscription for Calls {
    fn request(&self, n: u64) {
        let mut requested = self.requested.lock().unwrap();
        *requested = requested.saturating_add(n);
        drop(requested);
        self.deliver();
    }

    fn cancel(&self) {
        self.cancel.lock().unwrap().get_or_insert(None);
    }

    fn cancel_with(&self, cause: Error) {
        self.cancel.lock().unwrap().get_or_insert(Some(cause));
    }
}
