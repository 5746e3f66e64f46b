//! What a bridge adds to the bare stream or body.

use std::{convert::Infallible, future::ready, hint::black_box, net::SocketAddr};

use axum::{Router, body::Body, extract::Path, routing::get};
use futures::{Stream, StreamExt, stream};
use rs_impl::prelude::*;
use rs_interop::{
    http::to_body,
    stream::{from_stream, to_stream},
};
use tokio::net::TcpListener;

use crate::{
    mix, on_tokio,
    row::{Row, Side},
};

pub fn rows() -> Vec<Row> {
    let numbers = |n| stream::iter(0..n).map(black_box);
    let round_trip = vec![
        Side::ours(move |n| total(to_stream(from_stream(numbers(n))).map(Result::unwrap))),
        Side::reference("the bare stream", move |n| total(numbers(n))),
    ];
    let body =
        |name, elements, size| Row { name, elements, target: Some(0.95), sides: bodies(size) };
    vec![
        Row {
            name: "bridge, stream and back",
            elements: 2_000_000,
            target: None,
            sides: round_trip,
        },
        body("bridge, body in chunks of 64 KiB", 4_000, 64 << 10),
        body("bridge, body in chunks of 1 KiB", 100_000, 1 << 10),
    ]
}

fn total(items: impl Stream<Item = u64> + Send + 'static) -> u64 {
    on_tokio(items.fold(0, |sum, x| ready(mix(sum, x))))
}

/// A download over loopback. Only the server's body differs.
fn bodies(size: usize) -> Vec<Side> {
    let chunks = move |count| std::iter::repeat_n(Bytes::from(vec![7; size]), count);
    let ours = move |Path(count)| ready(Body::new(to_body(Source::from_iter(chunks(count)))));
    let bare = move |Path(count)| {
        ready(Body::from_stream(stream::iter(chunks(count).map(Ok::<_, Infallible>))))
    };
    let routes = Router::new().route("/ours/{count}", get(ours)).route("/bare/{count}", get(bare));
    let port = on_tokio(async {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        tokio::spawn(axum::serve(listener, routes).into_future());
        port.into()
    });
    let address = SocketAddr::from(([127, 0, 0, 1], port as u16));
    let download =
        |route| move |count| on_tokio(length_of(format!("http://{address}/{route}/{count}")));
    vec![Side::ours(download("ours")), Side::peer("the bare body", download("bare"))]
}

async fn length_of(url: String) -> u64 {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let (mut response, mut length) = (client.get(url).send().await.unwrap(), 0);
    while let Some(chunk) = response.chunk().await.unwrap() {
        length += chunk.len() as u64;
    }
    length
}
