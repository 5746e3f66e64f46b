//! The bytes that the kit gives to a reader.

use std::{
    fmt, io,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::{Buf, Bytes};
use futures_core::Stream;
use tokio::io::ReadBuf;

use crate::{
    Elements, Rule,
    polling::{case::setting, input::Gate, read::Inputs},
};

/// The input of a [reader](crate::AsyncReadTck). It has the `AsyncRead` and `AsyncBufRead` of both
/// Tokio and futures. It gives few bytes or many, is `Pending` and fails, as a check needs.
pub struct ByteFeed {
    /// What it has made ready, and the rest.
    chunk: Bytes,
    rest: Bytes,
    most: usize,
    pub(super) gate: Gate,
    has_ended: bool,
    _counted: Elements,
}

impl ByteFeed {
    pub(crate) fn new(bytes: Vec<u8>, inputs: &Inputs<'_>) -> Self {
        Self {
            chunk: Bytes::new(),
            rest: bytes.into(),
            most: setting!(inputs.case, Chunks).unwrap_or(4_096).max(1),
            gate: Gate::new(inputs.gates),
            has_ended: false,
            _counted: inputs.elements.clone(),
        }
    }

    /// All its bytes, for a reader that has no input to wait for.
    pub fn into_vec(self) -> Vec<u8> {
        [self.chunk, self.rest].concat()
    }

    /// Its bytes as a stream of chunks.
    pub fn into_chunks(self) -> ChunkFeed {
        let gives_empty = self.rest.len() % 2 == 1;
        ChunkFeed { feed: self, gives_empty, was_empty: false, has_ended: false }
    }

    pub(super) fn remaining(&self) -> usize {
        self.chunk.len() + self.rest.len()
    }

    fn poll_fill(&mut self, cx: &Context<'_>) -> Poll<io::Result<&[u8]>> {
        if self.chunk.is_empty() && !self.has_ended {
            let is_last = self.rest.is_empty();
            ready!(if is_last { self.gate.poll_end(cx) } else { self.gate.poll_pass(cx) });
            self.gate.gates.attempt()?;
            self.chunk = self.rest.split_to(self.most.min(self.rest.len()));
            self.has_ended = is_last;
        }
        Poll::Ready(Ok(&self.chunk))
    }

    fn take(&mut self, size: usize) -> Bytes {
        if size > self.chunk.len() {
            let message = "it consumed more than `poll_fill_buf` had given";
            self.gate.gates.fail("consume", Rule::ExactlyOnce, message);
        }
        self.gate.gates.count_pulled(size as u64);
        self.chunk.copy_to_bytes(size.min(self.chunk.len()))
    }

    fn poll_take(&mut self, cx: &Context<'_>, most: usize) -> Poll<io::Result<Bytes>> {
        let ready = if most == 0 { 0 } else { ready!(self.poll_fill(cx))?.len() };
        Poll::Ready(Ok(self.take(ready.min(most))))
    }
}

impl tokio::io::AsyncRead for ByteFeed {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.poll_take(cx, buffer.remaining()).map_ok(|bytes| buffer.put_slice(&bytes))
    }
}

impl tokio::io::AsyncBufRead for ByteFeed {
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        self.get_mut().poll_fill(cx)
    }

    fn consume(self: Pin<&mut Self>, size: usize) {
        self.get_mut().take(size);
    }
}

impl futures_io::AsyncRead for ByteFeed {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_take(cx, buffer.len()).map_ok(|bytes| {
            buffer[..bytes.len()].copy_from_slice(&bytes);
            bytes.len()
        })
    }
}

impl futures_io::AsyncBufRead for ByteFeed {
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        self.get_mut().poll_fill(cx)
    }

    fn consume(self: Pin<&mut Self>, size: usize) {
        self.get_mut().take(size);
    }
}

impl fmt::Debug for ByteFeed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ByteFeed").field("remaining", &self.remaining()).finish_non_exhaustive()
    }
}

/// A [`ByteFeed`] as a stream of chunks. In some cases every other one is empty.
#[derive(Debug)]
pub struct ChunkFeed {
    pub(super) feed: ByteFeed,
    gives_empty: bool,
    was_empty: bool,
    pub(super) has_ended: bool,
}

impl ChunkFeed {
    /// In the cases with no empty chunks, a body knows of its end as soon as its data is out.
    pub(super) fn end_if_used_up(&mut self) {
        let may_end = !self.gives_empty && !self.feed.gate.gates.goes_silent;
        self.has_ended |= may_end && self.feed.remaining() == 0;
    }
}

impl Stream for ChunkFeed {
    type Item = io::Result<Bytes>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if self.has_ended {
            let message = "it polled its input again after `None`";
            self.feed.gate.gates.fail("the input is polled", Rule::EndCancels, message);
            return Poll::Ready(None);
        }
        if self.gives_empty && !self.was_empty {
            self.was_empty = true;
            return Poll::Ready(Some(Ok(Bytes::new())));
        }
        let chunk = ready!(self.feed.poll_take(cx, usize::MAX))?;
        (self.was_empty, self.has_ended) = (false, chunk.is_empty());
        Poll::Ready((!self.has_ended).then_some(Ok(chunk)))
    }
}
