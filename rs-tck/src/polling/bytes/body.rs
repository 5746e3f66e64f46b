//! An HTTP body: the one that the kit gives to an adaptor, and the one that it reads.

use std::{
    fmt, io,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::{Buf, Bytes};
use futures_core::Stream;
use http::{HeaderMap, HeaderName, HeaderValue};
use http_body::{Body, Frame, SizeHint};

use super::{ByteFeed, ChunkFeed, Received, content::wrong};
use crate::polling::read::{Output, Reader};

const TRAILER: HeaderName = HeaderName::from_static("rs-tck");

/// The input of a [body adaptor](crate::BodyTck::adaptor). Its frames are short, long or empty, and
/// in some cases it has trailers. It is `Pending` and fails as a check needs. Its `size_hint` is
/// exact.
#[derive(Debug)]
pub struct BodyFeed {
    data: ChunkFeed,
    trailers: Option<HeaderMap>,
}

impl BodyFeed {
    pub(crate) fn new(data: ByteFeed, has_trailers: bool) -> Self {
        let trailers = || HeaderMap::from_iter([(TRAILER, HeaderValue::from_static("whole"))]);
        Self { data: data.into_chunks(), trailers: has_trailers.then(trailers) }
    }
}

impl Body for BodyFeed {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        if !self.data.has_ended
            && let Some(chunk) = ready!(Pin::new(&mut self.data).poll_next(cx))
        {
            self.data.end_if_used_up();
            return Poll::Ready(Some(chunk.map(Frame::data)));
        }
        Poll::Ready(self.trailers.take().map(Frame::trailers).map(Ok))
    }

    fn is_end_stream(&self) -> bool {
        self.data.has_ended && self.trailers.is_none()
    }

    fn size_hint(&self) -> SizeHint {
        match self.data.feed.gate.gates.goes_silent {
            true => SizeHint::new(),
            false => SizeHint::with_exact(self.data.feed.remaining() as u64),
        }
    }
}

pub struct BodyReader<B> {
    body: Pin<Box<B>>,
    received: Received,
    /// The kit's trailers have yet to come.
    owes_trailers: bool,
    has_had_trailers: bool,
}

impl<B> BodyReader<B> {
    pub fn new(body: B, received: Received, owes_trailers: bool) -> Self {
        Self { body: Box::pin(body), received, owes_trailers, has_had_trailers: false }
    }
}

impl<B: Body<Error: fmt::Debug>> Reader for BodyReader<B> {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Output> {
        let frame = ready!(self.body.as_mut().poll_frame(cx));
        Poll::Ready(match frame.map(|frame| frame.map(Frame::into_data)) {
            Some(Err(error)) => Output::Failure(format!("{error:?}")),
            Some(Ok(_)) if self.has_had_trailers => wrong("a frame came after its trailers"),
            Some(Ok(Ok(mut data))) => self.received.push(&data.copy_to_bytes(data.remaining())),
            Some(Ok(Err(frame))) => {
                self.has_had_trailers = true;
                self.owes_trailers &=
                    !frame.trailers_ref().is_some_and(|it| it.contains_key(TRAILER));
                Output::Some
            }
            None if self.owes_trailers && Some(self.delivered()) >= self.due() => {
                wrong("it ended without the trailers of its input")
            }
            None => self.received.end(),
        })
    }

    fn taken(&self) -> u64 {
        self.received.taken()
    }

    fn delivered(&self) -> u64 {
        self.received.delivered()
    }

    fn due(&self) -> Option<u64> {
        self.received.due()
    }

    fn hint(&self) -> Option<(usize, Option<usize>)> {
        let (hint, size) = (self.body.size_hint(), |it| usize::try_from(it).unwrap_or(usize::MAX));
        Some((size(hint.lower()), hint.upper().map(size)))
    }

    fn is_terminated(&self) -> bool {
        self.body.is_end_stream()
    }
}
