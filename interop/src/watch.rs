//! Tokio's watch channel, which keeps only the latest value.

use futures_util::stream::unfold;
use rs_impl::prelude::*;
use tokio::sync::watch::{self, Receiver, Sender};

use crate::{channel, draining::draining};

/// Emits the current value, and then the latest whenever it has changed and there is demand. It
/// completes when every sender is gone or at a graceful stop, after the last value.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let (sender, receiver) = tokio::sync::watch::channel(1);
/// sender.send_replace(2);
/// drop(sender);
/// assert_eq!(rs_interop::watch::from_receiver(receiver).run_collect::<Vec<_>>().await?, [2]);
/// # Ok(()) }
/// ```
pub fn from_receiver<T>(mut receiver: Receiver<T>) -> Source<T, impl SourceDef<Item = T, Mat = ()>>
where
    T: Clone + Send + Sync + 'static,
{
    receiver.mark_changed();
    draining(|stop| {
        unfold(Some((receiver, stop)), |state| async {
            let (mut receiver, mut stop) = state?;
            let changed = stop.or(receiver.changed()).await;
            let is_stopped = changed.transpose().ok()?.is_none();
            let latest = Some(receiver.borrow_and_update())
                .filter(|it| !is_stopped || it.has_changed())?
                .clone();
            Some((Ok(latest), (!is_stopped).then_some((receiver, stop))))
        })
    })
}

/// Makes each element the channel's value. Once there is no receiver, upstream is cancelled and the
/// result is [`Cancelled`](ErrorKind::Cancelled).
///
/// Only the result tells of a failure. [`to_receiver`] tells the receivers too.
pub fn from_sender<T: Send + Sync + 'static>(
    sender: Sender<T>,
) -> Sink<T, impl SinkDef<T, Mat = Completion<()>>> {
    channel::sink(sender)
}

/// Runs `publisher` into a new channel, on a Tokio task, as fast as it goes. A failure is the last
/// value. Dropping the last receiver cancels.
pub fn to_receiver<P: Publisher<Item: Sync>>(
    publisher: P,
    initial: P::Item,
) -> Receiver<Result<P::Item, Error>> {
    let (sender, receiver) = watch::channel(Ok(initial));
    channel::publish(publisher, sender.clone(), move |error| drop(sender.send(Err(error))));
    receiver
}

impl<T: Send + Sync + 'static> channel::Sender<T> for Sender<T> {
    async fn deliver(&self, item: T) -> bool {
        self.send(item).is_ok()
    }

    async fn deserted(&self) {
        self.closed().await;
    }
}
