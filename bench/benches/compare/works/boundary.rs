//! Two tasks with a bounded buffer between them.

use std::{convert::identity, hint::black_box};

use rs_impl::prelude::*;
use tokio::sync::mpsc;

use crate::{
    element::{Element, Form, Typed, mix, source},
    rx_java,
    sides::{Side, folding},
    work::{LONG, Work},
};

/// What each side of the boundary does to each element.
trait Job<E>: Fn(E) -> E + Copy + Send + Sync + 'static {}

impl<E, F: Fn(E) -> E + Copy + Send + Sync + 'static> Job<E> for F {}

/// One long chain of multiplications, of about 400 ns on a recent server.
#[inline(never)]
fn costly(x: u64) -> u64 {
    (0..black_box(270_u32)).fold(x, |x, _| (x ^ (x >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9))
}

pub fn trivial<E: Element, F: Form>(slots: usize) -> Vec<Side> {
    let mut sides = sides::<E, F>(slots, identity);
    sides.extend(rx_java::side::<E>("boundary").filter(|_| slots == 256));
    sides
}

pub fn singles() -> Vec<Work> {
    let work = |name, slots| Work::single(name, "u64", LONG, sides::<u64, Typed>(slots, costly));
    vec![work("boundary of 256, costly", 256), work("boundary of 16, costly", 16)]
}

/// Sends from a new task and receives on this one. The channels have no trait in common.
macro_rules! through {
    ($job:ident, $channel:expr, $send:ident, |$receiver:pat_param| $receive:expr) => {
        move |n| async move {
            let (sender, $receiver) = $channel;
            tokio::spawn(async move {
                for item in E::below(n).map($job) {
                    sender.$send(item).await.unwrap();
                }
            });
            let mut sum = 0;
            while let Some(item) = $receive {
                sum = mix(sum, $job(item).key());
            }
            sum
        }
    };
}

fn sides<E: Element, F: Form>(slots: usize, job: impl Job<E>) -> Vec<Side> {
    crossfire::detect_backoff_cfg();
    let channels = [
        Side::peer(
            "tokio mpsc",
            through!(job, mpsc::channel(slots), send, |mut it| it.recv().await),
        ),
        Side::peer("tokio recv_many", move |n| with_recv_many(n, slots, job)),
        Side::peer(
            "kanal",
            through!(job, kanal::bounded_async(slots), send, |it| it.recv().await.ok()),
        ),
        Side::peer(
            "crossfire",
            through!(job, crossfire::spsc::bounded_async(slots), send, |it| it.recv().await.ok()),
        ),
        Side::peer(
            "flume",
            through!(job, flume::bounded(slots), send_async, |it| it.recv_async().await.ok()),
        ),
    ];
    folding::<F, _>(mix)
        .ours(move |n| source::<E, F>(E::below(n)).map(job).async_boundary(slots).map(job))
        .and(channels)
        .plain(move |n| E::below(n).map(job).map(job))
        .into()
}

async fn with_recv_many<E: Element>(n: u64, slots: usize, job: impl Job<E>) -> u64 {
    let (sender, mut receiver) = mpsc::channel(slots);
    tokio::spawn(async move {
        for item in E::below(n).map(job) {
            sender.send(item).await.unwrap();
        }
    });
    let (mut batch, mut sum) = (Vec::with_capacity(slots), 0);
    while receiver.recv_many(&mut batch, slots).await > 0 {
        sum = batch.drain(..).map(|item| job(item).key()).fold(sum, mix);
    }
    sum
}
