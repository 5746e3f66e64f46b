//! Subjects from `tokio-stream` and `tokio-util`.

use std::time::Duration;

use futures::stream;
use rs_tck::{ByNext, Element, Feed, Runtime::PausedClock, SinkTck, StreamTck};
use tokio::{
    io::{AsyncWriteExt, DuplexStream, duplex},
    sync::mpsc,
};
use tokio_stream::{
    StreamExt, StreamMap,
    wrappers::{ReceiverStream, UnboundedReceiverStream},
};
use tokio_util::{
    codec::{FramedRead, FramedWrite, LinesCodec},
    sync::PollSender,
    time::DelayQueue,
};

use crate::Row;

const TICK: Duration = Duration::from_millis(1);

async fn send(sender: &mut mpsc::Sender<Element>, element: Element) {
    _ = sender.send(element).await;
}

/// No time passes while the kit's input is `Pending`. These delays make time-outs expire.
fn slow(input: Feed) -> impl stream::Stream<Item = Element> {
    input.then(async |element| {
        if element.index() % 5 == 1 {
            tokio::time::sleep(TICK * 5).await;
        }
        element
    })
}

fn lines(bytes: DuplexStream) -> impl stream::Stream<Item = Option<String>> {
    FramedRead::new(bytes, LinesCodec::new()).map(Result::ok)
}

pub const ROWS: &[Row] = &[
    ("tokio mpsc::Receiver::recv", &[], || {
        let channel = || {
            let (sender, receiver) = mpsc::channel(4);
            (sender, ByNext::new(receiver, async |it| it.recv().await))
        };
        StreamTck::channel(channel, send).identity().run()
    }),
    ("tokio-stream ReceiverStream", &[], || {
        let channel = || {
            let (sender, receiver) = mpsc::channel(4);
            (sender, ReceiverStream::new(receiver))
        };
        StreamTck::channel(channel, send).identity().run()
    }),
    ("tokio-stream UnboundedReceiverStream", &[], || {
        let channel = || {
            let (sender, receiver) = mpsc::unbounded_channel();
            (sender, UnboundedReceiverStream::new(receiver))
        };
        StreamTck::channel(channel, async |sender, it| _ = sender.send(it)).identity().run()
    }),
    ("tokio-stream StreamMap", &[], || {
        let tck = StreamTck::adaptor(|input| StreamMap::from_iter([('a', input)]));
        tck.outputs(|n| n).expecting(|index| ('a', Element::new(index))).run()
    }),
    ("tokio-stream merge", &[], || {
        StreamTck::adaptor(|input| input.merge(stream::empty())).identity().fused().run()
    }),
    ("tokio-stream peekable", &[], || {
        StreamTck::adaptor(|input| input.peekable()).identity().run()
    }),
    ("tokio-stream chunks_timeout", &[], || {
        StreamTck::adaptor(|input| slow(input).chunks_timeout(3, TICK)).runtime(PausedClock).run()
    }),
    ("tokio-stream chunks_timeout, flat_map", &[], || {
        let flatten = |chunks| futures::StreamExt::flat_map(chunks, stream::iter);
        let tck = StreamTck::adaptor(move |input| flatten(slow(input).chunks_timeout(3, TICK)));
        tck.identity().runtime(PausedClock).run()
    }),
    ("tokio-stream throttle", &[], || {
        StreamTck::adaptor(|input| input.throttle(TICK)).identity().runtime(PausedClock).run()
    }),
    ("tokio-stream timeout, filter_map", &[], || {
        let tck = StreamTck::adaptor(|input| slow(input).timeout(TICK).filter_map(Result::ok));
        tck.identity().runtime(PausedClock).run()
    }),
    ("tokio-util DelayQueue", &[], || {
        let tck = StreamTck::counting(|elements| {
            let mut queue = DelayQueue::new();
            for (element, ticks) in elements.zip(1..) {
                queue.insert(element, TICK * ticks);
            }
            queue.map(|expired| expired.into_inner())
        });
        tck.identity().runtime(PausedClock).run()
    }),
    ("tokio-util FramedRead", &[], || {
        let channel = || {
            let (near, far) = duplex(16);
            (near, lines(far))
        };
        let tck = StreamTck::channel(channel, async |bytes, it| {
            _ = bytes.write_all(format!("{}\n", it.index()).as_bytes()).await;
        });
        tck.expecting(|index| Some(index.to_string())).run()
    }),
    ("tokio-util FramedWrite", &[], || {
        let channel = || {
            let (near, far) = duplex(16);
            (FramedWrite::new(near, LinesCodec::new()), lines(far))
        };
        let tck = SinkTck::new(channel, |it| it.index().to_string());
        tck.expecting(|index| Some(index.to_string())).run()
    }),
    ("tokio-util PollSender", &[], || {
        let channel = || {
            let (sender, receiver) = mpsc::channel(4);
            (PollSender::new(sender), ReceiverStream::new(receiver))
        };
        SinkTck::new(channel, |it| it).identity().run()
    }),
];
