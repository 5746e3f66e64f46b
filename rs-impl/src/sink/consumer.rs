//! The one subscriber behind every sink that takes elements as fast as they come.

use std::{iter, sync::Arc};

use rs_api::{Error, Subscriber, Subscription};
use tokio::sync::mpsc::{UnboundedSender, WeakUnboundedSender};

use crate::{
    Completion, SinkDef,
    blueprint::{
        part::SinkPart,
        picture::{Draw, Label, Picture},
    },
    engine::{Scope, guarded},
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
    type Part = Consuming<C, C::Output>;

    fn build(self) -> (Self::Part, Self::Mat) {
        let (promise, completion) = Promise::requesting(u64::MAX);
        let (scope, watcher) = (Scope::default(), None);
        (Consuming { consumer: Some(self.0), promise, scope, watcher }, completion)
    }
}

impl<T, C: Consumer<T>> SinkPart<T> for Consuming<C, C::Output> {
    type Subscriber = Self;

    fn into_subscriber(self, scope: &Scope) -> Self {
        let watcher = scope.get().sinks.as_ref().and_then(WeakUnboundedSender::upgrade);
        Self { scope: scope.clone(), watcher, ..self }
    }
}

pub struct Consuming<C, R> {
    /// Gone after a panic.
    consumer: Option<C>,
    promise: Promise<R>,
    scope: Scope,
    /// The operator that waits until this sink has finished, if one does.
    watcher: Option<UnboundedSender<Error>>,
}

impl<C, R> Consuming<C, R> {
    #[cold]
    fn fail(&mut self, panic: Error) {
        let panic = self.scope.blame(panic);
        self.promise.upstream.cancel_with(panic.clone());
        self.report(panic);
    }

    fn report(&mut self, error: Error) {
        self.scope.get().graph.as_ref().inspect(|graph| graph.trigger(Err(error.clone())));
        self.watcher.as_ref().inspect(|watcher| _ = watcher.send(error.clone()));
        self.promise.keep(Err(error));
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
        self.consumer = None;
        self.report(error);
    }

    fn on_complete(mut self) {
        self.promise.upstream.disconnect();
        if let Some(consumer) = self.consumer {
            let result = guarded(|| consumer.finish()).and_then(|result| result);
            self.promise.keep(result.map_err(|error| self.scope.blame(error)));
        }
    }
}
