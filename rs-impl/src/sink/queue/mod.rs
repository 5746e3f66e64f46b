//! Sinks that hand their elements to code outside the stream.

mod reader;

use std::{
    fmt,
    future::poll_fn,
    task::{Context, Poll},
};

use reader::Reader;
use rs_api::{BoxPublisher, Error};

use crate::{
    Sink,
    blueprint::{Plan, at_least_one, part::Exit},
    engine::{Feeder, Inlet},
};

impl<T: Send + 'static> Sink<T> {
    /// Materializes a [`QueueReceiver`], from which a task takes the elements. It prefetches up to
    /// `size` of them.
    ///
    /// - **Backpressures** while `size` elements wait.
    /// - **Cancels** when the receiver is dropped.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let mut numbers = Source::from_iter(1..=2).run_with(Sink::queue(16));
    /// assert_eq!(numbers.next().await?, Some(1));
    /// assert_eq!(numbers.next().await?, Some(2));
    /// assert_eq!(numbers.next().await?, None);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    #[doc(alias = "actorRefWithBackpressure")]
    #[track_caller]
    pub fn queue(size: usize) -> Sink<T, Plan<usize, Exit<Feeder<T>>, QueueReceiver<T>>> {
        Sink::from_def(Plan::new("queue", at_least_one("Sink::queue", "size", size), |size| {
            let (feeder, reader) = Reader::new(size);
            (Exit(feeder), QueueReceiver(reader))
        }))
    }

    /// Materializes a publisher of the elements, for one subscriber.
    ///
    /// - **Backpressures** until that subscriber requests.
    /// - **Cancels** when it does, or the publisher is dropped.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let publisher = Source::from_iter(1..=2).run_with(Sink::as_publisher());
    /// assert_eq!(Source::from_publisher(publisher).run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "asPublisher")]
    pub fn as_publisher() -> Sink<T, Plan<(), Exit<Feeder<T>>, BoxPublisher<T>>> {
        Sink::from_def(Plan::new("as_publisher", (), |()| {
            let (feeder, inlet) = Inlet::new();
            (Exit(feeder), BoxPublisher::new(inlet))
        }))
    }
}

/// The elements of a stream that ends in [`Sink::queue`]. It works on any executor. Dropping it
/// cancels the stream.
#[must_use = "dropping this cancels the stream"]
#[doc(alias = "SinkQueue")]
pub struct QueueReceiver<T>(Reader<T>);

impl<T: Send + 'static> QueueReceiver<T> {
    /// The next element, or `None` after the last. No element is lost if the future is dropped.
    ///
    /// # Errors
    ///
    /// The stream's failure, after the elements before it, on this and every later call.
    #[doc(alias("pull", "recv"))]
    pub async fn next(&mut self) -> Result<Option<T>, Error> {
        poll_fn(|cx| self.poll_next(cx)).await
    }

    /// [`next`](Self::next), for code that polls.
    #[inline]
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<T>, Error>> {
        self.0.poll_next(cx)
    }
}

impl<T> fmt::Debug for QueueReceiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueueReceiver").finish_non_exhaustive()
    }
}
