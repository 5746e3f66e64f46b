//! What the stream suite can read from.

use std::{
    fmt,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll},
};

use futures_core::Stream;
use tokio::sync::Mutex;

use crate::fixture::LocalFuture;

/// Any `Stream`, or a [`ByNext`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Stream`",
    note = "for a receiver with an async `recv` or `next` method, see `rs_tck::ByNext`"
)]
pub trait Pollable: 'static {
    /// The type of the elements.
    type Item;

    #[doc(hidden)]
    fn poll_item(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>>;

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

    fn poll_item(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<S::Item>> {
        self.poll_next(cx)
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

    fn poll_item(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        let Self { future, start } = self.get_mut();
        let item = future.get_or_insert_with(start).as_mut().poll(cx);
        future.take_if(|_| item.is_ready());
        item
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
