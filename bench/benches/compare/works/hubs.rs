//! Four tasks on one side of a hub, and one on the other.

use futures::future::try_join_all;
use rs_impl::prelude::*;

use super::queue::{produce, with_recv_many};
use crate::{
    element::{Element, Form, Typed, add, mix, source},
    sides::{Side, folding},
    work::{LONG, Work},
};

const SLOTS: usize = 256;
const TASKS: u64 = 4;

/// A consumer with no boundary works on the hub's thread until that takes too long.
pub fn broadcast<E: Element, F: Form>() -> Vec<Side> {
    broadcast_into::<E, F, _>(F::source)
}

pub fn singles() -> Vec<Work> {
    let sides = broadcast_into::<u64, Typed, _>(|numbers| numbers.async_boundary(SLOTS));
    vec![Work::single("broadcast hub into boundaries", "u64", LONG, sides)]
}

fn broadcast_into<E: Element, F: Form, D: SourceDef<Item = E>>(
    consumer: fn(HubSource<E>) -> Source<E, D>,
) -> Vec<Side> {
    let ours = move |n| async move {
        let hub = Sink::broadcast_hub(Hub::new(SLOTS).start_after(TASKS as usize));
        let outputs = vec![source::<E, F>(E::below(n)).run_with(hub); TASKS as usize];
        let consume = |it| tokio::spawn(consumer(it).run_fold(0, |sum, it| mix(sum, it.key())));
        let sums = try_join_all(outputs.into_iter().map(consume)).await.unwrap();
        sums.into_iter().map(Result::unwrap).fold(0, add)
    };
    vec![Side::ours(ours), Side::peer("async-broadcast", with_async_broadcast::<E>)]
}

async fn with_async_broadcast<E: Element>(n: u64) -> u64 {
    let (sender, receiver) = async_broadcast::broadcast(SLOTS);
    let consumer = |mut receiver: async_broadcast::Receiver<E>| {
        tokio::spawn(async move {
            let mut sum = 0;
            while let Ok(item) = receiver.recv_direct().await {
                sum = mix(sum, item.key());
            }
            sum
        })
    };
    let consumers = Vec::from_iter(vec![receiver; TASKS as usize].into_iter().map(consumer));
    for item in E::below(n) {
        sender.broadcast_direct(item).await.unwrap();
    }
    drop(sender);
    try_join_all(consumers).await.unwrap().into_iter().fold(0, add)
}

macro_rules! through {
    ($channel:expr, $send:ident, $receive:ident) => {
        |n| async move {
            let ((sender, receiver), mut sum) = ($channel(SLOTS * TASKS as usize), 0);
            produce!(n, TASKS, sender.$send);
            while let Ok(item) = receiver.$receive().await {
                sum = add(sum, E::key(&item));
            }
            sum
        }
    };
}

/// Each producer has a boundary, or they would all run on the hub's thread.
pub fn merge<E: Element, F: Form>() -> Vec<Side> {
    let ours = |n| {
        let (merged, hub) = Source::merge_hub(SLOTS).into_publisher();
        for index in 0..TASKS {
            source::<E, F>(E::quarter(index, n)).async_boundary(SLOTS).run_with(hub.clone());
        }
        Source::from_publisher(merged)
    };
    let channels = [
        with_recv_many::<E>(TASKS, SLOTS * TASKS as usize),
        Side::peer("kanal", through!(kanal::bounded_async, send, recv)),
        Side::peer("crossfire", through!(crossfire::mpsc::bounded_async, send, recv)),
        Side::peer("flume", through!(flume::bounded, send_async, recv_async)),
    ];
    folding::<F, _>(add).ours(ours).and(channels).plain(E::below).into()
}
