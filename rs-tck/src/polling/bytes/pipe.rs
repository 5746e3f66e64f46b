//! The writer that the kit gives to a writer.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    task::{Context, Poll, ready},
};

use futures_core::Stream;
use futures_sink::Sink;

use super::Read;
use crate::{
    Elements, Pipe,
    PollStep::WriteZero,
    polling::{case::setting, write::Outputs},
};

/// The inner writer of a [writer](crate::AsyncWriteTck). It has the `AsyncWrite` of both Tokio and
/// futures. It takes few bytes or many, holds some until it is flushed, is `Pending` and fails, as
/// a check needs.
#[derive(Debug)]
pub struct BytePipe {
    pipe: Pipe<Vec<u8>>,
    most: usize,
    /// Where a write would fail, it takes no more bytes instead.
    may_fill_up: bool,
    is_full: bool,
    _counted: Elements,
}

impl BytePipe {
    pub(crate) fn new(outputs: &Outputs<'_>) -> (Self, Read) {
        let (pipe, mut far_end) = Pipe::new(2, outputs.gates);
        let most = setting!(outputs.case, Chunks).unwrap_or(4_096).clamp(1, super::reader::MOST);
        let read: Read = Box::new(move |cx, buffer, _| {
            let chunk = ready!(Pin::new(&mut far_end).poll_next(cx));
            let chunk: Vec<_> = chunk.unwrap_or_default();
            buffer[..chunk.len()].copy_from_slice(&chunk);
            Poll::Ready(Ok(chunk.len()))
        });
        let (may_fill_up, _counted) = (outputs.case.has(WriteZero), outputs.elements.clone());
        (Self { pipe, most, may_fill_up, is_full: false, _counted }, read)
    }

    fn poll_take(
        &mut self,
        cx: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        if self.is_full || parts.iter().all(|part| part.is_empty()) {
            return Poll::Ready(Ok(0));
        }
        match ready!(Pin::new(&mut self.pipe).poll_ready(cx)) {
            Err(_) if self.may_fill_up => self.is_full = true,
            result => result?,
        }
        let mut bytes = Vec::new();
        for part in parts.iter().filter(|_| !self.is_full) {
            bytes.extend_from_slice(&part[..part.len().min(self.most - bytes.len())]);
        }
        let size = bytes.len();
        if size > 0 {
            self.pipe.push(bytes, size);
        }
        Poll::Ready(Ok(size))
    }
}

/// The two traits differ only in the name of the close, and in one hint.
macro_rules! async_write {
    ($write:path, $close:ident, $($hint:item)?) => {
        impl $write for BytePipe {
            fn poll_write(
                mut self: Pin<&mut Self>,
                cx: &mut Context<'_>,
                bytes: &[u8],
            ) -> Poll<io::Result<usize>> {
                self.poll_take(cx, &[IoSlice::new(bytes)])
            }

            fn poll_write_vectored(
                mut self: Pin<&mut Self>,
                cx: &mut Context<'_>,
                parts: &[IoSlice<'_>],
            ) -> Poll<io::Result<usize>> {
                self.poll_take(cx, parts)
            }

            fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
                Pin::new(&mut self.pipe).poll_flush(cx)
            }

            fn $close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
                Pin::new(&mut self.pipe).poll_close(cx)
            }

            $($hint)?
        }
    };
}

async_write!(futures_io::AsyncWrite, poll_close,);
async_write!(
    tokio::io::AsyncWrite,
    poll_shutdown,
    fn is_write_vectored(&self) -> bool {
        self.most.is_multiple_of(2)
    }
);
