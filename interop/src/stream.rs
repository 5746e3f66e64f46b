//! futures' `Stream` and `TryStream`.

use std::{
    fmt,
    pin::Pin,
    task::{self, Poll, ready},
};

use futures_util::{Stream, StreamExt, TryStream, TryStreamExt, stream::FusedStream};
use rs_impl::{prelude::*, stage::*};
use sync_wrapper::SyncWrapper;

/// Emits the elements of `stream`, which is polled on a Tokio task, and only while there is demand.
/// A cancel drops it, and so does a graceful stop.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let numbers = rs_interop::stream::from_stream(futures::stream::iter(1..=2));
/// assert_eq!(numbers.run_collect::<Vec<_>>().await?, [1, 2]);
/// # Ok(()) }
/// ```
pub fn from_stream<S>(stream: S) -> Source<S::Item, impl SourceDef<Item = S::Item, Mat = ()>>
where
    S: Stream<Item: Send + 'static> + Send + 'static,
{
    from_try_stream(stream.map(Ok::<_, Error>))
}

/// Like [`from_stream`], and the first `Err` fails the stream.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let numbers = futures::stream::iter(["1", "x"].map(str::parse::<u8>));
/// let error = rs_interop::stream::from_try_stream(numbers).run_collect::<Vec<_>>().await.unwrap_err();
/// assert!(error.downcast_ref::<std::num::ParseIntError>().is_some());
/// # Ok(()) }
/// ```
pub fn from_try_stream<S>(stream: S) -> Source<S::Ok, impl SourceDef<Item = S::Ok, Mat = ()>>
where
    S: TryStream<Ok: Send + 'static, Error: Into<Box<dyn std::error::Error + Send + Sync>>>
        + Send
        + 'static,
{
    polling(stream.into_stream().map_err(Error::new), |_| WindDown::Complete)
}

/// Emits `stream`, and asks `wind_down` what to do about a graceful stop.
pub(crate) fn polling<T, S, W>(
    stream: S,
    wind_down: W,
) -> Source<T, impl SourceDef<Item = T, Mat = ()>>
where
    T: Send + 'static,
    S: Stream<Item = Result<T, Error>> + Send + 'static,
    W: FnMut(Pin<&mut S>) -> WindDown + Send + 'static,
{
    Source::from_stage(|| FromStream(Box::pin(stream), wind_down))
}

struct FromStream<S, W>(Pin<Box<S>>, W);

impl<T, S, W> Stage for FromStream<S, W>
where
    T: Send + 'static,
    S: Stream<Item = Result<T, Error>> + Send + 'static,
    W: FnMut(Pin<&mut S>) -> WindDown + Send + 'static,
{
    type Item = T;

    #[inline]
    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let (waker, mut next) = (cx.waker().clone(), Ok(Step::Wait));
        cx.emit_each(|| {
            match self.0.as_mut().poll_next(&mut task::Context::from_waker(&waker)) {
                Poll::Ready(Some(Ok(item))) => return Some(item),
                Poll::Ready(Some(Err(error))) => next = Err(error),
                Poll::Ready(None) => next = Ok(Step::Complete),
                Poll::Pending => {}
            }
            None
        });
        next
    }

    fn wind_down(&mut self, _: &Result<(), Error>) -> WindDown {
        self.1(self.0.as_mut())
    }

    fn length(&self) -> Length {
        Length::of(self.0.size_hint())
    }

    fn home(&self) -> Home {
        Home::Task("from_stream")
    }
}

/// Reads `publisher` as a stream, on any executor. It subscribes when it is first polled.
///
/// A failure is the last item, after the elements before it. Dropping a `next()` future loses
/// nothing, and dropping the stream cancels.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// use futures::TryStreamExt;
///
/// let numbers = rs_interop::stream::to_stream(Source::from_iter(1..=2)).read_ahead(1);
/// assert_eq!(numbers.try_collect::<Vec<_>>().await?, [1, 2]);
/// # Ok(()) }
/// ```
pub fn to_stream<P: Publisher>(publisher: P) -> PublisherStream<P> {
    let state = State::Unsubscribed { publisher, read_ahead: 256 };
    PublisherStream { state: SyncWrapper::new(Some(state)), has_ended: false }
}

/// A publisher as a `Stream`. Made by [`to_stream`].
#[must_use = "a stream does nothing until it is polled"]
pub struct PublisherStream<P: Publisher> {
    /// `None` after `subscribe` has panicked.
    state: SyncWrapper<Option<State<P>>>,
    has_ended: bool,
}

enum State<P: Publisher> {
    Unsubscribed { publisher: P, read_ahead: usize },
    Subscribed(QueueReceiver<P::Item>),
}

impl<P: Publisher> PublisherStream<P> {
    /// Sets how many elements may be requested and not yet read. The default is 256.
    ///
    /// # Panics
    ///
    /// If `elements` is 0, or the stream has been polled.
    #[track_caller]
    pub fn read_ahead(mut self, elements: usize) -> Self {
        assert!(elements > 0, "`read_ahead` needs at least 1 element");
        match self.state.get_mut() {
            Some(State::Unsubscribed { read_ahead, .. }) => *read_ahead = elements,
            _ => panic!("`read_ahead` must be set before the stream is polled"),
        }
        self
    }

    /// The next element, or else the end, on this and every later call.
    #[inline]
    pub(crate) fn poll_item(
        &mut self,
        cx: &mut task::Context<'_>,
    ) -> Poll<Result<Option<P::Item>, Error>> {
        if !matches!(self.state.get_mut(), Some(State::Subscribed(_))) {
            self.subscribe();
        }
        match self.state.get_mut() {
            Some(State::Subscribed(queue)) => queue.poll_next(cx),
            _ => Poll::Ready(Err(Error::abandoned())),
        }
    }

    #[cold]
    pub(crate) fn subscribe(&mut self) {
        let state = self.state.get_mut();
        if let Some(State::Unsubscribed { publisher, read_ahead }) = state.take() {
            let (subscriber, queue) = Sink::queue(read_ahead).into_subscriber();
            publisher.subscribe(subscriber);
            *state = Some(State::Subscribed(queue));
        }
    }
}

/// Nothing in it is ever pinned.
impl<P: Publisher> Unpin for PublisherStream<P> {}

impl<P: Publisher> Stream for PublisherStream<P> {
    type Item = Result<P::Item, Error>;

    #[inline]
    fn poll_next(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Option<Self::Item>> {
        if self.has_ended {
            return Poll::Ready(None);
        }
        let item = ready!(self.poll_item(cx)).transpose();
        self.has_ended = !matches!(item, Some(Ok(_)));
        Poll::Ready(item)
    }
}

impl<P: Publisher> FusedStream for PublisherStream<P> {
    fn is_terminated(&self) -> bool {
        self.has_ended
    }
}

impl<P: Publisher> fmt::Debug for PublisherStream<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PublisherStream").finish_non_exhaustive()
    }
}
