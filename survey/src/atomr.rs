//! Subjects from `atomr-streams`. Its `Source` is not a `Stream`, so there is a bridge at each end.

use std::future::ready;

use atomr_streams::{KillSwitch, OverflowStrategy, Sink, Source, grouped_within};
use futures::{FutureExt, Stream, StreamExt, stream};
use rs_tck::{ByNext, Element, Feed, Runtime, StreamTck};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::{Row, support::TICK};

/// The default takes these subjects so long that the check of it may be inconclusive.
const BOUND: u64 = 1000;

fn source(input: Feed) -> Source<Element> {
    Source::unfold(input, |mut input| async { Some((input.next().await?, input)) })
}

/// Runs `source` inside the polls of the stream, with no task.
fn output<T: Send + 'static>(source: Source<T>) -> impl Stream<Item = T> {
    let (sender, receiver) = mpsc::channel(1);
    let run = Sink::for_each_async(source, 1, move |it| {
        let sender = sender.clone();
        async move { _ = sender.send(it).await }
    });
    stream::select(ReceiverStream::new(receiver), run.into_stream().filter_map(|()| ready(None)))
}

/// For an operator that passes everything on.
fn operator(
    apply: fn(Source<Element>) -> Source<Element>,
) -> StreamTck<impl Stream<Item = Element>> {
    StreamTck::adaptor(move |input| output(apply(source(input)))).identity().max_read_ahead(BOUND)
}

pub const ROWS: &[Row] = &[
    // It passes, so the bridges are not to blame for what the others break.
    ("atomr-streams map_async", &[], || operator(|it| it.map_async(4, ready)).run()),
    ("atomr-streams KillSwitch", &[], || operator(|it| KillSwitch::new().flow(it)).run()),
    ("atomr-streams throttle", &[], || {
        operator(|it| it.throttle(TICK)).runtime(Runtime::PausedClock).run()
    }),
    ("atomr-streams grouped_within, flat_map", &[], || {
        // The throttle makes groups end by time.
        let groups = |input| output(grouped_within(source(input).throttle(TICK * 2), 3, TICK * 3));
        let tck = StreamTck::adaptor(move |input| groups(input).flat_map(stream::iter));
        tck.identity().max_read_ahead(BOUND).runtime(Runtime::PausedClock).run()
    }),
    ("atomr-streams async_boundary", &["P5"], || operator(|it| it.async_boundary(4)).run()),
    // The last two have tasks that share state. One thread keeps their results repeatable.
    ("atomr-streams buffer", &["P5"], || {
        let tck = operator(|it| it.buffer(4, OverflowStrategy::Backpressure));
        tck.runtime(Runtime::CurrentThread).run()
    }),
    ("atomr-streams SinkQueue::pull", &["P4", "P5"], || {
        let queue = |input| ByNext::new(Sink::queue(source(input)), async |it| it.pull().await);
        StreamTck::adaptor(queue).identity().runtime(Runtime::CurrentThread).run()
    }),
];
