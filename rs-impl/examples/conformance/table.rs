//! Every source, operator and sink, with the fixture that puts it through the kit.

use std::time::Duration;

use rs_impl::prelude::*;
use rs_tck::{Element, PublisherTck, Report};

use super::fixtures::{identity, operator, sink, source};

pub struct Row {
    pub name: &'static str,
    /// From the depth of the search to the report.
    pub run: Box<dyn Fn(f64) -> Report + Send + Sync>,
}

macro_rules! rows {
    ($($name:literal => $tck:expr,)*) => {
        vec![$(Row { name: $name, run: Box::new(|depth| $tck.name($name).depth(depth).run()) }),*]
    };
}

pub fn rows() -> Vec<Row> {
    let mut rows = sources();
    rows.extend(operators());
    rows.extend(sinks());
    rows
}

fn sources() -> Vec<Row> {
    rows![
        "Source::from_iter" => source(Source::from_iter).unicast(),
        "Source::empty" => PublisherTck::new(|_| Source::<u8>::empty()).fixed_len(0).unicast(),
        "Source::failed" =>
            PublisherTck::new(|_| Source::<u8>::failed("no")).fixed_len(0).always_fails().unicast(),
        "Source::from_publisher" =>
            source(|items| Source::from_publisher(Source::from_iter(items))),
    ]
}

fn operators() -> Vec<Row> {
    rows![
        "Flow::new" => identity(|flow| flow),
        "Flow::from_processor" => identity(Flow::from_processor),
        "map" => identity(|flow| flow.map(|element| element)),
        "filter" => operator(|flow| flow.filter(|element| element.index() % 3 == 0))
            .outputs(|n| n.div_ceil(3))
            .expecting(|index| Element::new(index * 3)),
        "take" => operator(|flow| flow.take(1_000)).outputs(|n| n.min(1_000)).expecting(Element::new),
        "async_boundary" => identity(|flow| flow.async_boundary(256)).max_read_ahead(256),
        "map_async" => identity(|flow| flow.map_async(4, async |element| element)),
        "flat_map_merge" =>
            operator(|flow| flow.flat_map_merge(4, |it| Source::from_iter([it.clone(), it])))
                .outputs(|n| n * 2),
        "grouped_within" => operator(|flow| flow.grouped_within(3, Duration::from_secs(3_600)))
            .outputs(|n| n.div_ceil(3)),
    ]
}

fn sinks() -> Vec<Row> {
    rows![
        "Sink::fold" => sink(|| Sink::fold(0, |count, _| count + 1), Some),
        "Sink::collect" => sink(Sink::collect::<Vec<_>>, |all| Some(all.len() as u64)),
        "Sink::for_each" => sink(|| Sink::for_each(drop), |()| None),
    ]
}
