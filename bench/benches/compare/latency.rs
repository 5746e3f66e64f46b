//! How long one element takes from a task to another that is idle. Each is sent once the last one
//! has been answered, and its time starts when there is room for it.

use std::{sync::Arc, time::Instant};

use rs_impl::prelude::*;
use tokio::sync::{Semaphore, mpsc};

use crate::work::Runtime;

pub const NAME: &str = "latency of an idle boundary";
const SLOTS: usize = 16;
const SAMPLES: usize = 20_000;
const ROUNDS: usize = 9;

/// Tells the sender how many nanoseconds an element took.
type Reply = mpsc::UnboundedSender<u128>;

pub fn measure() -> String {
    let (mut with_ours, mut with_tokio) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        with_ours.extend(Runtime::TwoWorkers.run(ours()));
        with_tokio.extend(Runtime::TwoWorkers.run(tokio_mpsc()));
    }
    let lines = [("rs-impl", with_ours), ("tokio mpsc", with_tokio)].map(|(name, mut nanos)| {
        nanos.sort_unstable();
        let [median, tail] = [50, 99].map(|percent| nanos[nanos.len() * percent / 100]);
        format!("| {name} | {median} | {tail} |\n")
    });
    format!("\n| {NAME} | median | 99th percentile |\n|---|---|---|\n{}", lines.concat())
}

fn answer(reply: &Reply, sent: Instant) {
    reply.send(sent.elapsed().as_nanos()).unwrap();
}

struct Demand(Semaphore);

impl Subscription for Demand {
    fn request(&self, n: u64) {
        self.0.add_permits(n as usize);
    }

    fn cancel(&self) {}
}

async fn ours() -> Vec<u128> {
    let (reply, mut replies) = mpsc::unbounded_channel();
    let sink = Flow::new().async_boundary(SLOTS).to(Sink::for_each(move |it| answer(&reply, it)));
    let (mut input, demand) = (sink.into_subscriber().0, Arc::new(Demand(Semaphore::new(0))));
    input.on_subscribe(demand.clone());
    let mut nanos = Vec::new();
    for _ in 0..SAMPLES {
        demand.0.acquire().await.unwrap().forget();
        input.on_next(Instant::now());
        nanos.extend(replies.recv().await);
    }
    input.on_complete();
    nanos
}

async fn tokio_mpsc() -> Vec<u128> {
    let ((reply, mut replies), (sender, mut receiver)) =
        (mpsc::unbounded_channel(), mpsc::channel(SLOTS));
    tokio::spawn(async move {
        while let Some(sent) = receiver.recv().await {
            answer(&reply, sent);
        }
    });
    let mut nanos = Vec::new();
    for _ in 0..SAMPLES {
        sender.reserve().await.unwrap().send(Instant::now());
        nanos.extend(replies.recv().await);
    }
    nanos
}
