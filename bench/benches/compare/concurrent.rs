//! Many futures at a time.

use std::future::ready;

use futures::{StreamExt, stream};
use futures_buffered::BufferedStreamExt;
use rs_impl::prelude::*;

use crate::{
    mix, on_tokio,
    row::{Row, Side},
};

const PARALLELISM: usize = 16;

/// The futures that wait have a target for each peer, and so a row for each.
pub fn rows() -> Vec<Row> {
    let row = |name, elements, target, sides| Row { name, elements, target: Some(target), sides };
    vec![
        row(
            "map_async, ready futures",
            500_000,
            2.0,
            vec![ours(ready), buffered_ordered(ready), buffered(ready)],
        ),
        row(
            "map_async, futures that wait",
            200_000,
            1.0,
            vec![ours(wait_once), buffered_ordered(wait_once)],
        ),
        row(
            "map_async, the same, on `buffered`",
            200_000,
            2.0,
            vec![ours(wait_once), buffered(wait_once)],
        ),
    ]
}

async fn wait_once(x: u64) -> u64 {
    tokio::task::yield_now().await;
    x
}

fn ours<F: Future<Output = u64> + Send + 'static>(
    f: impl Fn(u64) -> F + Copy + Send + 'static,
) -> Side {
    let run = move |n| async move {
        Source::from_iter(0..n).map_async(PARALLELISM, f).run_fold(0, mix).await.unwrap()
    };
    Side::ours(move |n| on_tokio(run(n)))
}

fn buffered<F: Future<Output = u64> + Send + 'static>(
    f: impl Fn(u64) -> F + Copy + Send + 'static,
) -> Side {
    Side::peer("futures buffered", move |n| {
        let results = stream::iter(0..n).map(f).buffered(PARALLELISM);
        on_tokio(results.fold(0, |sum, x| ready(mix(sum, x))))
    })
}

fn buffered_ordered<F: Future<Output = u64> + Send + 'static>(
    f: impl Fn(u64) -> F + Copy + Send + 'static,
) -> Side {
    Side::peer("futures-buffered", move |n| {
        let results = stream::iter(0..n).map(f).buffered_ordered(PARALLELISM);
        on_tokio(results.fold(0, |sum, x| ready(mix(sum, x))))
    })
}
