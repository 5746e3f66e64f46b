use std::{any::Any, iter, sync::Arc};

use crate::{Error, ErrorKind};

/// A source of elements that delivers them as fast as they are requested, and no faster.
///
/// See [the publisher's rules](crate::spec#1-publisher) and [a complete one](crate::samples).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Publisher`",
    note = "`rs_impl::Source::from_iter` makes one of an iterator or a collection",
    note = "`rs_interop::stream::from_stream` makes one of a `Stream`, and `rs_tck::StreamTck` checks a `Stream` as it is"
)]
pub trait Publisher {
    /// The type of the elements.
    type Item: Send + 'static;

    /// Whether its whole stream is *at hand*: it never waits, so it can be read with
    /// [`into_steps`](Self::into_steps) and needs no subscription.
    const IS_AT_HAND: bool = false;

    /// Starts a stream to `subscriber`. To subscribe again, clone the publisher first.
    ///
    /// The first signal is [`on_subscribe`](Subscriber::on_subscribe), now or later, on any
    /// thread. This method does not panic: a publisher that cannot serve the subscriber follows
    /// `on_subscribe` with [`on_error`](Subscriber::on_error) (rule 1.9).
    fn subscribe<S: Subscriber<Self::Item>>(self, subscriber: S);

    /// The stream of a publisher that is [at hand](Self::IS_AT_HAND), as an iterator (rule R7).
    ///
    /// Each step does a bounded amount of work, and gives an element, `Ok(None)` for none yet, or
    /// the failure. The iterator is not called after its `None` or its `Err`, and its drop is a
    /// cancel. A publisher that is not at hand gives only a failure.
    fn into_steps(self) -> impl Iterator<Item = Result<Option<Self::Item>, Error>> + Send + 'static
    where
        Self: Sized,
    {
        iter::once(Err(Error::with_kind(ErrorKind::Protocol, "the publisher is not at hand")))
    }
}

/// The receiver of a stream.
///
/// Signals may arrive on any thread, but never overlap. None of them may panic (rule 2.13). A
/// subscriber that is dropped without a terminal signal, and has not cancelled, has lost its
/// stream: it reports a failure to whoever waits for it (rule R1).
///
/// A subscriber and its subscription usually hold each other, so a stream that neither ends nor is
/// cancelled leaks. Whatever owns a subscriber from outside cancels it on drop, unless it is
/// documented as detaching.
///
/// See [the subscriber's rules](crate::spec#2-subscriber) and [a complete one](crate::samples).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Subscriber` of `{T}`",
    note = "`rs_impl::Sink::for_each` takes a closure, and `into_subscriber` makes a subscriber of any `Sink`"
)]
pub trait Subscriber<T>: Send + Sized + 'static {
    /// Receives the subscription. No element arrives until some are
    /// [requested](Subscription::request) through it.
    ///
    /// A subscriber that already has a subscription cancels the new one (rule 2.5).
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>);

    /// Receives one requested element. It may still arrive after a cancel (rule 2.8).
    fn on_next(&mut self, item: T);

    /// Receives requested elements from a lazy iterator, so that a chain of operators can compile
    /// into one loop. A publisher need not call it, and a subscriber need not override it.
    ///
    /// An override reads to the first `None` or cancels before it returns, and holds no shared
    /// lock while it calls `next`, which runs upstream code (rule R2).
    #[inline]
    fn on_next_batch(&mut self, items: impl Iterator<Item = T>) {
        for item in items {
            self.on_next(item);
        }
    }

    /// The stream has failed. This needs no request (rule 2.10).
    ///
    /// Neither this method nor the `Drop` that follows calls the subscription (rule 2.3).
    fn on_error(self, error: Error);

    /// The stream has delivered its last element. This needs no request (rule 2.9).
    ///
    /// Neither this method nor the `Drop` that follows calls the subscription (rule 2.3).
    fn on_complete(self);

    /// What this subscriber's library wants its own publishers to know, such as the settings of an
    /// enclosing stream. A publisher ignores a context that it does not know.
    ///
    /// A subscriber that wraps another does not forward this method, unless it only erases the
    /// type: the context describes that very subscriber (rule R6).
    #[inline]
    fn context(&self) -> Option<&dyn Any> {
        None
    }
}

/// A subscriber's control over one stream.
///
/// Every method may be called from any thread, from several at once, and from inside a signal.
/// None panics, and after the end of the stream or a cancel none has any effect. Dropping the
/// handle is not a cancel (rule R3).
///
/// See [the subscription's rules](crate::spec#3-subscription).
pub trait Subscription: Send + Sync {
    /// Allows `n` more elements. They may be delivered before this call returns (rule 3.10).
    ///
    /// Requests add up. A total of 2<sup>63</sup> − 1 or more may be taken as unbounded
    /// (rule 3.17). A request for 0 fails the stream with [`Error::invalid_demand`] (rule 3.9).
    fn request(&self, n: u64);

    /// Asks the publisher to stop and to drop the subscriber. Returns promptly (rule 3.5).
    fn cancel(&self);

    /// Cancels, and tells the publisher which failure made the subscriber give up.
    ///
    /// A subscription that wraps another forwards this method: the default loses the cause.
    fn cancel_with(&self, cause: Error) {
        drop(cause);
        self.cancel();
    }

    /// What this publisher's library wants its own subscribers to know, such as how to stop the
    /// stream gracefully. A subscriber ignores a context that it does not know (rule R6).
    ///
    /// It has no effect, so it may be asked at any time, inside a terminal signal too.
    #[inline]
    fn context(&self) -> Option<&dyn Any> {
        None
    }
}

/// A step in a stream: a subscriber to elements of type `T`, and a publisher of what becomes of
/// them.
///
/// See [the processor's rules](crate::spec#4-processor).
pub trait Processor<T> {
    /// The type of the elements that come out.
    type Item: Send + 'static;
    /// The half that faces upstream.
    type Input: Subscriber<T>;
    /// The half that faces downstream.
    type Output: Publisher<Item = Self::Item>;

    /// Separates the two halves. Either may be connected first.
    fn split(self) -> (Self::Input, Self::Output);
}
