//! The operators that join streams. The second input is checked as the source of the whole.

use rs_impl::prelude::*;
use rs_tck::Element;

use super::{
    super::fixtures::{elements, identity, operator, sink, source},
    Row,
};

pub fn rows() -> Vec<Row> {
    rows![
        "concat" =>
            operator(|flow| flow.concat(Source::from_iter(elements(0..2)))).outputs(|n| n + 2),
        "concat (second input)" => source(|items| none().concat(Source::from_iter(items))),
        "prepend" => operator(|flow| flow.prepend(Source::single(Element::new(0))))
            .outputs(|n| n + 1)
            .expecting(|index| Element::new(index.saturating_sub(1))),
        "prepend (second input)" => source(|items| none().prepend(Source::from_iter(items))),
        "or_else" => operator(|flow| flow.or_else(Source::single(Element::new(0))))
            .outputs(|n| n.max(1))
            .expecting(Element::new),
        "or_else (second input)" => source(|items| none().or_else(Source::from_iter(items))),
        "interleave" =>
            operator(|flow| flow.interleave(Source::from_iter(elements(0..3)), 2))
                .outputs(|n| n + 3),
        "interleave (second input)" =>
            source(|items| none().interleave(Source::from_iter(items), 2)),
        "zip" => identity(|flow| flow.zip(Source::repeat(())).map(|(it, ())| it)),
        "zip_with" => identity(|flow| flow.zip_with(Source::repeat(()), Keep::left)),
        "zip_with (second input)" =>
            source(|items| Source::repeat(()).zip_with(Source::from_iter(items), Keep::right)),
        "zip_all" =>
            operator(|flow| flow.zip_all(Source::single(()), Element::new(0), ()).map(|it| it.0))
                .outputs(|n| n.max(1))
                .expecting(Element::new),
        "zip_all (second input)" => source(|items| {
            Source::empty().zip_all(Source::from_iter(items), (), Element::new(0)).map(|it| it.1)
        }),
        "zip_latest" => identity(|flow| flow.zip_latest(Source::single(())).map(|it| it.0)),
        "zip_latest (second input)" =>
            source(|items| Source::single(()).zip_latest(Source::from_iter(items)).map(|it| it.1)),
        "merge" =>
            operator(|flow| flow.merge(Source::from_iter(elements(0..3)))).outputs(|n| n + 3),
        "merge (second input)" => source(|items| none().merge(Source::from_iter(items))),
        "merge_sorted" => operator(|flow| {
            flow.map(|it| it.index()).merge_sorted(Source::single(0)).map(Element::new)
        })
        .outputs(|n| n + 1)
        .expecting(|index| Element::new(index.saturating_sub(1))),
        "flat_map_concat" => operator(|flow| flow.flat_map_concat(twice))
            .outputs(|n| n * 2)
            .expecting(|index| Element::new(index / 2)),
        "flat_map_concat (inner stream)" =>
            source(|items| Source::single(items).flat_map_concat(Source::from_iter)),
        "flat_map_merge" => operator(|flow| flow.flat_map_merge(4, twice)).outputs(|n| n * 2),
        "switch_map" => operator(|flow| flow.switch_map(twice)),
        "switch_map (inner stream)" =>
            source(|items| Source::single(items).switch_map(Source::from_iter)),
        "Flow::from_sink_and_source" => identity(|_| {
            let (sink, publisher) = Sink::as_publisher().pre_materialize();
            Flow::from_sink_and_source(sink, Source::from_publisher(publisher))
        }),
        "Flow::from_sink_and_source_coupled (output)" => source(|items| {
            let flow = Flow::from_sink_and_source_coupled(Sink::ignore(), Source::from_iter(items));
            Source::<()>::never().via(flow)
        }),
        "Flow::from_sink_and_source_coupled (input)" => sink(
            || {
                let flow = Flow::from_sink_and_source_coupled(Sink::count(), Source::<()>::never());
                flow.to_mat(Sink::ignore(), |(count, ()), _| count)
            },
            Some,
        ),
    ]
}

fn none() -> BoxCloneSource<Element> {
    Source::empty().boxed_clone()
}

fn twice(element: Element) -> impl Publisher<Item = Element> {
    Source::from_iter([element.clone(), element])
}
