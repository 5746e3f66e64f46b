//! A compressed response body loses the trailers of the body that it wraps.
//!
//! <https://github.com/tower-rs/tower-http/pull/685>

use std::{convert::Infallible, future::ready};

use http::{HeaderMap, Request, Response, header::ACCEPT_ENCODING};
use http_body::Body;
use http_body_util::{BodyExt, Full};
use support::ready_now;
use tower::{ServiceExt, service_fn};
use tower_http::compression::{Compression, CompressionBody};

/// Only the middleware can make a `CompressionBody`.
fn compressed<B: Body>(body: B) -> CompressionBody<B> {
    let mut body = Some(body);
    let respond = service_fn(|_| ready(Ok::<_, Infallible>(Response::new(body.take().unwrap()))));
    let request = Request::builder().header(ACCEPT_ENCODING, "deflate").body(()).unwrap();
    ready_now(Compression::new(respond).oneshot(request)).unwrap().into_body()
}

fn has_fault() -> bool {
    let body = Full::new(&[0; 100][..]).with_trailers(ready(Some(Ok(HeaderMap::new()))));
    ready_now(compressed(body).collect()).unwrap().trailers().is_none()
}

fn main() {
    support::main(None, has_fault);
}
