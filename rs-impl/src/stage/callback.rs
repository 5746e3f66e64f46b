use crate::{Overflow, QueueSender, Source, engine::Inlet};

impl<T: Send + 'static> Inlet<T> {
    /// An inlet that any thread or task can feed, through a [queue](Source::queue) of `size`.
    /// Materialize the sender, to let code outside the stream call into the stage.
    ///
    /// The inlet fails if the last sender is dropped before [`complete`](QueueSender::complete). A
    /// stage that does not mind need not look at its end.
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    #[doc(alias("AsyncCallback", "getAsyncCallback"))]
    #[track_caller]
    pub fn callback(size: usize) -> (QueueSender<T>, Self) {
        let (messages, sender) = Source::queue(size, Overflow::Backpressure).pre_materialize();
        (sender, Self::from_publisher(messages))
    }
}
