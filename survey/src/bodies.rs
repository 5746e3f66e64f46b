//! Subjects from `http-body-util`.

use std::{future::ready, io};

use bytes::Bytes;
use futures::TryStreamExt;
use http_body::Frame;
use http_body_util::{BodyExt, BodyStream, Channel, Either, Full, Limited, StreamBody};
use rs_tck::{AsyncReadTck, BodyTck, StreamTck};

use crate::Row;

pub const ROWS: &[Row] = &[
    ("http-body-util Full", &[], || BodyTck::new(Full::new).run()),
    ("http-body-util Limited", &[], || {
        BodyTck::adaptor(|input| Limited::new(input, 1 << 20)).run()
    }),
    ("http-body-util Either", &[], || BodyTck::adaptor(Either::<_, Full<Bytes>>::Left).run()),
    ("http-body-util map_frame", &[], || BodyTck::adaptor(|input| input.map_frame(|it| it)).run()),
    ("http-body-util map_err", &[], || {
        BodyTck::adaptor(|input| input.map_err(io::Error::other)).run()
    }),
    ("http-body-util inspect_frame", &[], || {
        BodyTck::adaptor(|input| input.inspect_frame(|_| {})).run()
    }),
    ("http-body-util boxed_unsync", &[], || BodyTck::adaptor(BodyExt::boxed_unsync).run()),
    ("http-body-util fuse", &[], || BodyTck::adaptor(BodyExt::fuse).run()),
    ("http-body-util with_trailers", &["P9"], || {
        BodyTck::adaptor(|input| input.with_trailers(ready(None))).run()
    }),
    ("http-body-util BodyStream", &[], || BodyTck::adaptor(BodyStream::new).run()),
    ("http-body-util StreamBody", &["2.4"], || {
        BodyTck::of_data(|input| StreamBody::new(input.into_chunks().map_ok(Frame::data))).run()
    }),
    ("http-body-util into_data_stream", &[], || {
        AsyncReadTck::futures(|input| {
            let body = StreamBody::new(input.into_chunks().map_ok(Frame::data));
            body.into_data_stream().into_async_read()
        })
        .run()
    }),
    ("http-body-util Channel", &["R4"], || {
        let channel = || {
            let (sender, body) = Channel::<Bytes>::new(4);
            (sender, body.into_data_stream())
        };
        let data = |index: u64| Bytes::from(index.to_string());
        let tck = StreamTck::channel(channel, async move |sender, it| {
            _ = sender.send_data(data(it.index())).await;
        });
        tck.expecting(move |index| Ok(data(index))).run()
    }),
];
