//! A publisher with a fault that ordinary tests miss, to show what the kit says of one.

use std::sync::Arc;

use rs_impl::prelude::*;
use rs_tck::PublisherTck;

/// Forwards everything, and rounds a request for 0 up. Rule 3.9 wants that to fail the stream.
struct Lenient<P>(P);

impl<P: Publisher> Publisher for Lenient<P> {
    type Item = P::Item;

    fn subscribe<S: Subscriber<P::Item>>(self, subscriber: S) {
        self.0.subscribe(Lenient(subscriber));
    }
}

impl<T, S: Subscriber<T>> Subscriber<T> for Lenient<S> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.0.on_subscribe(Arc::new(Lenient(subscription)));
    }

    fn on_next(&mut self, item: T) {
        self.0.on_next(item);
    }

    fn on_error(self, error: Error) {
        self.0.on_error(error);
    }

    fn on_complete(self) {
        self.0.on_complete();
    }
}

impl Subscription for Lenient<Arc<dyn Subscription>> {
    fn request(&self, n: u64) {
        self.0.request(n.max(1));
    }

    fn cancel(&self) {
        self.0.cancel();
    }
}

pub fn is_caught() -> bool {
    let report = PublisherTck::new(|n| Lenient(Source::from_iter(0..n))).run();
    println!("\nAnd a faulty one, which takes `request(0)` for `request(1)`:\n");
    let findings = report.findings().to_string();
    println!("{}", findings.split("\n\n").next().unwrap_or_default());
    !report.broken_rules().is_empty()
}
