//! Tokio's `AsyncRead` and `AsyncWrite`.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
};

use futures_util::{SinkExt, TryStreamExt, stream::poll_fn};
use rs_impl::{prelude::*, stage::WindDown};
use tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite};
use tokio_util::io::{CopyToBytes, ReaderStream, SinkWriter, StreamReader};

use crate::{
    forward::Destination,
    sink::to_sink,
    stream::{polling, to_stream},
};

/// The most that one read takes.
const CHUNK: usize = 64 * 1024;
/// Chunks that wait for a writer take memory, and leave the cache.
const PREFETCH: usize = 4 * CHUNK;

/// Emits what `reader` has, in chunks of up to 64 KiB, and reads only while there is demand. A
/// graceful stop fails it with [`Stopped`](ErrorKind::Stopped), as it does [`Source::file`].
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let lines = rs_interop::io::from_reader(&b"one\ntwo"[..]).lines();
/// assert_eq!(lines.run_collect::<Vec<_>>().await?, ["one", "two"]);
/// # Ok(()) }
/// ```
pub fn from_reader(
    reader: impl AsyncRead + Send + 'static,
) -> Source<Bytes, impl SourceDef<Item = Bytes, Mat = ()>> {
    polling(ReaderStream::with_capacity(reader, CHUNK).map_err(Error::new), |_| WindDown::Cut)
}

/// Reads `publisher`'s chunks as bytes, up to 16 chunks ahead. After a failure, every read is that
/// error, and never the end of the file. Dropping the reader cancels.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// use tokio::io::AsyncReadExt;
///
/// let mut text = String::new();
/// rs_interop::io::to_reader(Source::from_iter(["a", "b"])).read_to_string(&mut text).await?;
/// assert_eq!(text, "ab");
/// # Ok(()) }
/// ```
pub fn to_reader<P: Publisher<Item: Into<Bytes>>>(publisher: P) -> impl AsyncBufRead + Unpin {
    let mut chunks = to_stream(publisher).read_ahead(16);
    StreamReader::new(poll_fn(move |cx| {
        chunks
            .poll_item(cx)
            .map(|chunk| chunk.map(|it| it.map(Into::<Bytes>::into)).map_err(to_io).transpose())
    }))
}

/// Writes each chunk to `writer`, as [`from_sink`](crate::sink::from_sink) would: it flushes when
/// idle and at the end, and shuts the writer down only if the stream completes. It reads about
/// 256 KiB ahead at most. Give it a `BufWriter` if the chunks are small.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// use tokio::io::AsyncReadExt;
///
/// let (writer, mut reader) = tokio::io::duplex(64);
/// Source::from_iter(["a", "b"]).run_with(rs_interop::io::from_writer(writer)).await?;
/// let mut text = String::new();
/// reader.read_to_string(&mut text).await?;
/// assert_eq!(text, "ab");
/// # Ok(()) }
/// ```
pub fn from_writer<T>(
    writer: impl AsyncWrite + Send + 'static,
) -> Sink<T, impl SinkDef<T, Mat = Completion<()>>>
where
    T: Into<Bytes> + Send + 'static,
{
    let writing = Writing {
        writer: Box::pin(writer),
        chunk: Bytes::new(),
        expected: CHUNK,
        is_shutting_down: false,
    };
    let mut destination = Destination::new(SinkExt::<T>::sink_map_err(writing, Error::new));
    destination.prefetch = |sink| (PREFETCH / sink.get_ref().expected).max(2);
    Sink::from_stage(|input| destination.into_stage(input))
}

/// Gives `subscriber` a chunk for each write, as [`to_sink`] would. A shutdown completes the stream,
/// and a drop before that fails it.
pub fn to_writer(subscriber: impl Subscriber<Bytes>) -> impl AsyncWrite + Send + Unpin {
    SinkWriter::new(CopyToBytes::new(to_sink(subscriber).sink_map_err(to_io)))
}

/// `Error::new` takes it out again.
fn to_io(error: Error) -> io::Error {
    let kind = match (error.downcast_ref::<io::Error>(), error.kind()) {
        (Some(inner), _) => inner.kind(),
        (_, ErrorKind::TimedOut) => io::ErrorKind::TimedOut,
        (_, ErrorKind::Cancelled) => io::ErrorKind::BrokenPipe,
        _ => io::ErrorKind::Other,
    };
    // A caller would try again after these, for ever.
    let invites_a_retry = matches!(kind, io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock);
    io::Error::new(if invites_a_retry { io::ErrorKind::Other } else { kind }, error)
}

/// Unlike a `FramedWrite`, it copies nothing.
struct Writing<W> {
    writer: Pin<Box<W>>,
    chunk: Bytes,
    /// The size to expect of a chunk. It rises at once, and falls by halves.
    expected: usize,
    /// Some writers refuse a flush once their shutdown has begun.
    is_shutting_down: bool,
}

impl<W: AsyncWrite> Writing<W> {
    fn poll_write(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.chunk.is_empty() {
            match ready!(self.writer.as_mut().poll_write(cx, &self.chunk))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                written => _ = self.chunk.split_to(written),
            }
        }
        Poll::Ready(Ok(()))
    }
}

impl<T: Into<Bytes>, W: AsyncWrite> futures_util::Sink<T> for Writing<W> {
    type Error = io::Error;

    fn poll_ready(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_write(cx)
    }

    fn start_send(mut self: Pin<&mut Self>, chunk: T) -> io::Result<()> {
        self.chunk = chunk.into();
        self.expected = self.chunk.len().max(self.expected.div_ceil(2));
        Ok(())
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.poll_write(cx))?;
        self.writer.as_mut().poll_flush(cx)
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if !self.is_shutting_down {
            // A shutdown should imply a flush, but that of Tokio's `Stdout` has not always done so.
            ready!(futures_util::Sink::<T>::poll_flush(self.as_mut(), cx))?;
            self.is_shutting_down = true;
        }
        self.writer.as_mut().poll_shutdown(cx)
    }
}
