//! A subscriber as a library author would write it, with no batch path.

use std::sync::{Arc, mpsc};

use rs_impl::prelude::{Error, Publisher, Subscriber, Subscription};

use crate::mix;

/// Folds a stream, asking for `window` elements whenever the last of them has come.
pub fn in_windows(window: u64, publisher: impl Publisher<Item = u64>) -> u64 {
    let (result, sum) = mpsc::channel();
    publisher.subscribe(Windowed { subscription: None, window, left: window, sum: 0, result });
    sum.recv().unwrap()
}

struct Windowed {
    subscription: Option<Arc<dyn Subscription>>,
    window: u64,
    left: u64,
    sum: u64,
    result: mpsc::Sender<u64>,
}

impl Subscriber<u64> for Windowed {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.subscription.insert(subscription).request(self.window);
    }

    fn on_next(&mut self, x: u64) {
        self.sum = mix(self.sum, x);
        self.left -= 1;
        if self.left == 0 {
            self.left = self.window;
            self.subscription.as_ref().unwrap().request(self.window);
        }
    }

    fn on_error(self, error: Error) {
        panic!("{error}");
    }

    fn on_complete(self) {
        self.result.send(self.sum).unwrap();
    }
}
