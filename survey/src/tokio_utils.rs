//! Subjects from `tokio-util`.

use std::sync::Arc;

use futures::{SinkExt, Stream, StreamExt, TryStreamExt};
use rs_tck::{
    AsyncBufReadTck, AsyncReadTck, AsyncWriteTck, ChannelTck, CollectionTck, Element, FutureTck,
    SinkTck, StreamTck,
};
use tokio::{
    io::{AsyncWriteExt, DuplexStream, duplex},
    sync::{Semaphore, mpsc},
};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::{
    codec::{BytesCodec, FramedRead, FramedWrite, LinesCodec},
    compat::{FuturesAsyncReadCompatExt, TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt},
    io::{
        CopyToBytes, InspectReader, InspectWriter, ReaderStream, SinkWriter, StreamReader, simplex,
    },
    sync::{CancellationToken, PollSemaphore, PollSender},
    task::{AbortOnDropHandle, TaskTracker},
    time::DelayQueue,
};

use crate::{Row, support::TICK};

fn lines(bytes: DuplexStream) -> impl Stream<Item = Option<String>> {
    FramedRead::new(bytes, LinesCodec::new()).map(Result::ok)
}

pub const ROWS: &[Row] = &[
    ("tokio-util DelayQueue", &[], || {
        let insert = |queue: &mut DelayQueue<_>, it: Element| {
            let ticks = it.index() as u32 % 7 * 30;
            queue.insert(it, TICK * ticks)
        };
        CollectionTck::new(DelayQueue::new, insert, |expired| expired.into_inner())
            .remove(DelayQueue::remove)
            .update(|queue, key| queue.reset(key, TICK * 50))
            .clear(DelayQueue::clear)
            .run()
    }),
    ("tokio-util CancellationToken", &[], || {
        let ends = || {
            let token = CancellationToken::new();
            (token.clone(), token.child_token())
        };
        let tck = ChannelTck::signal(ends, |it| it.cancel(), async |it| it.cancelled().await);
        tck.broadcast(CancellationToken::child_token).run()
    }),
    ("tokio-util TaskTracker", &[], || {
        let ends = || {
            let tracker = TaskTracker::new();
            tracker.close();
            (tracker.token(), tracker)
        };
        ChannelTck::signal(ends, drop, async |it| it.wait().await).broadcast(Clone::clone).run()
    }),
    ("tokio-util PollSemaphore", &[], || {
        let ends = || {
            let semaphore = Arc::new(Semaphore::new(0));
            (semaphore.clone(), PollSemaphore::new(semaphore))
        };
        ChannelTck::signal(ends, |it| it.add_permits(1), async |it| it.next().await).run()
    }),
    ("tokio-util run_until_cancelled", &[], || {
        FutureTck::adaptor(|input| CancellationToken::new().run_until_cancelled_owned(input)).run()
    }),
    ("tokio-util AbortOnDropHandle", &[], || {
        FutureTck::adaptor(|input| AbortOnDropHandle::new(tokio::spawn(input))).run()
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
    ("tokio-util PollSender, many senders", &["P1", "P3"], || {
        let channel = || {
            let (sender, receiver) = mpsc::channel(1);
            (PollSender::new(sender), receiver)
        };
        let tck = ChannelTck::new(
            channel,
            async |sender, it| sender.send(it).await,
            async |receiver| receiver.recv().await,
        );
        tck.many_senders().run()
    }),
    ("tokio-util StreamReader", &[], || {
        AsyncBufReadTck::tokio(|input| StreamReader::new(input.into_chunks())).run()
    }),
    ("tokio-util ReaderStream", &[], || {
        AsyncReadTck::tokio(|input| StreamReader::new(ReaderStream::new(input))).run()
    }),
    ("tokio-util BytesCodec", &[], || {
        AsyncReadTck::futures(|input| FramedRead::new(input, BytesCodec::new()).into_async_read())
            .run()
    }),
    ("tokio-util InspectReader", &[], || {
        AsyncReadTck::tokio(|input| InspectReader::new(input, |_| {})).run()
    }),
    ("tokio-util InspectWriter", &[], || {
        AsyncWriteTck::tokio(|inner| InspectWriter::new(inner, |_| {})).run()
    }),
    ("tokio-util SinkWriter", &[], || {
        let framed = |inner| FramedWrite::new(inner, BytesCodec::new());
        AsyncWriteTck::tokio(move |inner| SinkWriter::new(CopyToBytes::new(framed(inner)))).run()
    }),
    ("tokio-util Compat, to Tokio", &[], || {
        AsyncBufReadTck::tokio(FuturesAsyncReadCompatExt::compat).run()
    }),
    ("tokio-util Compat, to futures", &[], || {
        AsyncBufReadTck::futures(TokioAsyncReadCompatExt::compat).run()
    }),
    ("tokio-util Compat, writer", &[], || {
        AsyncWriteTck::futures(TokioAsyncWriteCompatExt::compat_write).run()
    }),
    ("tokio-util simplex, reader", &[], || AsyncReadTck::tokio_pipe(|| simplex::new(1024)).run()),
    ("tokio-util simplex, writer", &[], || AsyncWriteTck::tokio_pipe(|| simplex::new(1024)).run()),
];
