//! The operators that let work overlap, or bridge two speeds.

use rs_impl::prelude::*;
use rs_tck::Element;

use super::{
    super::fixtures::{Operator, identity, operator},
    Row,
};

pub fn rows() -> Vec<Row> {
    rows![
        "async_boundary" => identity(|flow| flow.async_boundary(256)).max_read_ahead(256),
        "map_async" => identity(|flow| flow.map_async(4, dawdle)).max_read_ahead(4),
        "try_map_async" => identity(|flow| flow.try_map_async(4, succeed)).max_read_ahead(4),
        "map_async_unordered" =>
            operator(|flow| flow.map_async_unordered(4, dawdle)).outputs(|n| n).max_read_ahead(4),
        "try_map_async_unordered" =>
            operator(|flow| flow.try_map_async_unordered(4, succeed))
                .outputs(|n| n)
                .max_read_ahead(4),
        "map_async_by_key" =>
            identity(|flow| flow.map_async_by_key(4, key, dawdle)).max_read_ahead(4),
        "try_map_async_by_key" =>
            identity(|flow| flow.try_map_async_by_key(4, key, succeed)).max_read_ahead(4),
        "map_blocking" => identity(|flow| flow.map_blocking(4, |it| it)).max_read_ahead(4),
        "scan_async" => operator(|flow| flow.scan_async(Element::new(0), |_, it| dawdle(it)))
            .outputs(|n| n + 1)
            .expecting(|index| Element::new(index.saturating_sub(1))),
        "fold_async" =>
            never_backpressures(operator(|flow| flow.fold_async(Element::new(0), async |_, it| it)))
                .outputs(|_| 1),
        "buffer" => identity(|flow| flow.buffer(8, Overflow::Backpressure)).max_read_ahead(8),
        "buffer (drop head)" =>
            never_backpressures(operator(|flow| flow.buffer(8, Overflow::DropHead))),
        "buffer (drop tail)" =>
            never_backpressures(operator(|flow| flow.buffer(8, Overflow::DropTail))),
        "buffer (drop new)" =>
            never_backpressures(operator(|flow| flow.buffer(8, Overflow::DropNew))),
        "buffer (drop buffer)" =>
            never_backpressures(operator(|flow| flow.buffer(8, Overflow::DropBuffer))),
        "buffer (fail)" =>
            operator(|flow| flow.buffer(8, Overflow::Fail)).expecting(Element::new).may_fail(),
        "conflate" => never_backpressures(operator(|flow| flow.conflate(Keep::right))),
        "batch" => identity(|flow| {
            let add = |batch: Vec<_>, it| [batch, vec![it]].concat();
            flow.batch(3, |it| vec![it], add).map_concat(|batch| batch)
        }),
        "expand" => identity(|flow| flow.expand(|it| [it])).max_read_ahead(2),
    ]
}

/// The kit counts the elements that are alive, so one that drops them holds no more than these.
fn never_backpressures(tck: Operator<Element>) -> Operator<Element> {
    tck.max_read_ahead(128)
}

/// Some futures are ready at once, and are finished before earlier ones. Late in a long stream,
/// few wait, to keep the row quick.
async fn dawdle(element: Element) -> Element {
    if element.index().is_multiple_of(if element.index() < 3_000 { 3 } else { 300 }) {
        tokio::task::yield_now().await;
    }
    element
}

async fn succeed(element: Element) -> Result<Element, Error> {
    Ok(dawdle(element).await)
}

fn key(element: &Element) -> u64 {
    element.index() % 2
}
