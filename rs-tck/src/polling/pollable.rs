//! What the stream suite can read from.

use std::{
    fmt,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll},
};

use futures_core::{FusedFuture, FusedStream, Stream};
use tokio::sync::Mutex;

use crate::fixture::LocalFuture;

type Polled<T> = Poll<Option<Result<T, String>>>;

/// Any `Stream`, or a [`ByNext`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Stream`",
    note = "for a receiver with an async `recv` or `next` method, see `rs_tck::ByNext`"
)]
pub trait Pollable: 'static {
    /// The type of the elements.
    type Item;

    /// An `Err` describes a failure.
    #[doc(hidden)]
    fn poll_item(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Polled<Self::Item>;

    /// Drops the future of the next element. A stream's has no state.
    #[doc(hidden)]
    fn abandon(self: Pin<&mut Self>) {}

    #[doc(hidden)]
    fn hint(&self) -> Option<(usize, Option<usize>)> {
        None
    }
}

impl<S: Stream + 'static> Pollable for S {
    type Item = S::Item;

    fn poll_item(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Polled<S::Item> {
        self.poll_next(cx).map(|item| item.map(Ok))
    }

    fn hint(&self) -> Option<(usize, Option<usize>)> {
        Some(self.size_hint())
    }
}

/// A receiver that is read by an async method, as a subject for [`StreamTck`](crate::StreamTck).
/// The kit drops some of that method's futures, as `select!` would.
///
/// ```
/// use rs_tck::{ByNext, StreamTck};
/// use tokio::sync::mpsc;
///
/// let channel = || {
///     let (sender, receiver) = mpsc::channel(4);
///     (sender, ByNext::new(receiver, async |it| it.recv().await))
/// };
/// let tck = StreamTck::channel(channel, async |sender, element| _ = sender.send(element).await);
/// tck.identity().run().assert_conformant();
/// ```
pub struct ByNext<T> {
    future: Option<LocalFuture<Option<T>>>,
    start: Box<dyn Fn() -> LocalFuture<Option<T>>>,
}

impl<T: 'static> ByNext<T> {
    /// `next` gives the next element of `receiver`, or `None` at the end.
    pub fn new<R: 'static>(
        receiver: R,
        next: impl AsyncFnMut(&mut R) -> Option<T> + 'static,
    ) -> Self {
        let parts = Rc::new(Mutex::new((receiver, next)));
        let start = move || -> LocalFuture<Option<T>> {
            let parts = parts.clone();
            Box::pin(async move {
                let (receiver, next) =
                    &mut *parts.try_lock().expect("there is one future at a time");
                next(receiver).await
            })
        };
        Self { future: None, start: Box::new(start) }
    }
}

impl<T: 'static> Pollable for ByNext<T> {
    type Item = T;

    fn poll_item(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Polled<T> {
        let Self { future, start } = self.get_mut();
        let item = future.get_or_insert_with(start).as_mut().poll(cx);
        future.take_if(|_| item.is_ready());
        item.map(|item| item.map(Ok))
    }

    fn abandon(mut self: Pin<&mut Self>) {
        self.future = None;
    }
}

impl<T> fmt::Debug for ByNext<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ByNext").finish_non_exhaustive()
    }
}

/// A subject whose items are `Result`s, of which the kit tells the errors from the elements.
#[expect(missing_debug_implementations, reason = "users never hold one")]
pub struct Fallible<S>(pub(super) Pin<Box<S>>);

impl<T, E: fmt::Debug, S: Pollable<Item = Result<T, E>>> Pollable for Fallible<S> {
    type Item = T;

    fn poll_item(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Polled<T> {
        let flatten = |item: Result<S::Item, String>| item?.map_err(|error| format!("{error:?}"));
        self.0.as_mut().poll_item(cx).map(|item| item.map(flatten))
    }

    fn abandon(mut self: Pin<&mut Self>) {
        self.0.as_mut().abandon();
    }

    fn hint(&self) -> Option<(usize, Option<usize>)> {
        S::hint(&self.0)
    }
}

/// A future, as a stream of its one output.
#[expect(missing_debug_implementations, reason = "users never hold one")]
pub struct Once<F> {
    future: Pin<Box<F>>,
    is_done: bool,
}

impl<F> Once<F> {
    pub(super) fn new(future: F) -> Self {
        Self { future: Box::pin(future), is_done: false }
    }
}

impl<F: Future + 'static> Pollable for Once<F> {
    type Item = F::Output;

    fn poll_item(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Polled<F::Output> {
        if self.is_done {
            return Poll::Ready(None);
        }
        let output = self.future.as_mut().poll(cx);
        self.is_done = output.is_ready();
        output.map(|output| Some(Ok(output)))
    }
}

/// What says whether it has ended.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a `FusedStream` or a `FusedFuture`")]
pub trait Fused {
    fn has_ended(&self) -> bool;
}

impl<S: FusedStream> Fused for S {
    fn has_ended(&self) -> bool {
        self.is_terminated()
    }
}

impl<F: FusedFuture> Fused for Once<F> {
    fn has_ended(&self) -> bool {
        self.future.is_terminated()
    }
}

impl<S: Fused> Fused for Fallible<S> {
    fn has_ended(&self) -> bool {
        S::has_ended(&self.0)
    }
}
