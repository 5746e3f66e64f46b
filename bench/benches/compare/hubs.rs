//! Four tasks on one side of a hub, and one on the other.

use std::ops::Range;

use futures::future::try_join_all;
use rs_impl::prelude::*;
use tokio::{sync::mpsc, task::JoinHandle};

use crate::{
    add, mix, on_tokio,
    row::{Row, Side},
};

const SLOTS: usize = 256;
const TASKS: usize = 4;

pub fn rows() -> Vec<Row> {
    let broadcast = |name, consume: Consume| {
        let ours = Side::ours(move |n| on_tokio(broadcast_hub(n, consume)));
        let sides =
            vec![ours, Side::peer("async-broadcast", |n| on_tokio(with_async_broadcast(n)))];
        Row { name, elements: 500_000, target: Some(10.0), sides }
    };
    let merge = vec![
        Side::ours(|n| on_tokio(merge_hub(n))),
        Side::peer("tokio recv_many", |n| on_tokio(with_recv_many(n))),
        Side::peer("kanal", |n| on_tokio(with_kanal(n))),
        Side::peer("crossfire", |n| on_tokio(with_crossfire(n))),
        Side::peer("flume", |n| on_tokio(with_flume(n))),
    ];
    vec![
        // A consumer with no boundary works on the hub's thread until that takes too long.
        broadcast("hub, four consumer tasks", |numbers| tokio::spawn(numbers.run_fold(0, mix))),
        broadcast("hub, four consumer tasks with boundaries", |numbers| {
            tokio::spawn(numbers.async_boundary(SLOTS).run_fold(0, mix))
        }),
        Row { name: "hub, four producers", elements: 1_000_000, target: Some(2.0), sides: merge },
    ]
}

type Consume = fn(HubSource<u64>) -> JoinHandle<Result<u64, Error>>;

async fn broadcast_hub(n: u64, consume: Consume) -> u64 {
    let hub = Sink::broadcast_hub(Hub::new(SLOTS).start_after(TASKS));
    let consumers = vec![Source::from_iter(0..n).run_with(hub); TASKS].into_iter().map(consume);
    try_join_all(consumers).await.unwrap().into_iter().map(Result::unwrap).fold(0, add)
}

async fn with_async_broadcast(n: u64) -> u64 {
    let (sender, receiver) = async_broadcast::broadcast(SLOTS);
    let consumer = |mut receiver: async_broadcast::Receiver<u64>| {
        tokio::spawn(async move {
            let mut sum = 0;
            while let Ok(x) = receiver.recv_direct().await {
                sum = mix(sum, x);
            }
            sum
        })
    };
    let consumers = Vec::from_iter(vec![receiver; TASKS].into_iter().map(consumer));
    for x in 0..n {
        sender.broadcast_direct(x).await.unwrap();
    }
    drop(sender);
    try_join_all(consumers).await.unwrap().into_iter().fold(0, add)
}

fn shares(n: u64) -> impl Iterator<Item = Range<u64>> {
    let tasks = TASKS as u64;
    (0..tasks).map(move |index| index * n / tasks..(index + 1) * n / tasks)
}

/// Each producer has a boundary, or they would all run on the hub's thread.
async fn merge_hub(n: u64) -> u64 {
    let (hub, sum) = Source::merge_hub(SLOTS).to_mat(Sink::fold(0, add), Keep::both).run();
    for share in shares(n) {
        Source::from_iter(share).async_boundary(SLOTS).run_with(hub.clone());
    }
    drop(hub);
    sum.await.unwrap()
}

/// Starts a task for each share. The channels have no trait in common.
macro_rules! produce {
    ($n:ident, $sender:ident.$send:ident) => {
        for (share, sender) in shares($n).zip(vec![$sender; TASKS]) {
            tokio::spawn(async move {
                for x in share {
                    sender.$send(x).await.unwrap();
                }
            });
        }
    };
}

macro_rules! consume {
    ($receive:expr) => {{
        let mut sum = 0;
        while let Ok(x) = $receive.await {
            sum = add(sum, x);
        }
        sum
    }};
}

async fn with_recv_many(n: u64) -> u64 {
    let (sender, mut receiver) = mpsc::channel(SLOTS * TASKS);
    produce!(n, sender.send);
    let (mut batch, mut sum) = (Vec::new(), 0);
    while receiver.recv_many(&mut batch, SLOTS * TASKS).await > 0 {
        sum = batch.drain(..).fold(sum, add);
    }
    sum
}

async fn with_kanal(n: u64) -> u64 {
    let (sender, receiver) = kanal::bounded_async(SLOTS * TASKS);
    produce!(n, sender.send);
    consume!(receiver.recv())
}

async fn with_crossfire(n: u64) -> u64 {
    let (sender, receiver) = crossfire::mpsc::bounded_async(SLOTS * TASKS);
    produce!(n, sender.send);
    consume!(receiver.recv())
}

async fn with_flume(n: u64) -> u64 {
    let (sender, receiver) = flume::bounded(SLOTS * TASKS);
    produce!(n, sender.send_async);
    consume!(receiver.recv_async())
}
