//! The operators that transform, select and gather.

use rs_impl::prelude::*;
use rs_tck::Element;

use super::{
    super::fixtures::{elements, identity, operator, recovering},
    Row,
};

pub fn rows() -> Vec<Row> {
    rows![
        "Flow::new" => identity(|flow| flow),
        "Flow::from_processor" => identity(Flow::from_processor),
        "map" => identity(|flow| flow.map(|it| it)),
        "try_map" => identity(|flow| flow.try_map(Ok::<_, Error>)),
        "inspect" => identity(|flow| flow.inspect(|_| {})),
        "log" => identity(|flow| flow.log("kit").log_level(tracing::Level::TRACE)),
        "enumerate" => operator(|flow| flow.enumerate())
            .outputs(|n| n)
            .expecting(|index| (index, Element::new(index))),
        "map_concat" => operator(|flow| flow.map_concat(|it| [it.clone(), it]))
            .outputs(|n| n * 2)
            .expecting(|index| Element::new(index / 2)),
        "scan" => operator(|flow| flow.scan(Element::new(0), Keep::right))
            .outputs(|n| n + 1)
            .expecting(|index| Element::new(index.saturating_sub(1))),
        "stateful_map" => operator(|flow| {
            let count = |count: &mut u64, element| {
                *count += 1;
                element
            };
            flow.stateful_map(|| 0, count, |count| Some(Element::new(count)))
        })
        .outputs(|n| n + 1)
        .expecting(Element::new),
        "intersperse" => operator(|flow| flow.intersperse(Element::new(0)))
            .outputs(|n| (n * 2).saturating_sub(1))
            .expecting(|index| Element::new(if index % 2 == 0 { index / 2 } else { 0 })),
        "filter" => operator(|flow| flow.filter(|it| it.index() % 3 == 0))
            .outputs(|n| n.div_ceil(3))
            .expecting(|index| Element::new(index * 3)),
        "filter_map" => operator(|flow| flow.filter_map(|it| (it.index() % 3 == 0).then_some(it)))
            .outputs(|n| n.div_ceil(3))
            .expecting(|index| Element::new(index * 3)),
        "take" =>
            operator(|flow| flow.take(1_000)).outputs(|n| n.min(1_000)).expecting(Element::new),
        "take (of few)" =>
            operator(|flow| flow.take(3)).outputs(|n| n.min(3)).expecting(Element::new),
        "take_while" => recovering(|flow| flow.take_while(|it| it.index() < 5))
            .outputs(|n| n.min(5))
            .expecting(Element::new),
        "skip" => operator(|flow| flow.skip(2))
            .outputs(|n| n.saturating_sub(2))
            .expecting(|index| Element::new(index + 2)),
        "skip_while" => operator(|flow| flow.skip_while(|it| it.index() < 2))
            .outputs(|n| n.saturating_sub(2))
            .expecting(|index| Element::new(index + 2)),
        "limit" => identity(|flow| flow.limit(u64::MAX)),
        "limit (exceeded)" => operator(|flow| flow.limit(3)).expecting(Element::new).may_fail(),
        "dedup" => operator(|flow| flow.map(|it| it.index() / 2).dedup().map(Element::new))
            .outputs(|n| n.div_ceil(2))
            .expecting(Element::new),
        "fold" => operator(|flow| flow.fold(Element::new(0), Keep::right)).outputs(|_| 1),
        "reduce" =>
            operator(|flow| flow.reduce(Keep::left)).outputs(|n| n.min(1)).expecting(Element::new),
        "grouped" => operator(|flow| flow.grouped(3)).outputs(|n| n.div_ceil(3)),
        "grouped_weighted" =>
            operator(|flow| flow.grouped_weighted(5, |_| 2)).outputs(|n| n.div_ceil(3)),
        "sliding" =>
            operator(|flow| flow.sliding(3, 1)).outputs(|n| n.saturating_sub(2).max(n.min(1))),
        "sliding (with gaps)" => operator(|flow| flow.sliding(1, 2))
            .outputs(|n| n.div_ceil(2))
            .expecting(|index| elements(index * 2..index * 2 + 1).collect()),
    ]
}
