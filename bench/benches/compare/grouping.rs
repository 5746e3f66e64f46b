//! Groups that close by size, while a timer runs.

use std::{future::ready, time::Duration};

use futures::{StreamExt, stream};
use rs_impl::prelude::*;

use crate::{
    mix, on_tokio,
    row::{Row, Side},
};

const SIZE: usize = 100;
/// Never reached, so that all sides make the same groups.
const WAIT: Duration = Duration::from_secs(60);

pub fn rows() -> Vec<Row> {
    let sides = vec![
        Side::ours(|n| on_tokio(ours(n))),
        Side::peer("tokio chunks_timeout", |n| on_tokio(with_tokio(n))),
    ];
    vec![Row { name: "grouped_within 100", elements: 2_000_000, target: Some(2.0), sides }]
}

fn mix_group(sum: u64, group: Vec<u64>) -> u64 {
    group.iter().copied().fold(mix(sum, group.len() as u64), mix)
}

async fn ours(n: u64) -> u64 {
    Source::from_iter(0..n).grouped_within(SIZE, WAIT).run_fold(0, mix_group).await.unwrap()
}

/// The stream of `futures`, which unlike Tokio's own never stops to yield.
async fn with_tokio(n: u64) -> u64 {
    let groups = tokio_stream::StreamExt::chunks_timeout(stream::iter(0..n), SIZE, WAIT);
    groups.fold(0, |sum, group| ready(mix_group(sum, group))).await
}
