//! Tokio's mpsc channel.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use futures_util::Stream;
use rs_impl::{prelude::*, stage::WindDown};
use tokio::sync::mpsc::{self, Receiver, Sender};

use crate::{channel, stream::polling};

/// Emits what `receiver` gets, and completes when every sender is gone. A cancel closes the
/// channel. So does a graceful stop, after which the messages in it are still emitted.
///
/// For a channel of `Result`s, append `try_map(std::convert::identity)`.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let (sender, receiver) = tokio::sync::mpsc::channel(4);
/// sender.send(1).await.unwrap();
/// drop(sender);
/// assert_eq!(rs_interop::mpsc::from_receiver(receiver).run_collect::<Vec<_>>().await?, [1]);
/// # Ok(()) }
/// ```
pub fn from_receiver<T: Send + 'static>(
    receiver: Receiver<T>,
) -> Source<T, impl SourceDef<Item = T, Mat = ()>> {
    polling(Receiving(receiver), |mut receiving| {
        let Receiving(receiver) = &mut *receiving;
        if receiver.is_closed() {
            return WindDown::Ignore;
        }
        receiver.close();
        WindDown::Drain
    })
}

struct Receiving<T>(Receiver<T>);

impl<T> Stream for Receiving<T> {
    type Item = Result<T, Error>;

    #[inline]
    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.poll_recv(cx).map(|message| message.map(Ok))
    }
}

/// Sends each element, and waits for room. If the receiver leaves first, upstream is cancelled and
/// the result is [`Cancelled`](ErrorKind::Cancelled).
///
/// Only the result tells of a failure: the receiver sees the channel close. [`to_receiver`] tells
/// it too.
pub fn from_sender<T: Send + 'static>(
    sender: Sender<T>,
) -> Sink<T, impl SinkDef<T, Mat = Completion<()>>> {
    channel::sink(sender)
}

/// Runs `publisher` into a new channel, on a Tokio task. A failure is the last message, also when
/// the runtime shuts down. Dropping the receiver cancels.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let mut receiver = rs_interop::mpsc::to_receiver(Source::single(1).concat(Source::failed("no")), 4);
/// assert_eq!(receiver.recv().await.unwrap()?, 1);
/// assert!(receiver.recv().await.unwrap().is_err());
/// # Ok(()) }
/// ```
///
/// # Panics
///
/// If `capacity` is 0.
#[track_caller]
pub fn to_receiver<P: Publisher>(
    publisher: P,
    capacity: usize,
) -> Receiver<Result<P::Item, Error>> {
    assert!(capacity > 0, "`mpsc::to_receiver` needs a capacity of at least 1");
    // One place is kept for a failure, which may come when nothing can wait any more.
    let (sender, receiver) =
        mpsc::channel(capacity.min(tokio::sync::Semaphore::MAX_PERMITS - 1) + 1);
    let place = sender.clone().try_reserve_owned().expect("a new channel has room");
    channel::publish(publisher, sender, |error| drop(place.send(Err(error))));
    receiver
}

impl<T: Send + 'static> channel::Sender<T> for Sender<T> {
    async fn deliver(&self, item: T) -> bool {
        match self.try_send(item) {
            Err(mpsc::error::TrySendError::Full(item)) => self.send(item).await.is_ok(),
            sent => sent.is_ok(),
        }
    }

    async fn deserted(&self) {
        self.closed().await;
    }
}
