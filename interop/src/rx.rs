//! rxrust's observables, which have no backpressure.
//!
//! The bridge works with exactly one version of rxrust, which it re-exports as [`rxrust`].

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use rs_impl::prelude::*;
pub use rxrust;
use rxrust::{
    context::{Context, Shared},
    observable::{CoreObservable, Observable, ObservableType},
    observer::Observer,
    subscription::Subscription as Unsubscribe,
};
use tokio::sync::oneshot;

/// Emits what `observable` does. Up to `size` elements wait for demand, and `overflow` says what
/// happens to one more. A cancel unsubscribes.
///
/// An observable that emits while it is being subscribed to does so on the thread that starts the
/// stream.
/// rxrust does not tell of a subject that is dropped, so complete it first.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// use rs_interop::rx::rxrust::prelude::{ObservableFactory, Shared};
///
/// let numbers = rs_interop::rx::from_observable(Shared::from_iter(1..=3), 16, Overflow::Fail);
/// assert_eq!(numbers.run_collect::<Vec<_>>().await?, [1, 2, 3]);
/// # Ok(()) }
/// ```
///
/// # Panics
///
/// If `size` is 0, or `overflow` is `Backpressure`: an observable cannot be made to wait.
#[track_caller]
pub fn from_observable<T, O>(
    observable: O,
    size: usize,
    overflow: Overflow,
) -> Source<T, impl SourceDef<Item = T, Mat = ()>>
where
    T: Send + 'static,
    O: for<'a> Observable<Item<'a> = T> + Send + 'static,
    O::Inner: CoreObservable<O::With<QueueObserver<T>>, Unsub: Send + 'static>,
{
    assert!(size > 0, "`from_observable` needs a size of at least 1");
    assert!(
        overflow != Overflow::Backpressure,
        "an observable cannot be backpressured; choose another `Overflow`"
    );
    Source::from_publisher(Observed { observable, size, overflow })
}

struct Observed<O> {
    observable: O,
    size: usize,
    overflow: Overflow,
}

impl<T: Send + 'static, O> Publisher for Observed<O>
where
    O: for<'a> Observable<Item<'a> = T> + 'static,
    O::Inner: CoreObservable<O::With<QueueObserver<T>>, Unsub: Send + 'static>,
{
    type Item = T;

    fn subscribe<S: Subscriber<T>>(self, subscriber: S) {
        // The stream owns the guard that unsubscribes, though that is made after it starts.
        let (hand_over, guard) = oneshot::channel();
        let queue = Source::direct_queue(self.size, self.overflow).inspect(move |_| _ = &guard);
        let (publisher, queue) = queue.into_publisher();
        publisher.subscribe(subscriber);
        let subscription =
            self.observable.subscribe_with(QueueObserver { queue, is_closed: false });
        _ = hand_over.send(subscription.unsubscribe_when_dropped());
    }
}

/// The observer that [`from_observable`] subscribes with.
#[derive(Debug)]
pub struct QueueObserver<T> {
    queue: QueueSender<T>,
    is_closed: bool,
}

impl<T, E: Into<Box<dyn std::error::Error + Send + Sync>>> Observer<T, E> for QueueObserver<T> {
    fn next(&mut self, item: T) {
        self.is_closed = matches!(self.queue.try_offer(item), Err(OfferError::Closed(..)));
    }

    fn error(self, error: E) {
        self.queue.fail(error);
    }

    fn complete(self) {
        self.queue.complete();
    }

    fn is_closed(&self) -> bool {
        self.is_closed
    }
}

/// Makes an observable of `publisher`, which requests everything. To unsubscribe cancels.
///
/// ```
/// use rs_impl::Source;
/// use rs_interop::rx::rxrust::prelude::*;
///
/// let (sender, numbers) = std::sync::mpsc::channel();
/// let observable = rs_interop::rx::to_observable(Source::from_iter(1..)).take(2);
/// observable.on_error(|error| panic!("{error}")).subscribe(move |x| sender.send(x).unwrap());
/// assert_eq!(Vec::from_iter(numbers), [1, 2]);
/// ```
pub fn to_observable<P: Publisher + Send + 'static>(
    publisher: P,
) -> Shared<PublisherObservable<P>> {
    Shared::new(PublisherObservable(publisher))
}

/// A publisher as the core of an observable. Made by [`to_observable`].
#[derive(Clone, Debug)]
pub struct PublisherObservable<P>(P);

impl<P: Publisher> ObservableType for PublisherObservable<P> {
    type Item<'a>
        = P::Item
    where
        Self: 'a;
    type Err = Error;
}

impl<P: Publisher + Send + 'static, C: Context> CoreObservable<C> for PublisherObservable<P>
where
    C::Inner: Observer<P::Item, Error> + Send + 'static,
{
    type Unsub = PublisherSubscription;

    fn subscribe(self, context: C) -> PublisherSubscription {
        let link = PublisherSubscription { switch: KillSwitch::new(), is_closed: Arc::default() };
        let subscriber = Observing {
            observer: Some(context.into_inner()),
            link: link.clone(),
            fail: |observer, error| observer.error(error),
        };
        Source::from_publisher(self.0).via(link.switch.flow()).subscribe(subscriber);
        link
    }
}

/// What a subscriber of [`to_observable`] unsubscribes with.
#[derive(Clone, Debug)]
pub struct PublisherSubscription {
    switch: KillSwitch,
    is_closed: Arc<AtomicBool>,
}

impl Unsubscribe for PublisherSubscription {
    fn unsubscribe(self) {
        self.is_closed.store(true, Relaxed);
        // The observer is closed, so it does not hear of this.
        self.switch.abort(Error::with_kind(ErrorKind::Cancelled, "the observer has unsubscribed"));
    }

    fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }
}

struct Observing<O> {
    observer: Option<O>,
    link: PublisherSubscription,
    /// `Drop` cannot name the type of the elements.
    fail: fn(O, Error),
}

impl<O> Observing<O> {
    /// The observer, for its last signal, unless it has unsubscribed.
    fn end(&mut self) -> Option<O> {
        self.observer.take().filter(|_| !self.link.is_closed.swap(true, Relaxed))
    }
}

impl<T, O: Observer<T, Error> + Send + 'static> Subscriber<T> for Observing<O> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        match self.observer.as_ref().is_some_and(O::is_closed) {
            true => self.link.clone().unsubscribe(),
            false => subscription.request(u64::MAX),
        }
    }

    fn on_next(&mut self, item: T) {
        if let Some(observer) = self.observer.as_mut().filter(|_| !self.link.is_closed()) {
            observer.next(item);
            if observer.is_closed() {
                self.link.clone().unsubscribe();
            }
        }
    }

    fn on_error(mut self, error: Error) {
        self.end().into_iter().for_each(|observer| observer.error(error.clone()));
    }

    fn on_complete(mut self) {
        self.end().into_iter().for_each(O::complete);
    }
}

impl<O> Drop for Observing<O> {
    fn drop(&mut self) {
        if let Some(observer) = self.end() {
            (self.fail)(observer, Error::abandoned()); // R1
        }
    }
}
