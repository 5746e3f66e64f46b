//! Many streams at a time.

use std::{future::ready, ops::Range};

use futures::{Stream, StreamExt, stream};
use rs_impl::prelude::*;

use crate::{
    add, on_tokio,
    row::{Row, Side},
    rx_java,
};

const BREADTH: usize = 8;

pub fn rows() -> Vec<Row> {
    let row = |name, elements, target, sides| Row { name, elements, target, sides };
    vec![
        row("flat_map_merge, streams of 1,000", 2_000_000, Some(10.0), flat_map_merge(1_000))
            .and(rx_java::side(1_000)),
        row("flat_map_merge, streams of 4", 400_000, None, flat_map_merge(4)).and(rx_java::side(4)),
        row("merge of four", 2_000_000, Some(10.0), merge_of_four()).and(rx_java::side("merge")),
    ]
}

fn part(index: u64, length: u64) -> Range<u64> {
    index * length..(index + 1) * length
}

fn total(items: impl Stream<Item = u64> + Send + 'static) -> u64 {
    on_tokio(items.fold(0, |sum, x| ready(add(sum, x))))
}

fn flat_map_merge(length: u64) -> Vec<Side> {
    let ours = move |n| async move {
        let inner = move |index| Source::from_iter(part(index, length));
        let merged = Source::from_iter(0..n / length).flat_map_merge(BREADTH, inner);
        merged.run_fold(0, add).await.unwrap()
    };
    let inner = move |index| stream::iter(part(index, length));
    vec![
        Side::ours(move |n| on_tokio(ours(n))),
        Side::peer("futures flat_map_unordered", move |n| {
            total(stream::iter(0..n / length).flat_map_unordered(BREADTH, inner))
        }),
    ]
}

fn merge_of_four() -> Vec<Side> {
    let quarters = |n: u64| [0, 1, 2, 3].map(|index| part(index, n / 4));
    let ours = move |n| async move {
        Source::merge_all(quarters(n).map(Source::from_iter)).run_fold(0, add).await.unwrap()
    };
    vec![
        Side::ours(move |n| on_tokio(ours(n))),
        Side::peer("futures select_all", move |n| {
            total(stream::select_all(quarters(n).map(stream::iter)))
        }),
        Side::reference("futures select, nested", move |n| {
            let [a, b, c, d] = quarters(n).map(stream::iter);
            total(stream::select(stream::select(a, b), stream::select(c, d)))
        }),
    ]
}
