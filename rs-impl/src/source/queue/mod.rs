mod channel;

use std::{fmt, sync::Arc};

use channel::Channel;
pub use channel::Overflow;
use rs_api::{Error, ErrorKind, Subscriber};

use crate::{
    Source,
    blueprint::{Plan, at_least_one},
    engine::{Context, Driven, Home, Queue, Stage, Step, WindDown},
};

impl<T: Send + 'static> Source<T> {
    /// Materializes a [`QueueSender`], and emits what is offered to it. It holds up to `size`
    /// elements; `overflow` says what happens to one more. The stream runs on a Tokio task.
    ///
    /// - **Emits** when the queue has an element.
    /// - **Completes** after a sender says so, and the queue is empty.
    /// - **Fails** likewise, also when the last sender is dropped without saying so.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let source = Source::queue(16, Overflow::Backpressure);
    /// let (numbers, sum) = source.to_mat(Sink::fold(0, |sum, x| sum + x), Keep::both).run();
    /// numbers.offer(1).await?;
    /// numbers.try_offer(2)?;
    /// numbers.complete();
    /// assert_eq!(sum.await?, 3);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    #[doc(alias("actorRef", "channel"))]
    #[track_caller]
    pub fn queue(size: usize, overflow: Overflow) -> Queued<T> {
        let size = at_least_one("Source::queue", "size", size);
        queued("queue", (size, overflow, Home::Task("Source::queue")))
    }

    /// Like [`queue`](Self::queue), with no task: while there is demand, an offer takes its element
    /// down the stream before it returns. So a burst does not overflow a stream that keeps up, and
    /// no runtime is needed, but the producer does the stream's work.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # fn main() -> Result<(), Error> {
    /// let (numbers, count) = Source::direct_queue(1, Overflow::Fail).to_mat(Sink::count(), Keep::both).run();
    /// (0..100).try_for_each(|number| numbers.try_offer(number))?;
    /// numbers.complete();
    /// assert_eq!(futures::executor::block_on(count)?, 100);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    #[track_caller]
    pub fn direct_queue(size: usize, overflow: Overflow) -> Queued<T> {
        let size = at_least_one("Source::direct_queue", "size", size);
        queued("direct_queue", (size, overflow, Home::Caller))
    }
}

type Queued<T> = Source<T, Plan<(usize, Overflow, Home), Driven<Dequeue<T>>, QueueSender<T>>>;

fn queued<T>(name: &'static str, settings: (usize, Overflow, Home)) -> Queued<T> {
    Source::from_def(Plan::new(name, settings, |(size, overflow, home)| {
        let channel = Arc::new(Channel::new(size));
        let stage = Dequeue { channel: channel.clone(), taken: Queue::default(), home };
        (Driven(stage), QueueSender(Arc::new(Senders { channel, size, overflow })))
    }))
}

/// Feeds a [`Source::queue`]. Clones feed the same one.
///
/// An element that was accepted is emitted, unless the stream is cancelled or the overflow
/// strategy drops it later. One that is refused is handed back.
#[must_use = "dropping the last sender fails the stream"]
#[doc(alias("SourceQueue", "BoundedSourceQueue"))]
pub struct QueueSender<T>(Arc<Senders<T>>);

struct Senders<T> {
    channel: Arc<Channel<T>>,
    size: usize,
    overflow: Overflow,
}

impl<T> QueueSender<T> {
    /// Puts `item` in the queue. With [`Overflow::Backpressure`] it waits for room, in turn with
    /// other senders. With any other strategy it is [`try_offer`](Self::try_offer).
    ///
    /// If the future is dropped, `item` goes with it, unsent. In a `select!`, use
    /// [`reserve`](Self::reserve).
    ///
    /// # Errors
    ///
    /// As for `try_offer`.
    pub async fn offer(&self, item: T) -> Result<(), OfferError<T>> {
        // A producer that never finds the queue full must still let the stream run.
        tokio::task::coop::consume_budget().await;
        match self.try_offer(item) {
            Err(OfferError::Full(item)) if self.0.overflow == Overflow::Backpressure => {
                match self.reserve().await {
                    Ok(permit) => permit.send(item),
                    Err(cause) => Err(OfferError::Closed(item, cause)),
                }
            }
            answer => answer,
        }
    }

    /// Puts `item` in the queue without waiting.
    ///
    /// # Errors
    ///
    /// If the queue is closed, or it is full and the overflow strategy makes no room.
    pub fn try_offer(&self, item: T) -> Result<(), OfferError<T>> {
        let Senders { channel, size, overflow } = &*self.0;
        channel.try_push(item, *overflow).map_err(|item| {
            if *overflow == Overflow::Fail {
                channel.close(Err(Overflow::error(*size)));
            }
            self.refusal(item)
        })
    }

