//! A graceful stop for the channels whose receiver cannot close them.

use std::pin::pin;

use futures_util::{
    Stream,
    future::{Either, select},
};
use rs_impl::{prelude::*, stage::WindDown};
use tokio::sync::oneshot;

use crate::stream::polling;

/// Tells a stream of a graceful stop.
pub struct StopSignal(Option<oneshot::Receiver<()>>);

impl StopSignal {
    /// What `next` gives, or `None` once the stop has come.
    pub async fn or<T>(&mut self, next: impl Future<Output = T>) -> Option<T> {
        if let Either::Right((next, _)) = select(self.0.as_mut()?, pin!(next)).await {
            return Some(next);
        }
        self.0 = None;
        None
    }
}

/// Emits the stream that `make` gives. That must end by itself after the signal.
pub fn draining<T, S, F>(make: F) -> Source<T, impl SourceDef<Item = T, Mat = ()> + use<T, S, F>>
where
    T: Send + 'static,
    S: Stream<Item = Result<T, Error>> + Send + 'static,
    F: FnOnce(StopSignal) -> S,
{
    let (stop, signal) = oneshot::channel();
    let mut stop = Some(stop);
    polling(make(StopSignal(Some(signal))), move |_| {
        drop(stop.take());
        WindDown::Drain
    })
}
