//! Takes orders and appends them to a file, until it is told to stop. Every order that it has
//! accepted by then is written.
//!
//! `cargo run --example service orders.txt`, and then Ctrl-C or `kill`.

mod cli;

use std::{io, process::ExitCode, time::Duration};

use rs_impl::prelude::*;

/// Stands in for the clients. Returns how many orders were accepted before the queue closed.
async fn take_orders(queue: QueueSender<u64>) -> io::Result<u64> {
    let mut accepted = 0;
    while queue.offer(accepted).await.is_ok() {
        accepted += 1;
        if accepted == 200 {
            cli::print("busy")?;
        }
    }
    Ok(accepted)
}

/// Listens from now on, so that no signal is missed before the first poll.
#[cfg(unix)]
fn told_to_stop() -> io::Result<impl Future> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn told_to_stop() -> io::Result<impl Future> {
    Ok(tokio::signal::ctrl_c())
}

async fn run() -> Result<(), Error> {
    let ([path], stop) = (cli::paths("service FILE")?, told_to_stop()?);
    let materializer = Materializer::new();
    let orders = Source::queue(100, Overflow::Backpressure)
        .throttle(1_000, Duration::from_secs(1))
        .map(|order| format!("order {order}\n"))
        .grouped_within(50, Duration::from_millis(100))
        .map(|batch| batch.concat());
    let (queue, written) = materializer.run(orders.to_mat(Sink::append_file(path), Keep::both));
    let accepted = tokio::spawn(take_orders(queue));

    let shutdown = async {
        stop.await;
        materializer.shutdown_within(Duration::from_secs(30)).await
    };
    // A stream that fails ends the service without waiting for a signal.
    tokio::try_join!(shutdown, written)?;
    Ok(cli::print(format!("accepted {} orders", accepted.await.map_err(Error::new)??))?)
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit_code(run().await)
}
