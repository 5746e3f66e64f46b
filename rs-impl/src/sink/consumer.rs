//! The one subscriber behind every sink that takes elements as fast as they come.

use std::{iter, sync::Arc};

use rs_api::{Error, Subscriber, Subscription};

use crate::{
    Completion, SinkDef,
    blueprint::picture::{Draw, Label, Picture},
    engine::{Scope, SinkScope, guarded},
    running::Promise,
};

/// What such a sink does with its elements. A panic fails the stream.
pub trait Consumer<T>: Sized + Send + 'static {
    type Output: Send + 'static;

    /// Reads all of `items`.
    fn consume(self, items: impl Iterator<Item = T>) -> Self;

    fn finish(self) -> Result<Self::Output, Error>;
}

/// A [`Consumer`] as a sink.
#[derive(Clone)]
pub struct Consume<C>(C, Label);

impl<C> Consume<C> {
    pub fn new(label: impl Into<Label>, consumer: C) -> Self {
        Self(consumer, label.into())
    }
}

impl<C> Draw for Consume<C> {
    fn draw(&self, picture: &mut Picture) {
        picture.step(self.1);
    }
}

impl<T, C: Consumer<T>> SinkDef<T> for Consume<C> {
    type Mat = Completion<C::Output>;
    type Subscriber = Consuming<C, C::Output>;

    fn build(self, scope: &Scope) -> (Self::Subscriber, Self::Mat) {
        let (promise, completion) = Promise::requesting(u64::MAX);
        (Consuming { consumer: Some(self.0), promise, within: scope.sink() }, completion)
    }
}

pub struct Consuming<C, R> {
    /// Gone after a panic.
    consumer: Option<C>,
    promise: Promise<R>,
    within: SinkScope,
}

impl<C, R> Consuming<C, R> {
    #[cold]
    fn fail(&mut self, panic: Error) {
        let panic = self.within.scope.blame(panic);
        self.promise.upstream.cancel_with(panic.clone());
        self.within.failed(&panic);
        self.promise.keep(Err(panic));
    }
}

impl<T, C: Consumer<T>> Subscriber<T> for Consuming<C, C::Output> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.promise.upstream.connect(subscription);
    }

    #[inline]
    fn on_next(&mut self, item: T) {
        self.on_next_batch(iter::once(item));
    }

    #[inline]
    fn on_next_batch(&mut self, items: impl Iterator<Item = T>) {
        let Some(consumer) = self.consumer.take() else { return };
        match guarded(|| consumer.consume(items)) {
            Ok(consumer) => self.consumer = Some(consumer),
            Err(panic) => self.fail(panic),
        }
    }

    fn on_error(mut self, error: Error) {
        self.promise.upstream.disconnect();
        drop(self.consumer);
        self.within.failed(&error);
        self.promise.keep(Err(error));
    }

    fn on_complete(mut self) {
        self.promise.upstream.disconnect();
        if let Some(consumer) = self.consumer {
            let result = guarded(|| consumer.finish()).and_then(|result| result);
            self.promise.keep(result.map_err(|error| self.within.scope.blame(error)));
        }
    }
}
