use rs_api::{Error, Subscriber, Subscription};
use std::sync::{Arc, mpsc};

/// Adds up a stream, one element at a time.
pub struct Sum {
    total: u64,
    subscription: Option<Arc<dyn Subscription>>,
    result: mpsc::Sender<Result<u64, Error>>,
}

impl Sum {
    /// The subscriber, and a function that waits for its result. Dropping that detaches.
    pub fn new() -> (Self, impl FnOnce() -> Result<u64, Error>) {
        let (result, receiver) = mpsc::channel();
        // R1: a subscriber that is dropped without a terminal signal has failed.
        let wait = move || receiver.recv().unwrap_or_else(|_| Err(Error::abandoned()));
        (Self { total: 0, subscription: None, result }, wait)
    }
}

impl Subscriber<u64> for Sum {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        if self.subscription.is_some() {
            return subscription.cancel(); // 2.5
        }
        self.subscription.insert(subscription).request(1); // 2.1
    }

    fn on_next(&mut self, item: u64) {
        self.total = self.total.saturating_add(item); // 2.13: no panic on overflow.
        if let Some(subscription) = &self.subscription {
            subscription.request(1);
        }
    }

    fn on_error(self, error: Error) {
        _ = self.result.send(Err(error)); // 2.13: nor if nobody waits.
    }

    fn on_complete(self) {
        _ = self.result.send(Ok(self.total));
    }
}
