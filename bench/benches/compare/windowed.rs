//! A subscriber as a library author would write it, with no batch path.

use std::sync::Arc;

use rs_impl::prelude::{Error, Publisher, Subscriber, Subscription};
use tokio::sync::oneshot;

/// Folds a stream, asking for `window` elements whenever the last of them has come.
pub fn in_windows<P: Publisher, G: Fn(u64, P::Item) -> u64 + Send + 'static>(
    window: u64,
    publisher: P,
    fold: G,
) -> impl Future<Output = u64> + use<P, G> {
    let (result, sum) = oneshot::channel();
    let subscription = None;
    publisher.subscribe(Windowed { subscription, window, left: window, sum: 0, fold, result });
    async { sum.await.unwrap() }
}

struct Windowed<G> {
    subscription: Option<Arc<dyn Subscription>>,
    window: u64,
    left: u64,
    sum: u64,
    fold: G,
    result: oneshot::Sender<u64>,
}

impl<T, G: Fn(u64, T) -> u64 + Send + 'static> Subscriber<T> for Windowed<G> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.subscription.insert(subscription).request(self.window);
    }

    fn on_next(&mut self, item: T) {
        self.sum = (self.fold)(self.sum, item);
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
