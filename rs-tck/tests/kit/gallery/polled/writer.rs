//! A buffered writer.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use rs_tck::BytePipe;
use tokio::io::AsyncWrite;

use super::super::{Rules, Specimen};
use super::{Wraps, yield_now};
use Fault::*;

const CAPACITY: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// Counts what it has written in a local, which a `Pending` loses.
    ForgetsProgress,
    WriteZeroIsDone,
    LargeWriteOvertakes,
    /// Takes the bytes, returns `Pending`, and counts them in the next call, whatever that offers.
    TakesBytesOnPending,
    /// Takes the bytes, and then reports the error of an early write.
    TakesBytesOnError,
    VectoredCountsEverySlice,
    SpinsWhileFull,
    FlushSkipsInner,
    ShutdownSkipsBuffer,
    ShutdownOnlyFlushes,
}

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    SevenBytesAtATime,
}

pub struct Writer {
    fault: Option<Fault>,
    quirk: Option<Quirk>,
    inner: BytePipe,
    buffer: Vec<u8>,
    /// How much of the buffer the inner writer has taken.
    written: usize,
    /// Bytes that were taken, but have not been counted to the caller.
    owed: Option<usize>,
}

impl Writer {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn drain(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.has(ForgetsProgress) {
            self.written = 0;
        }
        while self.written < self.buffer.len() {
            match ready!(Pin::new(&mut self.inner).poll_write(cx, &self.buffer[self.written..]))? {
                0 if self.has(WriteZeroIsDone) => break,
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                count => self.written += count,
            }
        }
        self.buffer.clear();
        self.written = 0;
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Writer {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        if bytes.len() >= CAPACITY && self.has(LargeWriteOvertakes) {
            return Pin::new(&mut self.inner).poll_write(cx, bytes);
        }
        if self.buffer.len() >= CAPACITY {
            match self.drain(cx) {
                Poll::Pending if self.has(SpinsWhileFull) => return yield_now(cx),
                drained => ready!(drained)?,
            }
        }
        if let Some(count) = self.owed.take() {
            return Poll::Ready(Ok(count));
        }
        let most = if self.quirk == Some(Quirk::SevenBytesAtATime) { 7 } else { CAPACITY };
        let count = bytes.len().min(most);
        self.buffer.extend(&bytes[..count]);
        if self.has(TakesBytesOnError) {
            _ = self.drain(cx)?;
        }
        if self.has(TakesBytesOnPending) && self.buffer.len() >= CAPACITY {
            match self.drain(cx) {
                Poll::Ready(Ok(())) => {}
                unfinished => {
                    self.owed = Some(count);
                    ready!(unfinished)?;
                }
            }
        }
        Poll::Ready(Ok(count))
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let first = slices.iter().find(|slice| !slice.is_empty()).map_or(&[][..], |it| it);
        let all =
            self.has(VectoredCountsEverySlice).then(|| slices.iter().map(|it| it.len()).sum());
        self.poll_write(cx, first).map_ok(|count| all.unwrap_or(count))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.drain(cx))?;
        if self.has(FlushSkipsInner) {
            return Poll::Ready(Ok(()));
        }
        Pin::new(&mut self.inner).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.has(ShutdownOnlyFlushes) {
            return self.poll_flush(cx);
        }
        if !self.has(ShutdownSkipsBuffer) {
            ready!(self.drain(cx))?;
        }
        Pin::new(&mut self.inner).poll_shutdown(cx)
    }
}

pub fn writers() -> Vec<Wraps<BytePipe, Writer>> {
    let specimen = |name, rules: Rules, fault, quirk| -> Wraps<_, _> {
        let make =
            move |inner| Writer { fault, quirk, inner, buffer: Vec::new(), written: 0, owed: None };
        Specimen { name, rules, racy: false, make: Arc::new(make) }
    };
    let faulty = |name, rules: Rules, fault| specimen(name, rules, Some(fault), None);
    vec![
        specimen("plain_writer", &[], None, None),
        specimen("writer_takes_seven_bytes", &[], None, Some(Quirk::SevenBytesAtATime)),
        faulty("writer_forgets_its_progress_on_pending", &["R4"], ForgetsProgress),
        faulty("writer_takes_a_write_of_zero_for_done", &["P8", "4.2", "R4"], WriteZeroIsDone),
        faulty("writer_lets_a_large_write_overtake", &["R4"], LargeWriteOvertakes),
        faulty("writer_takes_bytes_on_pending", &["R4", "P3"], TakesBytesOnPending),
        faulty("writer_takes_bytes_on_an_error", &["R4"], TakesBytesOnError),
        faulty("writer_counts_slices_that_it_skips", &["R4", "P8"], VectoredCountsEverySlice),
        faulty("writer_spins_while_full", &["P10"], SpinsWhileFull),
        faulty("writer_flush_skips_the_inner_flush", &["P8"], FlushSkipsInner),
        faulty("writer_shutdown_skips_the_buffer", &["P8", "R4"], ShutdownSkipsBuffer),
        faulty("writer_shutdown_only_flushes", &["P8"], ShutdownOnlyFlushes),
    ]
}
