//! futures' `Sink`.

use std::{
    fmt,
    pin::Pin,
    task::{Context, Poll, ready},
};

use futures_util::{SinkExt, future::BoxFuture};
use rs_impl::prelude::*;

use crate::forward::Destination;

/// Writes the stream to `sink`, on a Tokio task, and flushes it whenever no element is waiting.
///
/// When the stream completes, the sink is closed, and then the result is ready. When the stream
/// fails, the sink is flushed and dropped, and not closed. An error of the sink cancels upstream
/// with that cause.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// use futures::{StreamExt, channel::mpsc};
///
/// let (sender, receiver) = mpsc::channel(4);
/// Source::from_iter(1..=2).run_with(rs_interop::sink::from_sink(sender)).await?;
/// assert_eq!(receiver.collect::<Vec<_>>().await, [1, 2]);
/// # Ok(()) }
/// ```
pub fn from_sink<T, K>(sink: K) -> Sink<T, impl SinkDef<T, Mat = Completion<()>>>
where
    T: Send + 'static,
    K: futures_util::Sink<T, Error: Into<Box<dyn std::error::Error + Send + Sync>>>
        + Send
        + 'static,
{
    let destination = Destination::new(sink.sink_map_err(Error::new));
    Sink::from_stage(|input| destination.into_stage(input))
}

/// Feeds `subscriber` through a futures `Sink`, on any executor. It takes one element more than has
/// been requested, and a flush waits for that one's demand.
///
/// Closing the sink completes the stream. [`fail`](SubscriberSink::fail) fails it, and so does a
/// drop before the close; either waits behind that element. After a cancel, sending is an error: its
/// cause, or [`Cancelled`](ErrorKind::Cancelled).
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// use futures::SinkExt;
///
/// let (subscriber, count) = Sink::<u8>::count().into_subscriber();
/// let mut sink = rs_interop::sink::to_sink(subscriber);
/// sink.send(1).await?;
/// sink.close().await?;
/// assert_eq!(count.await?, 1);
/// # Ok(()) }
/// ```
pub fn to_sink<T: Send + 'static>(subscriber: impl Subscriber<T>) -> SubscriberSink<T> {
    let (publisher, sender) = Source::direct_queue(1, Overflow::Backpressure).into_publisher();
    publisher.subscribe(subscriber);
    SubscriberSink { sender, room: None }
}

/// A subscriber as a futures `Sink`. Made by [`to_sink`].
#[must_use = "dropping this before it is closed fails the stream"]
pub struct SubscriberSink<T> {
    sender: QueueSender<T>,
    /// Ready when the queue is empty.
    room: Option<BoxFuture<'static, Result<(), Error>>>,
}

impl<T> SubscriberSink<T> {
    /// Fails the stream, behind the elements that have been sent.
    pub fn fail(self, error: impl Into<Box<dyn std::error::Error + Send + Sync>>) {
        self.sender.fail(error);
    }
}

impl<T: Send + 'static> futures_util::Sink<T> for SubscriberSink<T> {
    type Error = Error;

    fn poll_ready(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Error>> {
        let Self { sender, room } = self.get_mut();
        let wait = room.get_or_insert_with(|| {
            let sender = sender.clone();
            Box::pin(async move { sender.reserve().await.map(drop) })
        });
        let answer = ready!(wait.as_mut().poll(cx));
        *room = None;
        Poll::Ready(answer)
    }

    fn start_send(self: Pin<&mut Self>, item: T) -> Result<(), Error> {
        Ok(self.sender.try_offer(item)?)
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Error>> {
        // A subscriber that has had enough waits for nothing.
        match ready!(self.poll_ready(cx)) {
            Err(error) if error.kind() == ErrorKind::Cancelled => Poll::Ready(Ok(())),
            answer => Poll::Ready(answer),
        }
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Error>> {
        self.as_mut().poll_flush(cx).map_ok(|()| self.sender.complete())
    }
}

impl<T> fmt::Debug for SubscriberSink<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SubscriberSink").finish_non_exhaustive()
    }
}
