//! A decompressed body ends at an empty frame after the compressed data, and loses its trailers.
//!
//! <https://github.com/tower-rs/tower-http/pull/722>

use std::{convert::Infallible, future::ready, io::Read};

use flate2::{Compression, read::ZlibEncoder};
use futures_util::stream;
use http::{HeaderMap, Request, Response, header::CONTENT_ENCODING};
use http_body::{Body, Frame};
use http_body_util::{BodyExt, StreamBody};
use rs_tck::{BodyTck, Report};
use support::ready_now;
use tower::{ServiceExt, service_fn};
use tower_http::decompression::{Decompression, DecompressionBody};

/// Only the middleware can make a `DecompressionBody`.
fn decompressed<B: Body>(body: B) -> DecompressionBody<B> {
    let mut response = Response::builder().header(CONTENT_ENCODING, "deflate").body(body).ok();
    let server = service_fn(|_| ready(response.take().ok_or("it answers once")));
    ready_now(Decompression::new(server).oneshot(Request::new(()))).unwrap().into_body()
}

fn check() -> Report {
    BodyTck::adaptor(decompressed).encoded_by(|it| ZlibEncoder::new(it, Compression::fast())).run()
}

fn has_fault() -> bool {
    let mut data = Vec::new();
    ZlibEncoder::new(&b"text"[..], Compression::fast()).read_to_end(&mut data).unwrap();
    let frames = [Frame::data(&data[..]), Frame::data(&[][..]), Frame::trailers(HeaderMap::new())];
    let body = StreamBody::new(stream::iter(frames.map(Ok::<_, Infallible>)));
    ready_now(decompressed(body).collect()).unwrap().trailers().is_none()
}

fn main() {
    support::main(check, has_fault);
}
