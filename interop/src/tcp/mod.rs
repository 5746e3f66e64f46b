//! Tokio's TCP connections and listeners.

mod accept;
mod halves;

use futures_util::stream::try_unfold;
use rs_impl::{prelude::*, stage::*};
use tokio::net::{TcpListener, TcpStream};

use self::{accept::accept, halves::Shutdown};
use crate::{
    io::{from_reader, from_writer},
    stream::from_try_stream,
};

/// Emits each connection that `listener` accepts, and accepts only while there is demand. A cancel
/// closes the listener, and leaves the connections open.
///
/// A connection that is lost before it is accepted is skipped. An error that may pass, such as
/// "too many open files", is logged through `tracing`, and the next try comes a second later. The
/// stream fails only if the socket no longer listens, or its runtime has shut down.
pub fn from_listener(
    listener: TcpListener,
) -> Source<TcpStream, impl SourceDef<Item = TcpStream, Mat = ()>> {
    from_try_stream(try_unfold(listener, |listener| async {
        accept(&listener).await.map(|connection| Some((connection, listener)))
    }))
}

/// A flow that sends its input over `connection`, and emits what the peer sends. It materializes
/// the result of the sending. To answer a peer, see [`serve`].
///
/// The two directions complete on their own. When the input does, the peer reads the end of the
/// file and may still answer. When the peer ends its side, the output completes and the input goes
/// on.
///
/// A failure in either direction fails both, and resets the connection, so that the peer cannot
/// take it for an end. So does a cancel of the output, unless the input has completed. A graceful
/// stop of the output stops the input too, and what that has accepted is still sent.
pub fn from_connection<T>(
    connection: TcpStream,
) -> Flow<T, Bytes, impl FlowDef<T, Item = Bytes, Mat = Completion<()>>>
where
    T: Into<Bytes> + Send + 'static,
{
    let ((reader, writer), switch) =
        (halves::split(connection, Shutdown::OwnHalf), KillSwitch::new());
    let sending = tied(&switch, Side::Sending).to_mat(from_writer(writer), Keep::right);
    Flow::from_sink_and_source(sending, from_reader(reader).via(tied(&switch, Side::Receiving)))
        .map_mat(|(sent, ())| sent)
}

/// Passes what the peer sends through `handler`, and sends back what comes out. The result is ready
/// once that has been sent and both directions have ended, so the program may then exit.
///
/// The handler may stop reading, and still answer. What the peer sends is then dropped until it
/// closes its side, for at most 30 seconds and 1 MiB after the answer, and the result waits for
/// that. If the handler fails, the connection is reset.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// use rs_interop::tcp::{from_connection, from_listener, serve};
/// use tokio::net::{TcpListener, TcpStream};
///
/// let listener = TcpListener::bind("127.0.0.1:0").await?;
/// let address = listener.local_addr()?;
/// from_listener(listener).run_with(Sink::for_each(|connection| {
///     serve(connection, Flow::<Bytes>::new().lines().map(|line| line.to_uppercase() + "\n"));
/// }));
///
/// let connection = from_connection(TcpStream::connect(address).await?);
/// assert_eq!(Source::single("hello").via(connection).lines().run_collect::<Vec<_>>().await?, ["HELLO"]);
/// # Ok(()) }
/// ```
pub fn serve<T>(
    connection: TcpStream,
    handler: Flow<Bytes, T, impl FlowDef<Bytes, Item = T>>,
) -> Completion<()>
where
    T: Into<Bytes> + Send + 'static,
{
    let (reader, writer) = halves::split(connection, Shutdown::BothHalves);
    from_reader(reader).via(handler).run_with(from_writer(writer))
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Sending,
    Receiving,
}

/// A point that ends with `switch`, and triggers it unless its stream completes.
fn tied<T: Send + 'static>(
    switch: &KillSwitch,
    side: Side,
) -> Flow<T, T, impl FlowDef<T, Item = T> + use<T>> {
    let other = Some(switch.clone());
    switch.flow().via(Flow::from_stage(move |input| Connection { input, side, other }))
}

struct Connection<T: Send + 'static> {
    input: Inlet<T>,
    side: Side,
    /// Ends the other side. Gone once it has.
    other: Option<KillSwitch>,
}

impl<T: Send + 'static> Stage for Connection<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        self.input.relay(cx);
        Ok(self.input.outcome())
    }

    fn halted(&mut self, cause: &Error) {
        match self.other.take() {
            Some(other) if self.side == Side::Receiving && cause.kind() == ErrorKind::Stopped => {
                other.shutdown()
            }
            Some(other) => other.abort(cause.clone()),
            None => {}
        }
    }
}

impl<T: Send + 'static> Drop for Connection<T> {
    fn drop(&mut self) {
        if !self.input.is_complete() {
            self.halted(&Error::with_kind(ErrorKind::Cancelled, "the connection was cancelled"));
        }
    }
}
