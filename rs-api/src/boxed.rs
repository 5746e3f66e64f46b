use std::{any::Any, fmt, sync::Arc};

use crate::{Error, Processor, Publisher, Subscriber, Subscription};

/// A [`Publisher`] of any type.
///
/// ```
/// use rs_api::{BoxPublisher, Publisher};
///
/// fn either<T: Send + 'static>(
///     first: bool,
///     a: impl Publisher<Item = T> + Send + 'static,
///     b: impl Publisher<Item = T> + Send + 'static,
/// ) -> BoxPublisher<T> {
///     if first { BoxPublisher::new(a) } else { BoxPublisher::new(b) }
/// }
/// ```
#[must_use = "a publisher does nothing until it is subscribed to"]
pub struct BoxPublisher<T>(Box<dyn FnOnce(BoxSubscriber<T>) + Send>);

impl<T: Send + 'static> BoxPublisher<T> {
    /// Erases the type of `publisher`.
    pub fn new(publisher: impl Publisher<Item = T> + Send + 'static) -> Self {
        Self(Box::new(|subscriber| publisher.subscribe(subscriber)))
    }
}

impl<T: Send + 'static> Publisher for BoxPublisher<T> {
    type Item = T;

    fn subscribe<S: Subscriber<T>>(self, subscriber: S) {
        (self.0)(BoxSubscriber::new(subscriber));
    }
}

/// A [`Subscriber`] of any type. A batch stays a batch, at one dynamic call for each element.
///
/// Whatever subscribes to itself recursively needs this type: otherwise each level wraps the
/// subscriber in one more type, and the compiler never finishes instantiating them.
pub struct BoxSubscriber<T>(Box<dyn DynSubscriber<T>>);

impl<T: 'static> BoxSubscriber<T> {
    /// Erases the type of `subscriber`.
    pub fn new(subscriber: impl Subscriber<T>) -> Self {
        Self(Box::new(subscriber))
    }
}

impl<T: 'static> Subscriber<T> for BoxSubscriber<T> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.0.subscribed(subscription);
    }

    fn on_next(&mut self, item: T) {
        self.0.next(item);
    }

    fn on_next_batch(&mut self, mut items: impl Iterator<Item = T>) {
        self.0.next_batch(&mut items);
    }

    fn on_error(self, error: Error) {
        self.0.failed(error);
    }

    fn on_complete(self) {
        self.0.completed();
    }

    fn context(&self) -> Option<&dyn Any> {
        self.0.any_context()
    }
}

/// [`Subscriber`] in a form that a trait object can have.
trait DynSubscriber<T>: Send {
    fn subscribed(&mut self, subscription: Arc<dyn Subscription>);
    fn next(&mut self, item: T);
    fn next_batch(&mut self, items: &mut dyn Iterator<Item = T>);
    fn failed(self: Box<Self>, error: Error);
    fn completed(self: Box<Self>);
    fn any_context(&self) -> Option<&dyn Any>;
}

impl<T, S: Subscriber<T>> DynSubscriber<T> for S {
    fn subscribed(&mut self, subscription: Arc<dyn Subscription>) {
        self.on_subscribe(subscription);
    }

    fn next(&mut self, item: T) {
        self.on_next(item);
    }

    fn next_batch(&mut self, items: &mut dyn Iterator<Item = T>) {
        self.on_next_batch(items);
    }

    fn failed(self: Box<Self>, error: Error) {
        self.on_error(error);
    }

    fn completed(self: Box<Self>) {
        self.on_complete();
    }

    fn any_context(&self) -> Option<&dyn Any> {
        self.context()
    }
}

/// A [`Processor`] of any type, from `T` to `U`.
#[must_use = "a processor does nothing until it is split and connected"]
pub struct BoxProcessor<T, U>(Box<dyn FnOnce() -> Halves<T, U> + Send>);

type Halves<T, U> = (BoxSubscriber<T>, BoxPublisher<U>);

impl<T: 'static, U: Send + 'static> BoxProcessor<T, U> {
    /// Erases the type of `processor`.
    pub fn new<P>(processor: P) -> Self
    where
        P: Processor<T, Item = U, Output: Send + 'static> + Send + 'static,
    {
        Self(Box::new(|| {
            let (input, output) = processor.split();
            (BoxSubscriber::new(input), BoxPublisher::new(output))
        }))
    }
}

impl<T: 'static, U: Send + 'static> Processor<T> for BoxProcessor<T, U> {
    type Item = U;
    type Input = BoxSubscriber<T>;
    type Output = BoxPublisher<U>;

    fn split(self) -> (Self::Input, Self::Output) {
        (self.0)()
    }
}

impl<T> fmt::Debug for BoxPublisher<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoxPublisher").finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for BoxSubscriber<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoxSubscriber").finish_non_exhaustive()
    }
}

impl<T, U> fmt::Debug for BoxProcessor<T, U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoxProcessor").finish_non_exhaustive()
    }
}
