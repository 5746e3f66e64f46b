//! Tokio's TCP connections and listeners.

use std::{
    io,
    pin::Pin,
    task::{self, Poll},
    time::Duration,
};

use futures_util::stream::try_unfold;
use rs_impl::{prelude::*, stage::*};
use socket2::SockRef;
use tokio::{
    io::AsyncWrite,
    net::{TcpListener, TcpStream, tcp::OwnedWriteHalf},
};

use crate::{
    io::{from_reader, from_writer},
    stream::from_try_stream,
};

/// Emits each connection that `listener` accepts, and accepts only while there is demand. A cancel
/// closes the listener, and leaves the connections open.
///
/// A connection that is lost before it is accepted is skipped. Any other error fails the stream.
pub fn from_listener(
    listener: TcpListener,
) -> Source<TcpStream, impl SourceDef<Item = TcpStream, Mat = ()>> {
    use io::ErrorKind::{ConnectionAborted, ConnectionRefused, ConnectionReset};
    from_try_stream(try_unfold(listener, |listener| async {
        loop {
            match listener.accept().await {
                Err(error)
                    if matches!(
                        error.kind(),
                        ConnectionAborted | ConnectionRefused | ConnectionReset
                    ) => {}
                accepted => return accepted.map(|(connection, _)| Some((connection, listener))),
            }
        }
    }))
}

/// A flow that sends its input over `connection`, and emits what the peer sends. It materializes
/// the result of the sending.
///
/// The two directions end on their own. When the input completes, the peer reads the end of the
/// file and may still answer. When the peer ends its side, the output completes and the input goes
/// on, as it does after a plain cancel of the output.
///
/// A failure in either direction fails both, and resets the connection, so that the peer cannot
/// take it for an end.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// use rs_interop::tcp::{from_connection, from_listener};
/// use tokio::net::{TcpListener, TcpStream};
///
/// let listener = TcpListener::bind("127.0.0.1:0").await?;
/// let address = listener.local_addr()?;
/// from_listener(listener).run_with(Sink::for_each(|connection| {
///     let shout = Flow::<Bytes>::new().lines().map(|line| line.to_uppercase() + "\n");
///     from_connection(connection).join(shout).run();
/// }));
///
/// let connection = from_connection(TcpStream::connect(address).await?);
/// assert_eq!(Source::single("hello").via(connection).lines().run_collect::<Vec<_>>().await?, ["HELLO"]);
/// # Ok(()) }
/// ```
pub fn from_connection<T>(
    connection: TcpStream,
) -> Flow<T, Bytes, impl FlowDef<T, Item = Bytes, Mat = Completion<()>>>
where
    T: Into<Bytes> + Send + 'static,
{
    let ((reader, writer), switch) = (connection.into_split(), KillSwitch::new());
    let sending = tied(&switch).to_mat(from_writer(Resetting::new(writer)), Keep::right);
    Flow::from_sink_and_source(sending, from_reader(reader).via(tied(&switch)))
        .map_mat(|(sent, ())| sent)
}

/// A point that fails with `switch`, and throws it when a failure passes either way.
fn tied<T: Send + 'static>(switch: &KillSwitch) -> Flow<T, T, impl FlowDef<T, Item = T> + use<T>> {
    let thrown = switch.clone();
    switch.flow().via(Flow::from_stage(|input| Connection(input, thrown)))
}

struct Connection<T>(Inlet<T>, KillSwitch);

impl<T: Send + 'static> Stage for Connection<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        self.0.relay(cx);
        Ok(self.0.outcome())
    }

    fn halted(&mut self, cause: &Error) {
        self.1.abort(cause.clone());
    }
}

/// A write half whose drop resets the connection, unless it has been shut down.
struct Resetting {
    /// There until the drop.
    half: Option<OwnedWriteHalf>,
    is_shut_down: bool,
}

impl Resetting {
    fn new(half: OwnedWriteHalf) -> Self {
        Self { half: Some(half), is_shut_down: false }
    }

    fn half(&mut self) -> Pin<&mut OwnedWriteHalf> {
        Pin::new(self.half.as_mut().expect("only the drop takes it"))
    }
}

impl AsyncWrite for Resetting {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut task::Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.half().poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<io::Result<()>> {
        self.half().poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<io::Result<()>> {
        self.half().poll_shutdown(cx).map_ok(|()| self.is_shut_down = true)
    }
}

impl Drop for Resetting {
    fn drop(&mut self) {
        if let Some(half) = self.half.take().filter(|_| !self.is_shut_down) {
            // With no time to linger, the close is a reset. It fails only if the socket is dead.
            _ = SockRef::from(half.as_ref()).set_linger(Some(Duration::ZERO));
            // The half's own drop would send the end of the file first.
            half.forget();
        }
    }
}
