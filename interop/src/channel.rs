//! What the bridges to Tokio's three channels have in common.

use futures_util::{FutureExt, sink::unfold};
use rs_impl::prelude::*;

use crate::forward::Destination;

/// The sending half of a channel.
pub trait Sender<T>: Clone + Send + Sync + 'static {
    /// False if there is no receiver.
    fn deliver(&self, item: T) -> impl Future<Output = bool> + Send;

    /// Ready once there is no receiver.
    fn deserted(&self) -> impl Future<Output = ()> + Send;
}

/// Sends each element. It is a failure if the receivers leave first.
pub fn sink<T: Send + 'static>(
    sender: impl Sender<T>,
) -> Sink<T, impl SinkDef<T, Mat = Completion<()>>> {
    let deserted = Error::with_kind(ErrorKind::Cancelled, "the channel has no receiver");
    let destination = destination(sender, Err(deserted));
    Sink::from_stage(|input| destination.into_stage(input))
}

/// Sends each element as `Ok`, and gives `on_failure` the failure. It cancels if the receivers leave.
pub fn publish<P: Publisher>(
    publisher: P,
    sender: impl Sender<Result<P::Item, Error>>,
    on_failure: impl FnOnce(Error) + Send + 'static,
) {
    let destination =
        Destination { on_failure: Some(Box::new(on_failure)), ..destination(sender, Ok(())) };
    let sending = Flow::new().map(Ok).via(Flow::from_stage(|input| destination.into_stage(input)));
    // The receiver has been told of a failure, so it needs no line in the log.
    publisher.subscribe(sending.recover(|_| Some(())).to(Sink::ignore()).into_subscriber().0);
}

fn destination<T: Send + 'static, S: Sender<T>>(
    sender: S,
    when_deserted: Result<(), Error>,
) -> Destination<impl futures_util::Sink<T, Error = Error> + Send> {
    let (watched, end) = (sender.clone(), when_deserted.clone());
    let gone = async move { watched.deserted().map(|()| end).await }.boxed();
    let sink = unfold((sender, when_deserted), |(sender, end), item| async move {
        if !sender.deliver(item).await {
            end.clone()?;
        }
        Ok((sender, end))
    });
    Destination { gone: Some(gone), ..Destination::new(sink) }
}
