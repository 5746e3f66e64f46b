//! Subjects from `futures`.

use std::{future::ready, io};

use futures::{
    SinkExt, StreamExt,
    channel::{mpsc, oneshot},
    sink,
    stream::{self, FuturesOrdered, FuturesUnordered},
};
use rs_tck::{ByNext, Element, SinkTck, StreamTck};
use tokio::task::yield_now;

use crate::Row;

/// Gives `value` after one `Pending`.
async fn later<T>(value: T) -> T {
    yield_now().await;
    value
}

async fn send(sender: &mut mpsc::Sender<Element>, element: Element) {
    _ = sender.send(element).await;
}

pub const ROWS: &[Row] = &[
    ("futures mpsc::Receiver", &[], || {
        StreamTck::channel(|| mpsc::channel(4), send).identity().fused().run()
    }),
    ("futures mpsc::Receiver::recv", &[], || {
        let channel = || {
            let (sender, receiver) = mpsc::channel(4);
            (sender, ByNext::new(receiver, async |it| it.recv().await.ok()))
        };
        StreamTck::channel(channel, send).identity().run()
    }),
    ("futures FuturesOrdered", &[], || {
        StreamTck::counting(|all| FuturesOrdered::from_iter(all.map(later)))
            .identity()
            .fused()
            .run()
    }),
    ("futures FuturesUnordered", &[], || {
        StreamTck::counting(|all| FuturesUnordered::from_iter(all.map(later))).fused().run()
    }),
    ("futures buffered", &[], || {
        StreamTck::adaptor(|input| input.map(later).buffered(4)).identity().fused().run()
    }),
    ("futures buffer_unordered", &[], || {
        StreamTck::adaptor(|input| input.map(later).buffer_unordered(4))
            .outputs(|n| n)
            .fused()
            .run()
    }),
    ("futures chunks", &[], || {
        StreamTck::adaptor(|input| input.chunks(3)).outputs(|n| n.div_ceil(3)).fused().run()
    }),
    ("futures ready_chunks, flat_map", &[], || {
        let tck = StreamTck::adaptor(|input| input.ready_chunks(3).flat_map(stream::iter));
        tck.identity().fused().run()
    }),
    ("futures flatten_unordered", &[], || {
        let inner = |element| Box::pin(stream::once(later(element)));
        let tck = StreamTck::adaptor(move |input| input.map(inner).flatten_unordered(4));
        tck.outputs(|n| n).fused().run()
    }),
    ("futures select_all", &[], || {
        StreamTck::adaptor(|input| stream::select_all([input])).identity().fused().run()
    }),
    ("futures scan", &["P6"], || {
        let below_two = |_: &mut (), it: Element| ready((it.index() < 2).then_some(it));
        let tck = StreamTck::adaptor(move |input| input.scan((), below_two));
        tck.outputs(|n| n.min(2)).expecting(Element::new).fused().run()
    }),
    ("futures take_until", &["P6"], || {
        let tck = StreamTck::adaptor(|input| {
            let (sender, stop) = oneshot::channel::<()>();
            let mut sender = Some(sender);
            input.inspect(move |it| drop(sender.take_if(|_| it.index() == 1))).take_until(stop)
        });
        tck.outputs(|n| n.min(2)).expecting(Element::new).fused().run()
    }),
    ("futures zip", &[], || {
        let tck = StreamTck::adaptor(|input| input.zip(stream::iter(0..u64::MAX).fuse()));
        tck.outputs(|n| n).expecting(|index| (Element::new(index), index)).fused().run()
    }),
    ("futures mpsc::Sender", &[], || SinkTck::new(|| mpsc::channel(4), |it| it).identity().run()),
    ("futures mpsc::UnboundedSender", &["P4"], || {
        SinkTck::new(mpsc::unbounded, |it| it).identity().run()
    }),
    ("futures SinkExt::buffer", &[], || {
        SinkTck::adaptor(|inner| inner.buffer(8), |it| it).identity().run()
    }),
    ("futures SinkExt::with", &[], || {
        let convert = |it| later(Ok::<Element, io::Error>(it));
        SinkTck::adaptor(move |inner| inner.with(convert), |it| it).identity().run()
    }),
    ("futures SinkExt::with_flat_map", &[], || {
        let expand = |it: Element| stream::once(later(Ok(it)));
        SinkTck::adaptor(move |inner| inner.with_flat_map(expand), |it| it).identity().run()
    }),
    ("futures SinkExt::fanout", &[], || {
        let other = || sink::drain().sink_map_err(|never| match never {});
        SinkTck::adaptor(move |inner| inner.fanout(other()), |it: Element| it).identity().run()
    }),
];
