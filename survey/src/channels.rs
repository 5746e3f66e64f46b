//! Subjects from `flume`, `async-channel` and `kanal`.

use rs_tck::{ByNext, Report, SinkTck, StreamTck};

use crate::Row;

fn flume_stream(capacity: usize) -> Report {
    let channel = move || {
        let (sender, receiver) = flume::bounded(capacity);
        (sender, receiver.into_stream())
    };
    let tck = StreamTck::channel(channel, async |sender, it| _ = sender.send_async(it).await);
    tck.identity().fused().run()
}

fn flume_sink(capacity: usize) -> Report {
    let channel = move || {
        let (sender, receiver) = flume::bounded(capacity);
        (sender.into_sink(), receiver.into_stream())
    };
    SinkTck::new(channel, |it| it).identity().run()
}

pub const ROWS: &[Row] = &[
    ("flume RecvStream", &[], || flume_stream(4)),
    ("flume RecvStream, capacity 0", &[], || flume_stream(0)),
    ("flume recv_async", &[], || {
        let channel = || {
            let (sender, receiver) = flume::bounded(4);
            (sender, ByNext::new(receiver, async |it| it.recv_async().await.ok()))
        };
        let tck = StreamTck::channel(channel, async |sender, it| _ = sender.send_async(it).await);
        tck.identity().run()
    }),
    ("flume SendSink", &[], || flume_sink(4)),
    ("flume SendSink, capacity 0", &[], || flume_sink(0)),
    ("async-channel Receiver", &[], || {
        let channel = || async_channel::bounded(4);
        let tck = StreamTck::channel(channel, async |sender, it| _ = sender.send(it).await);
        tck.identity().fused().run()
    }),
    ("async-channel recv", &[], || {
        let channel = || {
            let (sender, receiver) = async_channel::bounded(4);
            (sender, ByNext::new(receiver, async |it| it.recv().await.ok()))
        };
        StreamTck::channel(channel, async |sender, it| _ = sender.send(it).await).identity().run()
    }),
    ("kanal recv", &["R4", "P3"], || {
        let channel = || {
            let (sender, receiver) = kanal::bounded_async(4);
            (sender, ByNext::new(receiver, async |it| it.recv().await.ok()))
        };
        StreamTck::channel(channel, async |sender, it| _ = sender.send(it).await).identity().run()
    }),
    ("kanal ReceiveStream", &["R4"], || {
        // This stream can repeat an element bit for bit, and leave the channel pointing at itself.
        // So it carries plain numbers, and is never freed. It also borrows its receiver.
        let channel = || {
            let (sender, receiver) = kanal::bounded_async(4);
            (sender, Box::leak(Box::new(Box::leak(Box::new(receiver)).stream())))
        };
        let tck = StreamTck::channel(channel, async |sender, it| _ = sender.send(it.index()).await);
        tck.expecting(|index| index).fused().run()
    }),
];
