use std::sync::{Arc, Mutex};

use rs_api::BoxSubscriber;
use rs_impl::prelude::*;

/// The upstream end: it signals what the test says, even against the rules, and records the calls.
#[derive(Clone, Default)]
pub struct Tap {
    subscriber: Arc<Mutex<Option<BoxSubscriber<u64>>>>,
    calls: Arc<Calls>,
}

#[derive(Default)]
struct Calls {
    requested: Mutex<u64>,
    /// The first cancel, and its cause.
    cancel: Mutex<Option<Option<Error>>>,
}

impl Tap {
    pub fn source(&self) -> BoxSource<u64> {
        Source::from_publisher(self.clone()).boxed()
    }

    /// Delivers one by one.
    pub fn send(&self, items: impl IntoIterator<Item = u64>) {
        self.signal(|subscriber| items.into_iter().for_each(|item| subscriber.on_next(item)));
    }

    pub fn send_batch(&self, items: impl Iterator<Item = u64>) {
        self.signal(|subscriber| subscriber.on_next_batch(items));
    }

    pub fn end(&self, end: Result<(), Error>) {
        match end {
            Ok(()) => self.take().on_complete(),
            Err(error) => self.take().on_error(error),
        }
    }

    /// Drops the subscriber with no signal.
    pub fn vanish(&self) {
        drop(self.take());
    }

    pub fn is_subscribed(&self) -> bool {
        self.subscriber.lock().unwrap().is_some()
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
        self.subscriber.lock().unwrap().take().expect("the tap has a subscriber")
    }

    fn signal(&self, signal: impl FnOnce(&mut BoxSubscriber<u64>)) {
        let mut subscriber = self.take();
        signal(&mut subscriber);
        *self.subscriber.lock().unwrap() = Some(subscriber);
    }
}

impl Publisher for Tap {
    type Item = u64;

    fn subscribe<S: Subscriber<u64>>(self, mut subscriber: S) {
        subscriber.on_subscribe(self.calls.clone());
        *self.subscriber.lock().unwrap() = Some(BoxSubscriber::new(subscriber));
    }
}

impl Subscription for Calls {
    fn request(&self, n: u64) {
        let mut requested = self.requested.lock().unwrap();
        *requested = requested.saturating_add(n);
    }

    fn cancel(&self) {
        self.cancel.lock().unwrap().get_or_insert(None);
    }

    fn cancel_with(&self, cause: Error) {
        self.cancel.lock().unwrap().get_or_insert(Some(cause));
    }
}