    /// Waits for a place in the queue, whatever the overflow strategy. If the future is dropped,
    /// nothing is lost.
    ///
    /// # Errors
    ///
    /// Why the queue is closed, if it is.
    pub async fn reserve(&self) -> Result<Permit<'_, T>, Error> {
        match self.0.channel.reserve().await {
            true => Ok(Permit(Some(self))),
            false => Err(self.why_closed().expect("only a closed queue refuses a place")),
        }
    }

    /// Closes the queue. The stream completes after the elements that it holds.
    pub fn complete(&self) {
        self.0.channel.close(Ok(()));
    }

    /// Closes the queue. The stream fails after the elements that it holds.
    pub fn fail(&self, error: impl Into<Box<dyn std::error::Error + Send + Sync>>) {
        self.0.channel.close(Err(Error::new(error)));
    }

    fn why_closed(&self) -> Option<Error> {
        let completed = || Error::with_kind(ErrorKind::Cancelled, "the queue has been completed");
        Some(self.0.channel.end()?.err().unwrap_or_else(completed))
    }

    fn refusal(&self, item: T) -> OfferError<T> {
        match self.why_closed() {
            Some(cause) => OfferError::Closed(item, cause),
            None => OfferError::Full(item),
        }
    }
}

impl<T> Clone for QueueSender<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> fmt::Debug for QueueSender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueueSender").finish_non_exhaustive()
    }
}

impl<T> Drop for Senders<T> {
    fn drop(&mut self) {
        let message = "the queue's last sender was dropped before `complete` or `fail`";
        self.channel.close(Err(Error::with_kind(ErrorKind::Abandoned, message)));
    }
}

/// A place in a queue, from [`QueueSender::reserve`]. Dropping it frees the place.
#[must_use]
pub struct Permit<'a, T>(Option<&'a QueueSender<T>>);

impl<T> Permit<'_, T> {
    /// Puts `item` in its place.
    ///
    /// # Errors
    ///
    /// If the queue has been closed meanwhile.
    pub fn send(mut self, item: T) -> Result<(), OfferError<T>> {
        let sender = self.0.take().expect("a permit is used once");
        sender.0.channel.push(item).map_err(|item| sender.refusal(item))
    }
}

impl<T> fmt::Debug for Permit<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Permit").finish_non_exhaustive()
    }
}

impl<T> Drop for Permit<'_, T> {
    fn drop(&mut self) {
        self.0.inspect(|sender| sender.0.channel.release());
    }
}

/// An element that a queue has refused, and why.
#[doc(alias = "QueueOfferResult")]
pub enum OfferError<T> {
    /// The queue is full.
    Full(T),
    /// The queue takes nothing more: it was completed or failed, or its stream has ended.
    Closed(T, Error),
}

impl<T> OfferError<T> {
    /// The element.
    pub fn into_inner(self) -> T {
        let (Self::Full(item) | Self::Closed(item, _)) = self;
        item
    }
}

impl<T> fmt::Debug for OfferError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full(_) => f.write_str("Full(..)"),
            Self::Closed(_, cause) => write!(f, "Closed(.., {cause:?})"),
        }
    }
}

impl<T> fmt::Display for OfferError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full(_) => f.write_str("the queue is full"),
            Self::Closed(_, cause) => write!(f, "the queue is closed: {cause}"),
        }
    }
}

impl<T> std::error::Error for OfferError<T> {}

/// Drops the element.
impl<T> From<OfferError<T>> for Error {
    fn from(refusal: OfferError<T>) -> Self {
        match refusal {
            OfferError::Closed(_, cause) => cause,
            full => Self::with_kind(ErrorKind::LimitExceeded, full.to_string()),
        }
    }
}

pub struct Dequeue<T> {
    channel: Arc<Channel<T>>,
    taken: Queue<T>,
    home: Home,
}

impl<T: Send + 'static> Stage for Dequeue<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        match self.channel.emit(&mut self.taken, cx) {
            Step::Fail(error) => Err(error),
            step => Ok(step),
        }
    }

    fn home(&self) -> Home {
        self.home
    }

    fn wind_down(&mut self, end: &Result<(), Error>) -> WindDown {
        let was_open = self.channel.end().is_none();
        self.channel.close(end.clone());
        if was_open { WindDown::Drain } else { WindDown::Ignore }
    }

    fn halted(&mut self, cause: &Error) {
        self.channel.close(Err(cause.clone()));
    }
}

impl<T> Drop for Dequeue<T> {
    fn drop(&mut self) {
        self.channel.close(Err(crate::running::cancelled()));
        self.channel.clear();
    }
}
