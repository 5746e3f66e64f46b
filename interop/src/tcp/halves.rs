//! The halves of a connection, which close it in a way that the peer cannot mistake.

use std::{
    io,
    pin::{Pin, pin},
    task::{Context, Poll, ready},
    time::Duration,
};

use futures_util::future::{Either, select};
use socket2::SockRef;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf, copy, sink},
    net::{
        TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    runtime::Handle,
    sync::oneshot,
    time::timeout,
};

/// How long, and for how many bytes, a peer that nobody reads may go on after our last byte.
const LINGER: (Duration, u64) = (Duration::from_secs(30), 1 << 20);

const THERE: &str = "only the drop takes it";

/// What a shutdown of the write half waits for.
#[derive(PartialEq)]
pub enum Shutdown {
    OwnHalf,
    /// Also for the read half to be dropped, and to finish lingering.
    BothHalves,
}

pub fn split(connection: TcpStream, shutdown: Shutdown) -> (Lingering, Resetting) {
    let ((reader, writer), (shut_down, sent)) = (connection.into_split(), oneshot::channel());
    let (is_open, closed) = oneshot::channel();
    let writer = Resetting {
        half: Some(writer),
        shut_down: Some(shut_down),
        reader_closed: (shutdown == Shutdown::BothHalves).then_some(closed),
    };
    (Lingering(Some(Reader { half: reader, sent, is_open })), writer)
}

/// A read half that goes on reading after its drop. To close a socket that has bytes unread resets
/// it, which would destroy what the peer has yet to read of ours.
pub struct Lingering(Option<Reader>);

struct Reader {
    half: OwnedReadHalf,
    sent: oneshot::Receiver<()>,
    /// Its drop tells the write half.
    is_open: oneshot::Sender<()>,
}

impl Reader {
    async fn linger(self) {
        let (Self { mut half, sent, is_open: _is_open }, mut nowhere) = (self, sink());
        if matches!(
            select(pin!(copy(&mut half, &mut nowhere)), sent).await,
            Either::Right((Ok(()), _))
        ) {
            _ = timeout(LINGER.0, copy(&mut half.take(LINGER.1), &mut nowhere)).await;
        }
    }
}

impl AsyncRead for Lingering {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0.as_mut().expect(THERE).half).poll_read(cx, buffer)
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        if let (Some(reader), Ok(runtime)) = (self.0.take(), Handle::try_current()) {
            runtime.spawn(reader.linger());
        }
    }
}

/// A write half whose drop resets the connection, unless it has been shut down.
pub struct Resetting {
    half: Option<OwnedWriteHalf>,
    /// Used up by the shutdown.
    shut_down: Option<oneshot::Sender<()>>,
    reader_closed: Option<oneshot::Receiver<()>>,
}

impl Resetting {
    fn half(&mut self) -> Pin<&mut OwnedWriteHalf> {
        Pin::new(self.half.as_mut().expect(THERE))
    }
}

impl AsyncWrite for Resetting {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.half().poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.half().poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.shut_down.is_some() {
            ready!(self.half().poll_shutdown(cx))?;
            _ = self.shut_down.take().map(|it| it.send(()));
        }
        if let Some(closed) = &mut self.reader_closed {
            _ = ready!(Pin::new(closed).poll(cx));
            self.reader_closed = None;
        }
        Poll::Ready(Ok(()))
    }
}

impl Drop for Resetting {
    fn drop(&mut self) {
        if let Some(half) = self.half.take().filter(|_| self.shut_down.is_some()) {
            // With no time to linger, the close is a reset. It fails only if the socket is dead.
            _ = SockRef::from(half.as_ref()).set_linger(Some(Duration::ZERO));
            // The half's own drop would send the end of the file first.
            half.forget();
        }
    }
}
