//! Takes events from a queue, throttles them, groups them by size or time, and writes the batches
//! four at a time, with retries.
//!
//! `cargo run --example ingest`

mod cli;

use std::{process::ExitCode, time::Duration};

use rs_impl::prelude::*;
use tokio::time::sleep;

type Event = u32;

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Stands in for a slow database, which is busy the first time that it sees event 0, 100 or 200.
async fn write(batch: Vec<Event>, attempt: u32) -> Result<(usize, u32), Error> {
    sleep(ms(100)).await;
    if attempt == 1 && batch.iter().any(|event| event % 100 == 0) {
        return Err(Error::new("the database is busy"));
    }
    Ok((batch.len(), attempt))
}

/// One write is a stream of one element, so it can be restarted like any other.
async fn write_with_retries(batch: Vec<Event>) -> Result<(usize, u32), Error> {
    let mut attempt = 0;
    let attempts = Source::restart(Backoff::new(ms(20), ms(500)).max_restarts(3), move || {
        attempt += 1;
        Source::try_future(write(batch.clone(), attempt))
    });
    attempts.run_with(Sink::first()).cancel_on_drop().await
}

async fn run() -> Result<(), Error> {
    let (queue, written) = Source::queue(32, Overflow::Backpressure)
        .throttle(500, Duration::from_secs(1))
        .grouped_within(20, ms(100))
        .try_map_async_unordered(4, write_with_retries)
        .map(|(events, attempt)| format!("wrote {events} events at attempt {attempt}"))
        .to_mat(cli::printer(), Keep::both)
        .run();

    for event in 0..250 {
        // It waits while the queue is full, so the database slows the producer down.
        queue.offer(event).await?;
        if event == 109 {
            sleep(ms(400)).await; // In a lull, the time closes a batch that is not full.
        }
    }
    queue.complete();
    written.await
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit_code(run().await)
}
