//! The halves of a connection, which close it in a way that the peer cannot mistake.

use std::{
    io,
    pin::{Pin, pin},
    task::{Context, Poll},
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

pub fn split(connection: TcpStream) -> (Lingering, Resetting) {
    let ((reader, writer), (shut_down, sent)) = (connection.into_split(), oneshot::channel());
    (Lingering(Some((reader, sent))), Resetting { half: Some(writer), shut_down: Some(shut_down) })
}

/// A read half that goes on reading after its drop. To close a socket that has bytes unread resets
/// it, which would destroy what the peer has yet to read of ours.
pub struct Lingering(Option<(OwnedReadHalf, oneshot::Receiver<()>)>);

impl AsyncRead for Lingering {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0.as_mut().expect(THERE).0).poll_read(cx, buffer)
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        let (Some((mut half, sent)), Ok(runtime)) = (self.0.take(), Handle::try_current()) else {
            return;
        };
        runtime.spawn(async move {
            let mut nowhere = sink();
            if matches!(
                select(pin!(copy(&mut half, &mut nowhere)), sent).await,
                Either::Right((Ok(()), _))
            ) {
                _ = timeout(LINGER.0, copy(&mut half.take(LINGER.1), &mut nowhere)).await;
            }
        });
    }
}

/// A write half whose drop resets the connection, unless it has been shut down.
pub struct Resetting {
    half: Option<OwnedWriteHalf>,
    /// Used up by the shutdown.
    shut_down: Option<oneshot::Sender<()>>,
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
        self.half().poll_shutdown(cx).map_ok(|()| _ = self.shut_down.take().map(|it| it.send(())))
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
