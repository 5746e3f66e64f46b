//! Server-sent events.

use std::{
    task::{Poll, ready},
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt, stream::poll_fn};
use http::{
    HeaderValue, Response,
    header::{CACHE_CONTROL, CONTENT_TYPE},
};
use rs_impl::prelude::*;
/// One event, as it is written: a field that it lacks is not filled in from an earlier one.
pub use sse_stream::Sse as Event;
use sse_stream::{EncodeError, SseByteStream};

use super::{PublisherBody, to_body};
use crate::stream::{from_try_stream, to_stream};

/// The most bytes that [`decode`] lets one event have.
const MAX_EVENT: usize = 1 << 20;

/// The pause that the HTML standard suggests, against proxies that close idle connections.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// A stream may start with it, and the parser skips it.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What a stream may send. A stream that has no comments can be one of plain [`Event`]s.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// use rs_interop::http::sse::{Event, Message, encode};
///
/// let messages = [Message::Comment("hello".into()), Event::default().data("1").into()];
/// let chunks = encode(Source::from_iter(messages)).run_collect::<Vec<_>>().await?;
/// assert_eq!(chunks, [": hello\n\n", "data: 1\n\n"]);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    /// An event.
    Event(Event),
    /// Any text, which clients ignore. Each of its lines is written as a comment.
    Comment(String),
}

impl From<Event> for Message {
    fn from(event: Event) -> Self {
        Self::Event(event)
    }
}

impl Message {
    fn into_bytes(self) -> Result<Bytes, EncodeError> {
        match self {
            Self::Event(event) => event.encode(),
            Self::Comment(text) => {
                let lines = text.replace("\r\n", "\n").replace(['\r', '\n'], "\n: ");
                Ok(format!(": {lines}\n\n").into())
            }
        }
    }
}

/// Turns each [`Event`] or [`Message`] into its bytes.
///
/// Data may have any text; each kind of line break in it arrives as `\n`. A line break in the name
/// or the id, or a NUL in the id, fails the stream, since the format has no way to write one.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// use rs_interop::http::sse::{Event, decode, encode};
///
/// let event = Event::default().event("note").data("two\n\ndata: lines");
/// assert_eq!(decode(encode(Source::single(event.clone()))).run_collect::<Vec<_>>().await?, [event]);
/// # Ok(()) }
/// ```
pub fn encode<P>(events: P) -> Source<Bytes, impl SourceDef<Item = Bytes, Mat = ()>>
where
    P: Publisher<Item: Into<Message>> + Send + 'static,
{
    Source::from_publisher(events).try_map(|message| message.into().into_bytes())
}

/// A response that [encodes](encode) `events`, with the headers that browsers need. An axum handler
/// can return it as it is.
///
/// After each 15 seconds of silence it sends an empty comment, so that proxies keep the connection
/// open. That needs a Tokio runtime with timers.
pub fn to_response<P>(events: P) -> Response<PublisherBody<impl Publisher<Item = Bytes> + Send>>
where
    P: Publisher<Item: Into<Message>> + Send + 'static,
{
    to_response_with(events, KEEP_ALIVE)
}

/// Like [`to_response`], with a comment after each `keep_alive` of silence. For none, give
/// `Duration::MAX`.
///
/// # Panics
///
/// If `keep_alive` is 0.
#[track_caller]
pub fn to_response_with<P>(
    events: P,
    keep_alive: Duration,
) -> Response<PublisherBody<impl Publisher<Item = Bytes> + Send>>
where
    P: Publisher<Item: Into<Message>> + Send + 'static,
{
    let chunks = encode(events).keep_alive(keep_alive, || Bytes::from_static(b":\n\n"));
    let mut response = Response::new(to_body(chunks));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"));
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response
}

/// Emits the events in `chunks`, however those are cut, and skips comments.
///
/// It is stricter than the WHATWG's rules for browsers, and fails:
///
/// - at a field that is not UTF-8, where a browser puts in U+FFFD;
/// - if the bytes end inside an event, which a browser drops;
/// - at an event of more than 1 MiB with the comments inside it, or one comment line of that size.
///
/// It also emits an event that has no data, which a browser does not dispatch.
pub fn decode<P>(chunks: P) -> Source<Event, impl SourceDef<Item = Event, Mat = ()>>
where
    P: Publisher<Item: Into<Bytes>> + Send + 'static,
{
    decode_up_to(chunks, MAX_EVENT)
}

/// Like [`decode`], with a limit of `max_len` bytes for the lines of one event.
///
/// # Panics
///
/// If `max_len` is 0.
#[track_caller]
pub fn decode_up_to<P>(
    chunks: P,
    max_len: usize,
) -> Source<Event, impl SourceDef<Item = Event, Mat = ()>>
where
    P: Publisher<Item: Into<Bytes>> + Send + 'static,
{
    assert!(max_len > 0, "`decode_up_to` needs a limit of at least 1 byte");
    let (mut chunks, mut meter) = (to_stream(chunks).read_ahead(16), Meter::new());
    let measured =
        poll_fn(move |cx| {
            if meter.len() > max_len {
                let message = format!("an event is longer than the limit of {max_len} bytes");
                return Poll::Ready(Some(Err(Error::with_kind(ErrorKind::LimitExceeded, message))));
            }
            Poll::Ready(match ready!(chunks.poll_item(cx))?.map(Into::<Bytes>::into) {
                // The events before one that is too long still go through.
                Some(chunk) => Some(Ok(chunk
                    .slice(..chunk.iter().take_while(|&&it| meter.count(it) <= max_len).count()))),
                None if meter.is_inside_an_event() => {
                    Some(Err(Error::new("the stream ended inside an event")))
                }
                None => None,
            })
        });
    let events = SseByteStream::new(measured).map_err(|error| match error {
        sse_stream::Error::Body(ours) => Error::new(ours),
        malformed => Error::new(malformed),
    });
    // A graceful stop ends the stream after the last whole event.
    from_try_stream(events.take_while(|event| {
        std::future::ready(!event.as_ref().is_err_and(|error| error.kind() == ErrorKind::Stopped))
    }))
}

/// Measures the event that is being read, since the parser has no limit of its own.
#[derive(Default)]
struct Meter {
    /// What may yet come of a byte order mark.
    mark: &'static [u8],
    earlier_lines: usize,
    line: usize,
    is_comment: bool,
    follows_a_return: bool,
}

impl Meter {
    fn new() -> Self {
        Self { mark: BYTE_ORDER_MARK, ..Self::default() }
    }

    /// Takes in one byte, and returns the length so far.
    fn count(&mut self, byte: u8) -> usize {
        if let Some(rest) = std::mem::take(&mut self.mark).strip_prefix(&[byte]) {
            self.mark = rest;
            return 0;
        }
        match (byte, std::mem::replace(&mut self.follows_a_return, byte == b'\r')) {
            (b'\n', true) => {}
            (b'\n' | b'\r', _) => {
                // Comments keep an idle stream alive, so between events there may be any number.
                let kept = if self.is_comment && self.earlier_lines == 0 { 0 } else { self.line };
                self.earlier_lines = if self.line == 0 { 0 } else { self.earlier_lines + kept };
                (self.line, self.is_comment) = (0, false);
            }
            _ => {
                self.is_comment |= self.line == 0 && byte == b':';
                self.line += 1;
            }
        }
        self.len()
    }

    fn len(&self) -> usize {
        self.earlier_lines + self.line
    }

    fn is_inside_an_event(&self) -> bool {
        self.earlier_lines > 0 || self.line > 0 && !self.is_comment
    }
}
