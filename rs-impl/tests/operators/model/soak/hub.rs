//! Hubs in the shape of a junction.

use rs_impl::prelude::*;

use crate::model::token::{Item, Token};

#[derive(Clone, Copy, Debug)]
pub enum HubKind {
    Broadcast,
    Partition,
    Merge,
}

pub type Ports = (Vec<BoxSink<Item>>, Vec<BoxSource<Item>>);

impl HubKind {
    pub fn ports(self, width: usize, buffer: usize, token: &Token) -> Ports {
        let hub = Hub::new(buffer).start_after(width);
        let serve = |sink: BoxSink<Item, HubSource<Item>>| {
            let (sink, source) = sink.pre_materialize();
            (vec![sink.boxed()], (0..width).map(|_| source.clone().boxed()).collect())
        };
        match self {
            Self::Broadcast => serve(Sink::broadcast_hub(hub).boxed()),
            Self::Partition => {
                let read = token.reading(|x| x as usize);
                serve(Sink::partition_hub(hub, move |count, x| read(x) % count).boxed())
            }
            Self::Merge => {
                let (source, sink) = Source::merge_hub(buffer).pre_materialize();
                let producer = |_| sink.clone().map_mat(drop).boxed();
                ((0..width).map(producer).collect(), vec![source.boxed()])
            }
        }
    }
}
