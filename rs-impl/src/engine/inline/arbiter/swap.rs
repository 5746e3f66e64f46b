//! What a transform sees of its arbiter.

use std::{marker::PhantomData, sync::Arc};

use rs_api::{BoxSubscriber, Error, Publisher, Subscriber};

use super::{Connection, Input, Ledger, Next, Shared, Side};
use crate::engine::{Parent, Scope, Stopped, Stopping::UnlessScoped, Transform};

/// Lets a [`Transform`] emit a whole stream, from its [`swap`](Transform::swap).
///
/// The arbiter counts what downstream has requested, and asks the stream for that. Upstream waits
/// meanwhile. If the stream fails, upstream is cancelled, and the failure becomes the
/// [`end`](Self::end).
#[doc(alias("SubscriptionArbiter", "MultiSubscriptionSubscriber"))]
pub trait Arbiter<T>: Sized {
    /// How the stream ends unless more follows, once upstream has ended. To recover from a failure,
    /// make it `Ok`.
    fn end(&mut self) -> Option<&mut Result<(), Error>>;

    /// Emits `stream`. A [graceful stop](crate::Materializer::shutdown) completes its source.
    fn subscribe(self, stream: impl Publisher<Item = T>);

    /// Emits a stream that stands for an element, so a graceful shutdown lets it finish.
    fn subscribe_inner(self, stream: impl Publisher<Item = T>);

    /// Says that the transform has nothing to add after the stream that it subscribes to now, if the
    /// [`end`](Self::end) is `Ok`. A stream that is defined by recursion then takes no stack.
    /// Before upstream has ended, it has no effect.
    #[must_use]
    fn leaving(self) -> Self;

    #[doc(hidden)]
    fn scope(&self) -> &Scope;

    #[doc(hidden)]
    fn progress(&self) -> Progress;

    /// Tells what a graceful stop has done to the stream, and takes what the transform knows.
    #[doc(hidden)]
    fn stopped(&self, known: Stopped) -> Stopped;

    /// Puts off the next element and the end.
    #[doc(hidden)]
    fn then(self, next: Next);
}

/// How far an arbiter's stream has come.
#[derive(Clone, Copy)]
pub struct Progress {
    pub emitted: u64,
    pub has_demand: bool,
    pub has_ended: bool,
    pub stops: Stops,
}

#[derive(Clone, Copy)]
pub struct Stops {
    /// Whether sources are to end: in a graceful stop, or because the graph has failed.
    pub is_draining: bool,
    /// Whether a kill switch waits for the end, so that what has none is to be cut.
    pub cuts_the_endless: bool,
}

/// An arbiter, with the function that makes a subscriber for another inner stream of it.
pub type Enclosing<T> = (Arc<Shared>, fn(Connection) -> BoxSubscriber<T>);

pub(super) struct Swapping<'a, I, X, S> {
    pub shared: &'a Shared,
    pub subscriber: &'a S,
    pub ledger: &'a mut Ledger,
    pub inner_scope: &'a mut Option<Scope>,
    pub progress: Progress,
    pub is_leaving: bool,
    pub next: &'a mut Option<Next>,
    pub of: PhantomData<(I, X)>,
}

impl<I: 'static, X: Transform<I>, S: Subscriber<X::Item>> Swapping<'_, I, X, S> {
    fn subscribe_in(self, scope: Scope, stream: impl Publisher<Item = X::Item>) {
        self.ledger.is_finished = self.is_leaving && matches!(self.ledger.end, Some(Ok(())));
        let enclosing = Parent::of(self.subscriber).and_then(|parent| parent.arbiter.clone());
        // A last stream takes this arbiter's place as the inner stream of the enclosing one.
        if let Some((shared, input)) = enclosing.filter(|_| self.ledger.is_finished) {
            *self.next = Some(Next::Leave);
            return open((shared, input), scope, stream, input);
        }
        *self.next = Some(Next::Again);
        let boxed = |it| BoxSubscriber::new(Input::<I, X, S, true>::new(it));
        open((self.shared.arc(), boxed), scope.deeper(1), stream, Input::<I, X, S, true>::new);
    }
}

fn open<P: Publisher, K: Subscriber<P::Item>>(
    arbiter: Enclosing<P::Item>,
    scope: Scope,
    stream: P,
    input: fn(Connection) -> K,
) {
    let shared = arbiter.0.clone();
    let mut state = shared.state.lock();
    state.generation += 1;
    let (generation, _replaced) = (state.generation, state.inner.replace(Side::default()));
    drop(state);
    let input = input(Connection::new(shared.clone(), generation));
    if let Err(error) = Parent::new(scope, Some(arbiter), UnlessScoped).subscribe(stream, input) {
        let mut subscription = None;
        shared.change(|state| {
            state.inner.iter_mut().for_each(|inner| {
                (subscription, inner.end) = (inner.link.cancel(None), Some(Err(error.clone())))
            });
        });
        subscription.inspect(|subscription| subscription.cancel());
    }
}

impl<I: 'static, X: Transform<I>, S: Subscriber<X::Item>> Arbiter<X::Item>
    for Swapping<'_, I, X, S>
{
    fn end(&mut self) -> Option<&mut Result<(), Error>> {
        self.ledger.end.as_mut()
    }

    fn subscribe(self, stream: impl Publisher<Item = X::Item>) {
        let scope = self.shared.scope.clone();
        self.subscribe_in(scope, stream);
    }

    fn subscribe_inner(self, stream: impl Publisher<Item = X::Item>) {
        let scope = self.inner_scope.get_or_insert_with(|| self.shared.scope.inner()).clone();
        self.subscribe_in(scope, stream);
    }

    fn leaving(self) -> Self {
        Self { is_leaving: true, ..self }
    }

    fn scope(&self) -> &Scope {
        &self.shared.scope
    }

    fn progress(&self) -> Progress {
        self.progress
    }

    fn stopped(&self, known: Stopped) -> Stopped {
        self.shared.vertex.mark_as_stopped(known);
        self.shared.vertex.stopped()
    }

    fn then(self, next: Next) {
        *self.next = Some(next);
    }
}
