//! Subjects from `async-compression`. The blocking coders of `flate2` are the other end.

use async_compression::{
    futures as with_futures,
    tokio::{bufread, write},
};
use flate2::{Compression, read};
use rs_tck::{AsyncReadTck, AsyncWriteTck};

use crate::Row;

pub const ROWS: &[Row] = &[
    ("async-compression bufread::GzipEncoder", &[], || {
        AsyncReadTck::tokio(bufread::GzipEncoder::new).decoded_by(read::GzDecoder::new).run()
    }),
    ("async-compression bufread::GzipDecoder", &[], || {
        let tck = AsyncReadTck::tokio(bufread::GzipDecoder::new);
        tck.encoded_by(|bytes| read::GzEncoder::new(bytes, Compression::fast())).run()
    }),
    ("async-compression bufread::ZlibEncoder", &[], || {
        let tck = AsyncReadTck::futures(with_futures::bufread::ZlibEncoder::new);
        tck.decoded_by(read::ZlibDecoder::new).run()
    }),
    ("async-compression bufread::DeflateDecoder", &[], || {
        let tck = AsyncReadTck::futures(with_futures::bufread::DeflateDecoder::new);
        tck.encoded_by(|bytes| read::DeflateEncoder::new(bytes, Compression::fast())).run()
    }),
    ("async-compression write::GzipEncoder", &[], || {
        AsyncWriteTck::tokio(write::GzipEncoder::new).decoded_by(read::GzDecoder::new).run()
    }),
    ("async-compression write::DeflateEncoder", &[], || {
        let tck = AsyncWriteTck::futures(with_futures::write::DeflateEncoder::new);
        tck.decoded_by(read::DeflateDecoder::new).run()
    }),
    ("async-compression write::ZlibDecoder", &[], || {
        AsyncWriteTck::tokio(|inner| write::ZlibEncoder::new(write::ZlibDecoder::new(inner))).run()
    }),
];
