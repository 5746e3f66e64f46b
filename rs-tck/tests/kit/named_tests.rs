//! Each macro of the polling suites, on a legal subject.

use futures::{FutureExt, SinkExt, StreamExt, stream::FuturesUnordered};
use http_body_util::Full;
use rs_tck::{
    AsyncBufReadTck, AsyncReadTck, AsyncWriteTck, BodyTck, ChannelTck, CollectionTck, FutureTck,
    SinkTck, StreamTck,
};
use tokio::io::{BufReader, BufWriter};
use tokio::sync::mpsc;

const DEPTH: f64 = 0.02;

rs_tck::stream_tests!(a_stream, StreamTck::adaptor(StreamExt::fuse).identity().depth(DEPTH));
rs_tck::sink_tests!(a_sink, SinkTck::adaptor(|inner| inner.buffer(2), |it| it).depth(DEPTH));
rs_tck::future_tests!(a_future, FutureTck::adaptor(FutureExt::fuse).fused().depth(DEPTH));
rs_tck::channel_tests!(
    a_channel,
    ChannelTck::new(
        || mpsc::channel(2),
        async |sender, element| sender.send(element).await,
        async |receiver| receiver.recv().await,
    )
    .depth(DEPTH)
);
rs_tck::collection_tests!(
    a_collection,
    CollectionTck::new(FuturesUnordered::new, |set, it| set.push(it.later()), |it| it).depth(DEPTH)
);
rs_tck::async_read_tests!(a_reader, AsyncReadTck::tokio(BufReader::new).depth(DEPTH));
rs_tck::async_buf_read_tests!(a_buf_reader, AsyncBufReadTck::tokio(BufReader::new).depth(DEPTH));
rs_tck::async_write_tests!(a_writer, AsyncWriteTck::tokio(BufWriter::new).depth(DEPTH));
rs_tck::body_tests!(a_body, BodyTck::new(Full::new).depth(DEPTH));
