//! Hubs and substreams.

use std::{convert::identity as same, time::Duration};

use rs_impl::prelude::*;
use rs_tck::Element;

use super::{
    super::fixtures::{identity, operator, sink, source_for_one},
    Row,
};

pub fn rows() -> Vec<Row> {
    rows![
        "Sink::broadcast_hub" => identity(|_| one_consumer(Sink::broadcast_hub(4))),
        "Sink::partition_hub" => identity(|_| one_consumer(Sink::partition_hub(4, |_, _| 0))),
        "Source::merge_hub" => source_for_one(|items| {
            let (merged, hub) = Source::merge_hub(4).pre_materialize();
            let produced = Source::from_iter(items).run_with(hub);
            // A producer's failure is in its own result.
            merged.concat(Source::try_future(produced).filter_map(|()| None))
        }),
        "Source::merge_hub (producer)" => sink(
            || Source::merge_hub(4).to(Sink::ignore()).run(),
            |()| None,
        ),
        "group_by" => operator(|flow| {
            flow.group_by(3, |it| it.index() % 3).merge_substreams(|(_, group)| group)
        })
        .outputs(|n| n),
        "group_by (substream)" =>
            identity(|flow| flow.group_by(1, |_| ()).merge_substreams(|(_, group)| group)),
        "group_by (stream of substreams)" => operator(|flow| {
            flow.group_by(usize::MAX, Element::index).map(|(key, group)| {
                group.run_with(Sink::first());
                Element::new(key)
            })
        })
        .outputs(|n| n)
        .expecting(Element::new),
        "split_when" => identity(|flow| flow.split_when(is_third).concat_substreams(same)),
        "split_after" => identity(|flow| flow.split_after(is_third).concat_substreams(same)),
        "prefix_and_tail" => identity(|flow| flow.prefix_and_tail(0).concat_substreams(|it| it.1)),
        "merge_substreams" => identity(|flow| flow.split_when(|_| false).merge_substreams(same)),
        "concat_substreams" => identity(|flow| flow.concat_substreams(Source::single)),
        "substream_timeout" => identity(|flow| {
            flow.split_when(|_| true).concat_substreams(same).substream_timeout(Duration::MAX)
        }),
    ]
}

fn is_third(element: &Element) -> bool {
    element.index().is_multiple_of(3)
}

fn one_consumer(
    hub: Sink<Element, impl SinkDef<Element, Mat = HubSource<Element>>>,
) -> BoxFlow<Element, Element> {
    let (hub, consumer) = hub.pre_materialize();
    Flow::from_sink_and_source(hub, consumer).map_mat(drop).boxed()
}
