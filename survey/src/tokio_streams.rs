//! Subjects from `tokio-stream`.

use futures::stream;
use rs_tck::{
    ChannelTck, CollectionTck, Element, Feed, FutureTck, Runtime::PausedClock, StreamTck,
};
use tokio::{
    sync::{broadcast, mpsc, watch},
    task::JoinSet,
};
use tokio_stream::{
    StreamExt, StreamMap,
    wrappers::{
        BroadcastStream, JoinSetStream, ReceiverStream, UnboundedReceiverStream, WatchStream,
    },
};

use crate::{
    Row,
    support::{TICK, all, of_two},
};

/// No time passes while the kit's input is `Pending`. These delays make time-outs expire.
fn slow(input: Feed) -> impl stream::Stream<Item = Element> {
    input.then(async |element| {
        if element.index() % 5 == 1 {
            tokio::time::sleep(TICK * 5).await;
        }
        element
    })
}

pub const ROWS: &[Row] = &[
    ("tokio-stream ReceiverStream", &[], || {
        let channel = || {
            let (sender, receiver) = mpsc::channel(4);
            (sender, ReceiverStream::new(receiver))
        };
        StreamTck::channel(channel, async |sender, it| _ = sender.send(it).await).identity().run()
    }),
    ("tokio-stream UnboundedReceiverStream", &[], || {
        let channel = || {
            let (sender, receiver) = mpsc::unbounded_channel();
            (sender, UnboundedReceiverStream::new(receiver))
        };
        StreamTck::channel(channel, async |sender, it| _ = sender.send(it)).identity().run()
    }),
    ("tokio-stream BroadcastStream", &[], || {
        let channel = || {
            let (sender, receiver) = broadcast::channel(16);
            (sender, BroadcastStream::new(receiver))
        };
        let tck = ChannelTck::new(
            channel,
            async |sender, it| sender.send(it),
            async |receiver| receiver.next().await?.ok(),
        );
        tck.many_senders().max_len(16).run()
    }),
    ("tokio-stream WatchStream", &[], || {
        let ends = || {
            let (sender, receiver) = watch::channel(());
            (sender, WatchStream::from_changes(receiver))
        };
        ChannelTck::signal(ends, |it| it.send(()), async |it| it.next().await).run()
    }),
    ("tokio-stream StreamMap", &[], || {
        let map = |inputs: Vec<Feed>| StreamMap::from_iter((0..).zip(inputs)).map(|(_, it)| it);
        StreamTck::fan_in(map).any_order().run()
    }),
    ("tokio-stream StreamMap::insert", &[], || {
        let insert = |map: &mut StreamMap<_, _>, it: Element| {
            let key = it.index();
            map.insert(key, stream::once(it.later()));
            key
        };
        let tck = CollectionTck::new(StreamMap::new, insert, |(_, it)| it);
        tck.remove(|map, key| map.remove(key)).clear(StreamMap::clear).run()
    }),
    ("tokio-stream JoinSetStream", &[], || {
        let make = || JoinSetStream::new(JoinSet::new());
        CollectionTck::new(make, |set, it| set.as_mut().spawn(it.later()), Result::unwrap).run()
    }),
    ("tokio-stream merge", &[], || {
        StreamTck::fan_in(of_two(StreamExt::merge)).inputs(2..=2).any_order().fused().run()
    }),
    ("tokio-stream chain", &[], || {
        StreamTck::fan_in(of_two(StreamExt::chain)).inputs(2..=2).identity().run()
    }),
    ("tokio-stream peekable", &[], || {
        StreamTck::adaptor(|input| input.peekable()).identity().run()
    }),
    ("tokio-stream collect", &[], || {
        FutureTck::try_consumer(|input| input.collect::<Result<Vec<_>, _>>()).expecting(all).run()
    }),
    ("tokio-stream chunks_timeout", &[], || {
        let tck = StreamTck::adaptor(|input| slow(input).chunks_timeout(3, TICK));
        tck.emits_while_silent().runtime(PausedClock).run()
    }),
    ("tokio-stream chunks_timeout, flat_map", &[], || {
        let flatten = |chunks| futures::StreamExt::flat_map(chunks, stream::iter);
        let tck = StreamTck::adaptor(move |input| flatten(slow(input).chunks_timeout(3, TICK)));
        tck.identity().emits_while_silent().runtime(PausedClock).run()
    }),
    ("tokio-stream throttle", &[], || {
        // The default bound takes seconds to check.
        let tck = StreamTck::adaptor(|input| input.throttle(TICK)).max_read_ahead(1000);
        tck.identity().runtime(PausedClock).run()
    }),
    ("tokio-stream timeout, filter_map", &[], || {
        let tck = StreamTck::adaptor(|input| slow(input).timeout(TICK).filter_map(Result::ok));
        tck.identity().runtime(PausedClock).run()
    }),
];
