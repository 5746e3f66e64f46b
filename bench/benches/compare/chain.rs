//! Map, filter, map, fold, with nothing to wait for.

use std::{future::ready, hint::black_box};

use futures::stream;

use crate::{
    mix, on_tokio,
    row::{Row, Side},
    rx_java,
    subscribers::in_windows,
};

fn scramble(x: u64) -> u64 {
    x.wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// Keeps three in four, in a pattern that the processor can predict.
fn keep(x: &u64) -> bool {
    x & 3 != 0
}

fn fold_down(x: u64) -> u64 {
    x ^ (x >> 32)
}

pub fn rows() -> Vec<Row> {
    let row = |name, elements, target, length| Row { name, elements, target, sides: sides(length) };
    let one_at_a_time = vec![
        Side::ours(ours_one_at_a_time),
        Side::peer("futures next", |n| on_tokio(futures_next(n))),
    ];
    let unheard = vec![
        Side::ours(|n| on_tokio(ours_logged(n))),
        Side::reference("the plain chain", |n| on_tokio(ours(n))),
    ];
    vec![
        row("chain, one long stream", 10_000_000, Some(2.0), 10_000_000)
            .and(rx_java::side("chain")),
        row("chain, streams of 1,000", 2_000_000, None, 1_000),
        row("chain, streams of 10", 100_000, None, 10),
        Row { name: "chain, request(1)", elements: 2_000_000, target: None, sides: one_at_a_time },
        Row {
            name: "chain, logged and named, both off",
            elements: 10_000_000,
            target: None,
            sides: unheard,
        },
    ]
}

/// Each side cuts its elements into streams of `length`, and starts them one after the other.
fn sides(length: u64) -> Vec<Side> {
    vec![
        Side::ours(in_a_task(length, ours)),
        Side::peer("futures", in_a_task(length, with_futures)),
        Side::peer(
            "tokio-stream",
            in_a_task(length, |n| with_tokio_stream(tokio_stream::iter(0..n))),
        ),
        // The source from futures is faster, because it never lets other tasks run.
        Side::peer(
            "tokio-stream, no yields",
            in_a_task(length, |n| with_tokio_stream(stream::iter(0..n))),
        ),
        Side::peer("datum-core", on_this_thread(length, with_datum)),
        Side::reference("rxrust (no backpressure)", on_this_thread(length, with_rxrust)),
        Side::reference("Iterator", on_this_thread(length, with_iterator)),
    ]
}

fn on_this_thread(length: u64, run: impl Fn(u64) -> u64) -> impl Fn(u64) -> u64 {
    move |n| (0..n / length).map(|_| run(black_box(length))).fold(0, u64::wrapping_add)
}

fn in_a_task<F>(length: u64, run: fn(u64) -> F) -> impl Fn(u64) -> u64
where
    F: Future<Output = u64> + Send + 'static,
{
    move |n| {
        on_tokio(async move {
            let mut sum = 0_u64;
            for _ in 0..n / length {
                sum = sum.wrapping_add(run(black_box(length)).await);
            }
            sum
        })
    }
}

async fn ours(n: u64) -> u64 {
    use rs_impl::prelude::*;
    let source = Source::from_iter(0..n).map(scramble).filter(keep).map(fold_down);
    source.run_fold(0, mix).await.unwrap()
}

/// Nothing listens to `tracing`.
async fn ours_logged(n: u64) -> u64 {
    use rs_impl::prelude::*;
    let source = Source::from_iter(0..n).map(scramble).filter(keep).map(fold_down);
    source.log("numbers").named("chain").run_fold(0, mix).await.unwrap()
}

fn futures_chain(n: u64) -> impl futures::Stream<Item = u64> + Unpin {
    use futures::StreamExt;
    stream::iter(0..n).map(scramble).filter(|x| ready(keep(x))).map(fold_down)
}

async fn with_futures(n: u64) -> u64 {
    futures::StreamExt::fold(futures_chain(n), 0, |sum, x| ready(mix(sum, x))).await
}

async fn with_tokio_stream(source: impl futures::Stream<Item = u64>) -> u64 {
    use tokio_stream::StreamExt;
    source.map(scramble).filter(keep).map(fold_down).fold(0, mix).await
}

fn with_datum(n: u64) -> u64 {
    use datum::prelude::*;
    let source = (0..n).into_source().map(scramble).filter(keep).map(fold_down);
    source.run_fold(0, mix).unwrap().wait().unwrap()
}

fn with_rxrust(n: u64) -> u64 {
    use rxrust::prelude::*;
    let mut sum = 0;
    Local::from_iter(0..n)
        .map(scramble)
        .filter(keep)
        .map(fold_down)
        .subscribe(|x| sum = mix(sum, x));
    sum
}

fn with_iterator(n: u64) -> u64 {
    (0..n).map(scramble).filter(keep).map(fold_down).fold(0, mix)
}

async fn futures_next(n: u64) -> u64 {
    let (mut items, mut sum) = (futures_chain(n), 0);
    while let Some(x) = futures::StreamExt::next(&mut items).await {
        sum = mix(sum, x);
    }
    sum
}

fn ours_one_at_a_time(n: u64) -> u64 {
    use rs_impl::prelude::*;
    in_windows(1, Source::from_iter(0..n).map(scramble).filter(keep).map(fold_down))
}
