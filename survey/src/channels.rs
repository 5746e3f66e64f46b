//! Subjects from `flume` and `kanal`.

use futures::{SinkExt, StreamExt};
use rs_tck::{ChannelTck, Report, SinkTck, StreamTck};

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

fn flume_channel(capacity: Option<usize>) -> Report {
    let tck = ChannelTck::new(
        move || capacity.map_or_else(flume::unbounded, flume::bounded),
        async |sender, it| sender.send_async(it).await,
        async |receiver| receiver.recv_async().await.ok(),
    );
    tck.many_senders().many_receivers().run()
}

/// Stands in for the drop of a receiver that is never freed.
struct CloseOnDrop(&'static kanal::AsyncReceiver<u64>);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        _ = self.0.close();
    }
}

pub const ROWS: &[Row] = &[
    ("flume bounded", &[], || flume_channel(Some(4))),
    ("flume bounded, capacity 0", &[], || flume_channel(Some(0))),
    ("flume unbounded", &[], || flume_channel(None)),
    ("flume RecvStream", &[], || flume_stream(4)),
    ("flume RecvStream, capacity 0", &[], || flume_stream(0)),
    ("flume SendSink", &[], || flume_sink(4)),
    ("flume SendSink, capacity 0", &[], || flume_sink(0)),
    ("flume SendSink, RecvStream, many of each", &[], || {
        let channel = || {
            let (sender, receiver) = flume::bounded(1);
            (sender.into_sink(), receiver.into_stream())
        };
        let tck = ChannelTck::new(
            channel,
            async |sender, it| sender.send(it).await,
            async |receiver| receiver.next().await,
        );
        tck.many_senders().many_receivers().run()
    }),
    ("kanal bounded_async", &["R4", "P2", "P3"], || {
        let tck = ChannelTck::new(
            || kanal::bounded_async(4),
            async |sender, it| sender.send(it).await,
            async |receiver| receiver.recv().await.ok(),
        );
        tck.many_senders().many_receivers().run()
    }),
    ("kanal ReceiveStream", &["R4", "P2"], || {
        // This stream can repeat an element bit for bit, and leave the channel pointing at itself.
        // So it carries plain numbers, and is never freed. It also borrows its receiver.
        let channel = || {
            let (sender, receiver) = kanal::bounded_async(4);
            let receiver = &*Box::leak(Box::new(receiver));
            let closer = CloseOnDrop(receiver);
            (sender, Box::leak(Box::new(receiver.stream())).inspect(move |_| _ = &closer))
        };
        let tck = StreamTck::channel(channel, async |sender, it| _ = sender.send(it.index()).await);
        tck.expecting(|index| index).fused().run()
    }),
];
