//! Streams and sinks from `futures`.

use std::{future::ready, io};

use futures::{
    SinkExt, StreamExt, TryFutureExt, TryStreamExt,
    channel::{mpsc, oneshot},
    sink,
    stream::{self, FuturesOrdered, FuturesUnordered},
};
use rs_tck::{Element, SinkTck, StreamTck};
use tokio::task::yield_now;

use crate::{Row, support::of_two};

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
    ("futures stream::select_all", &[], || {
        StreamTck::fan_in(stream::select_all).any_order().fused().run()
    }),
    ("futures stream::select", &[], || {
        StreamTck::fan_in(of_two(stream::select)).inputs(2..=2).any_order().fused().run()
    }),
    ("futures chain", &[], || {
        StreamTck::fan_in(of_two(StreamExt::chain)).inputs(2..=2).identity().fused().run()
    }),
    ("futures flatten_unordered, many inputs", &[], || {
        StreamTck::fan_in(|inputs| stream::iter(inputs).flatten_unordered(None)).any_order().run()
    }),
    ("futures ready_chunks", &[], || {
        StreamTck::adaptor(|input| input.ready_chunks(3)).emits_while_silent().fused().run()
    }),
    ("futures and_then", &[], || {
        StreamTck::try_adaptor(|input| input.and_then(Element::try_later)).identity().fused().run()
    }),
    ("futures try_filter_map", &[], || {
        let keep = |it: Element| it.try_later().map_ok(Some);
        StreamTck::try_adaptor(move |input| input.try_filter_map(keep)).identity().fused().run()
    }),
    ("futures try_skip_while", &[], || {
        let skips = |it: &Element| it.clone().try_later().map_ok(|it| it.index() < 2);
        let tck = StreamTck::try_adaptor(move |input| input.try_skip_while(skips));
        tck.outputs(|n| n.saturating_sub(2)).fused().run()
    }),
    ("futures try_take_while", &[], || {
        let takes = |it: &Element| it.clone().try_later().map_ok(|_| true);
        StreamTck::try_adaptor(move |input| input.try_take_while(takes)).identity().fused().run()
    }),
    ("futures try_buffered", &[], || {
        let tck = StreamTck::try_adaptor(|input| input.map_ok(Element::try_later).try_buffered(4));
        tck.identity().run()
    }),
    ("futures try_buffer_unordered", &[], || {
        StreamTck::try_adaptor(|input| input.map_ok(Element::try_later).try_buffer_unordered(4))
            .any_order()
            .run()
    }),
    ("futures try_chunks", &[], || {
        StreamTck::try_adaptor(|input| input.try_chunks(3)).outputs(|n| n.div_ceil(3)).fused().run()
    }),
    ("futures try_ready_chunks", &[], || {
        StreamTck::try_adaptor(|input| input.try_ready_chunks(3)).emits_while_silent().fused().run()
    }),
    ("futures try_flatten", &[], || {
        let join = |inputs| stream::iter(inputs).map(io::Result::Ok).try_flatten();
        StreamTck::try_fan_in(join).identity().run()
    }),
    ("futures try_flatten_unordered", &[], || {
        let join = |inputs| stream::iter(inputs).map(io::Result::Ok).try_flatten_unordered(4);
        StreamTck::try_fan_in(join).any_order().run()
    }),
    ("futures mpsc::Sender", &[], || SinkTck::new(|| mpsc::channel(4), |it| it).identity().run()),
    ("futures mpsc::UnboundedSender", &["P4"], || {
        SinkTck::new(mpsc::unbounded, |it| it).identity().run()
    }),
    ("futures SinkExt::buffer", &[], || {
        SinkTck::adaptor(|inner| inner.buffer(8), |it| it).identity().run()
    }),
    ("futures SinkExt::buffer, bounded", &[], || {
        SinkTck::adaptor(|inner| inner.buffer(8), |it| it).max_read_ahead(8).run()
    }),
    ("futures SinkExt::fanout", &[], || {
        let other = || sink::drain().sink_map_err(|never| match never {});
        SinkTck::adaptor(move |inner| inner.fanout(other()), |it: Element| it).identity().run()
    }),
    ("futures SinkExt::with", &["2.4"], || {
        SinkTck::adaptor(|inner| inner.with(Element::try_later), |it| it).identity().run()
    }),
    ("futures SinkExt::with_flat_map", &[], || {
        let expand = |it: Element| stream::once(it.try_later());
        SinkTck::adaptor(move |inner| inner.with_flat_map(expand), |it| it).identity().run()
    }),
    ("futures sink::unfold", &[], || {
        let send = async |mut sender: mpsc::Sender<_>, it| sender.send(it).await.map(|()| sender);
        let ends = move || {
            let (sender, receiver) = mpsc::channel(4);
            (sink::unfold(sender, send), receiver)
        };
        SinkTck::new(ends, |it| it).identity().run()
    }),
];
