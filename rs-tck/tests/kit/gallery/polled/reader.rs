//! A buffered reader of a stream of chunks.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};

use bytes::{Buf, Bytes};
use futures::{StreamExt, stream::LocalBoxStream};
use rs_tck::ByteFeed;
use tokio::io::{AsyncBufRead, AsyncRead, ReadBuf};

use super::super::{Rules, Specimen};
use super::Wraps;
use Fault::*;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    PollsEndedInput,
    EmptyChunkIsEnd,
    ErrorIsEnd,
    KeepsFirstWaker,
    LosesRestOfChunk,
    OverwritesFilledPart,
    /// Takes a read of nothing for the end, even if that is because there was no room.
    FullBufferIsEnd,
    /// Gives nothing until it has four bytes.
    HoldsShortChunks,
    ConsumesAll,
    /// `poll_fill_buf` fetches a new chunk even if some of the last is left.
    AlwaysRefills,
}

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    ThreeBytesAtATime,
}

pub struct Reader {
    fault: Option<Fault>,
    quirk: Option<Quirk>,
    input: LocalBoxStream<'static, io::Result<Bytes>>,
    chunk: Bytes,
    ended: bool,
    first_waker: Option<Waker>,
}

impl Reader {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    /// Gives how many bytes of `chunk` are on offer.
    fn fill(&mut self, cx: &Context<'_>) -> Poll<io::Result<usize>> {
        let first = self.first_waker.get_or_insert_with(|| cx.waker().clone()).clone();
        let waker = if self.has(KeepsFirstWaker) { &first } else { cx.waker() };
        let enough = if self.has(HoldsShortChunks) { 4 } else { 1 };
        self.ended &= !self.has(PollsEndedInput);
        while self.chunk.len() < enough && !self.ended {
            match ready!(self.input.poll_next_unpin(&mut Context::from_waker(waker))) {
                Some(Ok(chunk)) if chunk.is_empty() && self.has(EmptyChunkIsEnd) => break,
                Some(Ok(chunk)) => self.chunk = [&self.chunk[..], &chunk].concat().into(),
                Some(Err(error)) if !self.has(ErrorIsEnd) => return Poll::Ready(Err(error)),
                _ => self.ended = true,
            }
        }
        let most = if self.quirk == Some(Quirk::ThreeBytesAtATime) { 3 } else { usize::MAX };
        Poll::Ready(Ok(self.chunk.len().min(most)))
    }
}

impl AsyncRead for Reader {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let count = ready!(self.fill(cx))?.min(buf.remaining());
        if self.has(OverwritesFilledPart) {
            buf.clear();
        }
        buf.put_slice(&self.chunk.split_to(count));
        if self.has(LosesRestOfChunk) {
            self.chunk.clear();
        }
        self.ended |= count == 0 && self.has(FullBufferIsEnd);
        Poll::Ready(Ok(()))
    }
}

impl AsyncBufRead for Reader {
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        let this = self.get_mut();
        if this.has(AlwaysRefills) {
            this.chunk.clear();
        }
        this.fill(cx).map_ok(|count| &this.chunk[..count])
    }

    fn consume(mut self: Pin<&mut Self>, count: usize) {
        let count = if self.has(ConsumesAll) { self.chunk.len() } else { count };
        self.chunk.advance(count);
    }
}

fn specimen(
    name: &'static str,
    rules: Rules,
    fault: Option<Fault>,
    quirk: Option<Quirk>,
) -> Wraps<ByteFeed, Reader> {
    let make = move |input: ByteFeed| {
        let input = input.into_chunks().boxed_local();
        Reader { fault, quirk, input, chunk: Bytes::new(), ended: false, first_waker: None }
    };
    Specimen { name, rules, racy: false, make: Arc::new(make) }
}

/// To be checked as an `AsyncRead`.
pub fn readers() -> Vec<Wraps<ByteFeed, Reader>> {
    let faulty = |name, rules: Rules, fault| specimen(name, rules, Some(fault), None);
    vec![
        specimen("plain_reader", &[], None, None),
        faulty("reader_polls_its_ended_input", &["2.4"], PollsEndedInput),
        faulty("reader_takes_an_empty_chunk_for_the_end", &["R4"], EmptyChunkIsEnd),
        faulty("reader_takes_an_error_for_the_end", &["4.2"], ErrorIsEnd),
        faulty("reader_keeps_its_first_waker", &["P2"], KeepsFirstWaker),
        faulty("reader_loses_the_rest_of_a_chunk", &["R4"], LosesRestOfChunk),
        faulty("reader_overwrites_what_was_filled", &["R4"], OverwritesFilledPart),
        faulty("reader_takes_a_full_buffer_for_the_end", &["R4"], FullBufferIsEnd),
        faulty("reader_holds_short_chunks", &["P12"], HoldsShortChunks),
    ]
}

/// To be checked as an `AsyncBufRead`.
pub fn buf_readers() -> Vec<Wraps<ByteFeed, Reader>> {
    vec![
        specimen("buf_reader_offers_three_bytes", &[], None, Some(Quirk::ThreeBytesAtATime)),
        specimen("buf_reader_consumes_all", &["R4"], Some(ConsumesAll), None),
        specimen("buf_reader_always_refills", &["R4"], Some(AlwaysRefills), None),
    ]
}
