//! Tokio's broadcast channel. It has no backpressure: a receiver that falls behind misses elements.

use futures_util::stream::try_unfold;
use rs_impl::prelude::*;
use tokio::sync::broadcast::{self, Receiver, Sender, error::RecvError};

use crate::{channel, draining::draining};

/// What happens when a receiver has missed elements.
#[derive(Clone, Copy, PartialEq)]
enum Lag {
    Fails,
    IsLogged,
}

/// Emits what `receiver` gets, and completes when every sender is gone, or at a graceful stop, after
/// what was sent before that. If it has missed elements, it fails with
/// [`LimitExceeded`](ErrorKind::LimitExceeded), around Tokio's `RecvError`.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let (sender, receiver) = tokio::sync::broadcast::channel(1);
/// (1..=2).for_each(|number| _ = sender.send(number));
/// let error = rs_interop::broadcast::from_receiver(receiver).run_collect::<Vec<_>>().await.unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::LimitExceeded);
/// # Ok(()) }
/// ```
pub fn from_receiver<T: Clone + Send + 'static>(
    receiver: Receiver<T>,
) -> Source<T, impl SourceDef<Item = T, Mat = ()>> {
    receiving(receiver, Lag::Fails)
}

/// Like [`from_receiver`], and goes on after elements that it has missed, with a warning in the log.
pub fn from_receiver_lossy<T: Clone + Send + 'static>(
    receiver: Receiver<T>,
) -> Source<T, impl SourceDef<Item = T, Mat = ()>> {
    receiving(receiver, Lag::IsLogged)
}

fn receiving<T: Clone + Send + 'static>(
    receiver: Receiver<T>,
    lag: Lag,
) -> Source<T, impl SourceDef<Item = T, Mat = ()>> {
    // `left` counts down what had been sent when a graceful stop came.
    draining(move |stop| {
        try_unfold((receiver, stop, None), move |(mut receiver, mut stop, mut left)| async move {
            loop {
                let received = match stop.or(receiver.recv()).await {
                    Some(received) => received,
                    None => match left.unwrap_or(usize::MAX).min(receiver.len()) {
                        0 => return Ok(None),
                        waiting => {
                            left = Some(waiting - 1);
                            receiver.recv().await
                        }
                    },
                };
                match received {
                    Ok(item) => return Ok(Some((item, (receiver, stop, left)))),
                    Err(RecvError::Closed) => return Ok(None),
                    Err(error) if lag == Lag::Fails => {
                        return Err(Error::with_kind(ErrorKind::LimitExceeded, error));
                    }
                    Err(error) => {
                        tracing::warn!(%error, "a broadcast receiver has missed elements")
                    }
                }
            }
        })
    })
}

/// Sends each element, as fast as they come. Once there is no receiver, upstream is cancelled and
/// the result is [`Cancelled`](ErrorKind::Cancelled); keep one, if others are to subscribe later.
///
/// Only the result tells of a failure. [`to_receiver`] tells the receivers too.
pub fn from_sender<T: Send + 'static>(
    sender: Sender<T>,
) -> Sink<T, impl SinkDef<T, Mat = Completion<()>>> {
    channel::sink(sender)
}

/// Runs `publisher` into a new channel, on a Tokio task, as fast as it goes. A failure is the last
/// message. Dropping the last receiver cancels.
///
/// For receivers that set the pace, see [`Sink::broadcast_hub`].
///
/// # Panics
///
/// If Tokio refuses the `capacity`: it is 0, or huge.
#[track_caller]
pub fn to_receiver<P: Publisher<Item: Clone>>(
    publisher: P,
    capacity: usize,
) -> Receiver<Result<P::Item, Error>> {
    let (sender, receiver) = broadcast::channel(capacity);
    channel::publish(publisher, sender.clone(), move |error| drop(sender.send(Err(error))));
    receiver
}

impl<T: Send + 'static> channel::Sender<T> for Sender<T> {
    async fn deliver(&self, item: T) -> bool {
        self.send(item).is_ok()
    }

    async fn deserted(&self) {
        self.closed().await;
    }
}
