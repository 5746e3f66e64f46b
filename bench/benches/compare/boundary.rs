//! Two tasks with a bounded buffer between them.

use std::hint::black_box;

use rs_impl::prelude::*;
use tokio::sync::mpsc;

use crate::{
    mix, on_tokio,
    row::{Row, Side},
    rx_java,
};

/// What each side of the boundary does to each element.
trait Work: Fn(u64) -> u64 + Copy + Send + Sync + 'static {}

impl<F: Fn(u64) -> u64 + Copy + Send + Sync + 'static> Work for F {}

/// One long chain of multiplications. The row "one thread" shows what two calls take.
#[inline(never)]
fn costly(x: u64) -> u64 {
    (0..black_box(ROUNDS)).fold(x, |x, _| (x ^ (x >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9))
}

/// About 400 ns on a recent server.
const ROUNDS: u32 = 270;

pub fn rows() -> Vec<Row> {
    crossfire::detect_backoff_cfg();
    let row = |name, elements, target, sides| Row { name, elements, target, sides };
    vec![
        row("boundary 256, trivial", 2_000_000, Some(4.0), sides(256, |x| x))
            .and(rx_java::side("boundary")),
        row("boundary 256, costly", 200_000, Some(1.0 / 1.1), sides(256, costly)),
        row("boundary 16, trivial", 500_000, None, sides(16, |x| x)),
        row("boundary 16, costly", 100_000, None, sides(16, costly)),
    ]
}

fn sides(slots: usize, work: impl Work) -> Vec<Side> {
    vec![
        Side::ours(move |n| on_tokio(ours(n, slots, work))),
        Side::peer("tokio mpsc", move |n| on_tokio(with_tokio(n, slots, work))),
        Side::peer("tokio recv_many", move |n| on_tokio(with_recv_many(n, slots, work))),
        Side::peer("kanal", move |n| on_tokio(with_kanal(n, slots, work))),
        Side::peer("crossfire spsc", move |n| on_tokio(with_crossfire(n, slots, work))),
        Side::peer("flume", move |n| on_tokio(with_flume(n, slots, work))),
        Side::reference("one thread", move |n| (0..n).map(work).map(work).fold(0, mix)),
    ]
}

async fn ours(n: u64, slots: usize, work: impl Work) -> u64 {
    let source = Source::from_iter(0..n).map(work).async_boundary(slots).map(work);
    source.run_fold(0, mix).await.unwrap()
}

/// Sends from a new task and receives on this one. The channels have no trait in common.
macro_rules! through_channel {
    ($n:ident, $work:ident, |$x:ident| $send:expr, $receive:expr) => {{
        tokio::spawn(async move {
            for $x in (0..$n).map($work) {
                $send.await.unwrap();
            }
        });
        let mut sum = 0;
        while let Some(x) = $receive {
            sum = mix(sum, $work(x));
        }
        sum
    }};
}

async fn with_tokio(n: u64, slots: usize, work: impl Work) -> u64 {
    let (sender, mut receiver) = mpsc::channel(slots);
    through_channel!(n, work, |x| sender.send(x), receiver.recv().await)
}

async fn with_recv_many(n: u64, slots: usize, work: impl Work) -> u64 {
    let (sender, mut receiver) = mpsc::channel(slots);
    tokio::spawn(async move {
        for x in (0..n).map(work) {
            sender.send(x).await.unwrap();
        }
    });
    let (mut batch, mut sum) = (Vec::with_capacity(slots), 0);
    while receiver.recv_many(&mut batch, slots).await > 0 {
        sum = batch.drain(..).map(work).fold(sum, mix);
    }
    sum
}

async fn with_kanal(n: u64, slots: usize, work: impl Work) -> u64 {
    let (sender, receiver) = kanal::bounded_async(slots);
    through_channel!(n, work, |x| sender.send(x), receiver.recv().await.ok())
}

async fn with_crossfire(n: u64, slots: usize, work: impl Work) -> u64 {
    let (sender, receiver) = crossfire::spsc::bounded_async(slots);
    through_channel!(n, work, |x| sender.send(x), receiver.recv().await.ok())
}

async fn with_flume(n: u64, slots: usize, work: impl Work) -> u64 {
    let (sender, receiver) = flume::bounded(slots);
    through_channel!(n, work, |x| sender.send_async(x), receiver.recv_async().await.ok())
}
