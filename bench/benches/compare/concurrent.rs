//! Many futures, or many streams, at a time.

use std::future::ready;

use futures::{StreamExt, stream};
use rs_impl::prelude::*;

use crate::{
    mix, on_tokio,
    row::{Row, Side},
};

const PARALLELISM: usize = 16;
const BREADTH: usize = 8;

pub fn rows() -> Vec<Row> {
    let row = |name, elements, sides| Row { name, elements, target: None, sides };
    vec![
        row("map_async, ready futures", 500_000, map_async(ready)),
        row("map_async, futures that yield", 200_000, map_async(yield_once)),
        row("flat_map_merge, streams of 1,000", 2_000_000, flat_map_merge(1_000)),
        row("flat_map_merge, streams of 4", 400_000, flat_map_merge(4)),
    ]
}

async fn yield_once(x: u64) -> u64 {
    tokio::task::yield_now().await;
    x
}

fn map_async<F>(f: impl Fn(u64) -> F + Copy + Send + 'static) -> Vec<Side>
where
    F: Future<Output = u64> + Send + 'static,
{
    let ours = move |n| async move {
        Source::from_iter(0..n).map_async(PARALLELISM, f).run_fold(0, mix).await.unwrap()
    };
    let buffered = move |n| {
        stream::iter(0..n).map(f).buffered(PARALLELISM).fold(0, |sum, x| ready(mix(sum, x)))
    };
    vec![
        Side::ours(move |n| on_tokio(ours(n))),
        Side::peer("futures buffered", move |n| on_tokio(buffered(n))),
    ]
}

fn flat_map_merge(length: u64) -> Vec<Side> {
    // A merge has no fixed order, so the fold may not depend on one.
    let add = |sum: u64, x: u64| sum.wrapping_add(x ^ (x >> 3));
    let part = move |index| index * length..(index + 1) * length;
    let ours = move |n| async move {
        let inner = move |index| Source::from_iter(part(index));
        Source::from_iter(0..n / length)
            .flat_map_merge(BREADTH, inner)
            .run_fold(0, add)
            .await
            .unwrap()
    };
    let flattened = move |n| {
        let streams = stream::iter(0..n / length).map(move |index| stream::iter(part(index)));
        streams.flatten_unordered(BREADTH).fold(0, move |sum, x| ready(add(sum, x)))
    };
    vec![
        Side::ours(move |n| on_tokio(ours(n))),
        Side::peer("futures flatten_unordered", move |n| on_tokio(flattened(n))),
    ]
}
