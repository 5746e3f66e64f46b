use std::{any::Any, marker::PhantomData, sync::Arc};

use rs_api::{Error, Subscriber, Subscription};

/// Changes the elements on their way to a subscriber. With this at the edge, the kit's checks are
/// compiled once, and not for every subject.
pub struct Mapped<S, F, U> {
    subscriber: S,
    f: F,
    _output: PhantomData<fn(U)>,
}

impl<S, F, U> Mapped<S, F, U> {
    pub fn new(subscriber: S, f: F) -> Self {
        Self { subscriber, f, _output: PhantomData }
    }
}

impl<T, U, S, F> Subscriber<T> for Mapped<S, F, U>
where
    U: 'static,
    S: Subscriber<U>,
    F: FnMut(T) -> U + Send + 'static,
{
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.subscriber.on_subscribe(subscription);
    }

    fn on_next(&mut self, item: T) {
        self.subscriber.on_next((self.f)(item));
    }

    fn on_next_batch(&mut self, items: impl Iterator<Item = T>) {
        self.subscriber.on_next_batch(items.map(&mut self.f));
    }

    fn on_error(self, error: Error) {
        self.subscriber.on_error(error);
    }

    fn on_complete(self) {
        self.subscriber.on_complete();
    }

    /// To a subject, the two are one subscriber (R6).
    fn context(&self) -> Option<&dyn Any> {
        self.subscriber.context()
    }
}
