use std::{
    io::ErrorKind::{Interrupted, NotFound, Other},
    pin::Pin,
    sync::mpsc,
    task::{Context, Poll},
};

use rs_impl::prelude::*;
use rs_interop::io::{from_writer, to_reader, to_writer};
use tokio::io::{AsyncReadExt, AsyncWrite, AsyncWriteExt, BufWriter, duplex};

use crate::in_time;

#[tokio::test]
async fn after_a_failure_no_read_looks_like_the_end() {
    for (kind, seen) in [(NotFound, NotFound), (Interrupted, Other)] {
        let mut reader = to_reader(
            Source::from_iter(["", "ab"]).concat(Source::failed(std::io::Error::from(kind))),
        );
        let mut bytes = [0; 9];
        assert_eq!(reader.read(&mut bytes).await.unwrap(), 2);
        for _ in 0..2 {
            assert_eq!(reader.read(&mut bytes).await.unwrap_err().kind(), seen);
        }
    }
}

#[tokio::test]
async fn a_buffered_writer_is_flushed_while_the_stream_is_idle() {
    let (writer, mut reader) = duplex(2);
    Source::single("hello").concat(Source::never()).run_with(from_writer(BufWriter::new(writer)));
    let mut bytes = [0; 5];
    in_time(reader.read_exact(&mut bytes)).await.unwrap();
    assert_eq!(&bytes, b"hello");
}

/// Tells of each call. Its shutdown does not flush, and takes two polls.
struct Recorder {
    calls: mpsc::Sender<&'static str>,
    is_shutting_down: bool,
}

impl AsyncWrite for Recorder {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<std::io::Result<usize>> {
        self.calls.send("write").unwrap();
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<std::io::Result<()>> {
        self.calls.send("flush").unwrap();
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<std::io::Result<()>> {
        self.calls.send("shutdown").unwrap();
        cx.waker().wake_by_ref();
        let is_done = std::mem::replace(&mut self.is_shutting_down, true);
        if is_done { Poll::Ready(Ok(())) } else { Poll::Pending }
    }
}

#[tokio::test]
async fn a_writer_is_flushed_before_its_shutdown_and_not_during_it() {
    let (calls, made) = mpsc::channel();
    let writer = from_writer(Recorder { calls, is_shutting_down: false });
    in_time(Source::single("last").run_with(writer)).await.unwrap();
    assert_eq!(Vec::from_iter(made.try_iter()), ["write", "flush", "shutdown", "shutdown"]);
}

#[tokio::test]
async fn a_closed_pipe_is_an_error_in_both_directions() {
    let (writer, reader) = duplex(2);
    drop(reader);
    let error = in_time(Source::repeat("x").run_with(from_writer(writer))).await.unwrap_err();
    let refused = to_writer(Sink::<Bytes>::cancelled().into_subscriber().0).write_all(b"x").await;
    assert_eq!(
        [error.downcast_ref::<std::io::Error>().unwrap().kind(), refused.unwrap_err().kind()],
        [std::io::ErrorKind::BrokenPipe; 2]
    );
}

/// Writes without end, and then one chunk, whose failure only the last flush may find.
#[cfg(target_os = "linux")]
async fn assert_writes_fail<W>(open: impl Fn() -> W, kind: std::io::ErrorKind)
where
    W: AsyncWrite + Send + 'static,
{
    let endless = Source::repeat("x").watch_termination(Keep::right);
    let (ended, written) = endless.to_mat(from_writer(open()), Keep::both).run();
    let plain = Source::single("x").run_with(from_writer(open()));
    let buffered = Source::single("x").run_with(from_writer(BufWriter::new(open())));
    for result in [written, ended, plain, buffered] {
        let error = in_time(result).await.unwrap_err();
        assert_eq!(error.downcast_ref::<std::io::Error>().unwrap().kind(), kind);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_fails_the_result_and_cancels_upstream() {
    let open = || tokio::fs::File::from_std(std::fs::File::create("/dev/full").unwrap());
    assert_writes_fail(open, std::io::ErrorKind::StorageFull).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_closed_pipe_of_the_system_fails_the_result_and_cancels_upstream() {
    let open = || tokio::net::unix::pipe::pipe().unwrap().0;
    assert_writes_fail(open, std::io::ErrorKind::BrokenPipe).await;
}

#[tokio::test(start_paused = true)]
async fn a_writer_that_stalls_holds_few_large_chunks() {
    const CHUNK: usize = 64 << 10;
    let ((writer, _unread), (made, count)) = (duplex(300 * CHUNK), mpsc::channel());
    let chunks = Source::repeat(Bytes::from(vec![0; CHUNK])).inspect(move |_| _ = made.send(()));
    let _writing = chunks.run_with(from_writer(writer)).cancel_on_drop();
    // A paused clock moves only once every task is idle.
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    let held = count.try_iter().count() - 300;
    assert!(held <= 5, "{held}");
}
