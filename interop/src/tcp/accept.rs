//! Accepts a connection, through the errors that pass.

use std::{io, time::Duration};

use tokio::{
    net::{TcpListener, TcpStream},
    time::sleep,
};

/// The connection stays in the backlog, so to try again at once would spin.
const PAUSE: Duration = Duration::from_secs(1);

pub async fn accept(listener: &TcpListener) -> io::Result<TcpStream> {
    loop {
        match listener.accept().await {
            Ok((connection, _)) => return Ok(connection),
            Err(error) if is_lasting(&error) => return Err(error),
            Err(error) if concerns_one_connection(&error) => {
                tracing::debug!(%error, "a connection was lost before it was accepted");
            }
            Err(error) => {
                tracing::error!(%error, "cannot accept a connection; trying again in {PAUSE:?}");
                sleep(PAUSE).await;
            }
        }
    }
}

/// The socket does not listen, or the error is Tokio's own: its runtime has shut down.
fn is_lasting(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::InvalidInput || error.raw_os_error().is_none()
}

/// Linux reports a new connection's network error as that of the `accept`.
fn concerns_one_connection(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    matches!(
        error.kind(),
        ConnectionAborted
            | ConnectionRefused
            | ConnectionReset
            | HostUnreachable
            | NetworkDown
            | NetworkUnreachable
    )
}
