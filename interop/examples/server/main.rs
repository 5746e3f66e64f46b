//! An axum server whose responses are streams. Port 0 picks a free one.
//!
//! `cargo run -p rs-interop --features http --example server -- PORT FILE`

mod routes;

use std::{env, net::Ipv4Addr, path::PathBuf, process::ExitCode};

use axum::serve::ListenerExt;
use rs_impl::Error;
use tokio::net::TcpListener;

async fn run() -> Result<(), Error> {
    let [port, file] = &Vec::from_iter(env::args_os().skip(1))[..] else {
        return Err(Error::new("usage: server PORT FILE"));
    };
    let (port, file) = (port.to_string_lossy(), PathBuf::from(file));
    let port: u16 = port.parse().map_err(|_| Error::new(format!("`{port}` is not a port")))?;
    routes::length_of(&file).await?;

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.map_err(|error| Error::new(format!("port {port}: {error}")))?;
    let address = listener.local_addr()?;
    let routes = routes::all(address, file)?;
    println!("listening on http://{address}");
    // Or a small event would wait for the acknowledgement of the one before.
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    Ok(axum::serve(listener, routes).await?)
}

#[tokio::main]
async fn main() -> ExitCode {
    let Err(error) = run().await else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
