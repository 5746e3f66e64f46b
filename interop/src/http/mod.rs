//! `http_body::Body`, which hyper, axum and reqwest take and give, and server-sent events.

pub mod sse;

use std::{
    fmt, iter,
    pin::Pin,
    task::{Context, Poll, ready},
};

use futures_util::stream::poll_fn;
use http_body::{Body, Frame, SizeHint};
use rs_impl::{prelude::*, stage::WindDown};

use crate::stream::{PublisherStream, polling, to_stream};

/// Emits the data of `body`, and reads only while there is demand. Trailers are skipped. An error
/// of the body fails the stream, and a cancel drops the body.
///
/// A cut connection is such an error if the body has a length or is chunked, and always in HTTP/2.
/// An HTTP/1 response with neither ends where its connection closes, so nothing can tell that a
/// close came early: the stream completes. Check such content itself, as `gunzip` does.
///
/// A graceful stop fails it with [`Stopped`](ErrorKind::Stopped), as it does [`Source::file`].
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let body = axum::body::Body::from("one\ntwo");
/// assert_eq!(rs_interop::http::from_body(body).lines().run_collect::<Vec<_>>().await?, ["one", "two"]);
/// # Ok(()) }
/// ```
pub fn from_body<B>(body: B) -> Source<B::Data, impl SourceDef<Item = B::Data, Mat = ()>>
where
    B: Body<Data: Send + 'static, Error: Into<Box<dyn std::error::Error + Send + Sync>>>
        + Send
        + 'static,
{
    let mut body = Box::pin(body);
    let chunks = poll_fn(move |cx| {
        loop {
            match ready!(body.as_mut().poll_frame(cx).map_err(unwrapped)?).map(Frame::into_data) {
                Some(Err(_trailers)) => {}
                data => return Poll::Ready(data.and_then(Result::ok).map(Ok::<_, Error>)),
            }
        }
    });
    polling(chunks, |_| WindDown::Cut)
}

/// axum and reqwest wrap a body's error in one of their own.
fn unwrapped(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    let error = Error::new(error);
    let ours = iter::successors(error.source(), |it| it.source())
        .find_map(|it| it.downcast_ref::<Error>());
    ours.unwrap_or(&error).clone()
}

/// Makes a body of `publisher`'s chunks, up to 16 of which are prefetched. It subscribes when it is
/// first polled, and cancels when it is dropped, as it is when the client goes away.
///
/// A failure is the body's error, at which hyper aborts the message.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// use axum::body::Body;
///
/// let chunks = Source::from_iter(["one ", "two"]);
/// let body = Body::new(rs_interop::http::to_body(chunks).length(7));
/// assert_eq!(axum::body::to_bytes(body, 99).await.unwrap(), "one two");
/// # Ok(()) }
/// ```
pub fn to_body<P: Publisher<Item: Into<Bytes>>>(publisher: P) -> PublisherBody<P> {
    PublisherBody {
        chunks: to_stream(publisher).read_ahead(16),
        length: None,
        taken: 0,
        last: None,
        failure: None,
    }
}

/// A publisher as an HTTP body. Made by [`to_body`].
#[must_use = "a body does nothing until it is polled"]
pub struct PublisherBody<P: Publisher> {
    chunks: PublisherStream<P>,
    length: Option<u64>,
    /// How many bytes have come from the publisher.
    taken: u64,
    /// The chunk that makes up the length. It is held back until the publisher has completed.
    last: Option<Bytes>,
    /// Held back for one poll.
    failure: Option<Error>,
}

impl<P: Publisher> PublisherBody<P> {
    /// Says how many bytes there are, for a `Content-Length`. Without it the body is chunked.
    ///
    /// It is an error if the publisher has more or fewer. The last chunk is sent only once the
    /// publisher has completed, so that a late failure cannot pass for a whole body. For the same
    /// reason a length of 0 is checked, and not announced.
    pub fn length(self, bytes: u64) -> Self {
        Self { length: Some(bytes), ..self }
    }
}

impl<P: Publisher<Item: Into<Bytes>>> PublisherBody<P> {
    fn poll_chunk(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Bytes, Error>>> {
        let Self { chunks, length, taken, last, .. } = self;
        let chunk = loop {
            if let Some(length) = length.filter(|length| *taken > *length) {
                break Some(Err(Error::new(format!(
                    "the body is longer than its length of {length}"
                ))));
            }
            let Some(chunk) = ready!(chunks.poll_item(cx))?.map(Into::<Bytes>::into) else {
                let short = |length| {
                    Error::new(format!("the body ended after {taken} of its {length} bytes"))
                };
                break length
                    .filter(|length| *taken < *length)
                    .map(short)
                    .map(Err)
                    .or(last.take().map(Ok));
            };
            *taken += chunk.len() as u64;
            match length {
                _ if chunk.is_empty() => {}
                Some(length) if *taken >= *length => *last = Some(chunk),
                _ => break Some(Ok(chunk)),
            }
        };
        Poll::Ready(chunk)
    }
}

impl<P: Publisher<Item: Into<Bytes>>> Body for PublisherBody<P> {
    type Data = Bytes;
    type Error = Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Error>>> {
        let this = self.get_mut();
        if let Some(error) = this.failure.take() {
            return Poll::Ready(Some(Err(error)));
        }
        match ready!(this.poll_chunk(cx)).transpose() {
            Ok(chunk) => Poll::Ready(chunk.map(Frame::data).map(Ok)),
            Err(error) => {
                // hyper drops what it has buffered at an error, and writes it out at a pause.
                this.failure = Some(error);
                cx.waker().wake_by_ref();
                Poll::Pending
            }
        }
    }

    fn size_hint(&self) -> SizeHint {
        let sent = self.taken - self.last.as_ref().map_or(0, |last| last.len() as u64);
        // hyper would not poll a body that says it is empty.
        self.length
            .filter(|length| *length > 0)
            .map(|length| SizeHint::with_exact(length.saturating_sub(sent)))
            .unwrap_or_default()
    }
}

impl<P: Publisher> fmt::Debug for PublisherBody<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PublisherBody").field("length", &self.length).finish_non_exhaustive()
    }
}
