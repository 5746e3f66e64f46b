//! Tasks that offer elements one by one to a bounded queue.

use std::ops::Range;

use rs_impl::prelude::*;
use tokio::sync::mpsc;

use crate::{
    add, on_tokio,
    row::{Row, Side},
};

const SLOTS: usize = 256;

pub fn rows() -> Vec<Row> {
    let row = |name, producers| {
        let sides = vec![
            Side::ours(move |n| on_tokio(ours(n, producers))),
            Side::peer("tokio mpsc", move |n| on_tokio(with_recv(n, producers))),
            Side::peer("tokio recv_many", move |n| on_tokio(with_recv_many(n, producers))),
        ];
        Row { name, elements: 1_000_000, target: Some(2.0), sides }
    };
    vec![row("queue, one producer", 1), row("queue, four producers", 4)]
}

fn shares(n: u64, producers: u64) -> impl Iterator<Item = Range<u64>> {
    (0..producers).map(move |index| index * n / producers..(index + 1) * n / producers)
}

async fn ours(n: u64, producers: u64) -> u64 {
    let source = Source::queue(SLOTS, Overflow::Backpressure);
    let (queue, sum) = source.to_mat(Sink::fold(0, add), Keep::both).run();
    let start = |share| {
        let queue = queue.clone();
        tokio::spawn(async move {
            for x in share {
                queue.offer(x).await.unwrap();
            }
        })
    };
    for producer in shares(n, producers).map(start).collect::<Vec<_>>() {
        producer.await.unwrap();
    }
    queue.complete();
    sum.await.unwrap()
}

fn channel(n: u64, producers: u64) -> mpsc::Receiver<u64> {
    let (sender, receiver) = mpsc::channel(SLOTS);
    for share in shares(n, producers) {
        let sender = sender.clone();
        tokio::spawn(async move {
            for x in share {
                sender.send(x).await.unwrap();
            }
        });
    }
    receiver
}

async fn with_recv(n: u64, producers: u64) -> u64 {
    let (mut receiver, mut sum) = (channel(n, producers), 0);
    while let Some(x) = receiver.recv().await {
        sum = add(sum, x);
    }
    sum
}

async fn with_recv_many(n: u64, producers: u64) -> u64 {
    let (mut receiver, mut batch, mut sum) = (channel(n, producers), Vec::with_capacity(SLOTS), 0);
    while receiver.recv_many(&mut batch, SLOTS).await > 0 {
        sum = batch.drain(..).fold(sum, add);
    }
    sum
}
