//! What a bridge adds to the bare stream or body.

use std::{convert::Infallible, future::ready, hint::black_box};

use axum::{Router, body::Body, extract::Path, routing::get};
use futures::{StreamExt, stream};
use rs_impl::prelude::*;
use rs_interop::{
    http::to_body,
    mpsc,
    stream::{from_stream, to_stream},
};
use tokio::net::TcpListener;
use tokio_stream::wrappers::ReceiverStream;

use super::queue;
use crate::{
    element::{Element, Form, add, mix},
    sides::{Role, Side, folding},
    work::{LONG, Runtime, Work},
};

const SLOTS: usize = 256;

/// A filter between two streams.
pub fn streams<E: Element, F: Form>() -> Vec<Side> {
    let items = |n| crate::element::stream::<E, F>(E::below(n));
    let ours = Side::ours(move |n| {
        let kept = to_stream(F::source(from_stream(items(n))).filter(E::is_kept));
        kept.fold(0, |sum, item| ready(mix(sum, item.unwrap().key())))
    });
    folding::<F, _>(mix)
        .and([ours])
        .stream("futures", move |n| items(n).filter(|it| ready(it.is_kept())))
        .plain(|n| E::below(n).filter(E::is_kept))
        .into()
}

pub fn channel<E: Element, F: Form>() -> Vec<Side> {
    folding::<F, _>(add)
        .ours(|n| mpsc::from_receiver(queue::channel::<E>(n, 1, SLOTS)))
        .stream("tokio-stream", |n| ReceiverStream::new(queue::channel::<E>(n, 1, SLOTS)))
        .into()
}

pub fn singles() -> Vec<Work> {
    let numbers = |n| stream::iter(0..n).map(black_box::<u64>);
    let total = |sum, x| ready(mix(sum, x));
    let round_trip = vec![
        Side::ours(move |n| to_stream(from_stream(numbers(n))).map(Result::unwrap).fold(0, total)),
        Side::task("the bare stream", Role::Limit, move |n| numbers(n).fold(0, total)),
    ];
    vec![
        Work::single("a Stream, there and back", "u64", LONG, round_trip),
        Work::single("HTTP body, chunks of 64 KiB", "Bytes", 4_000, bodies(64 << 10)),
        Work::single("HTTP body, chunks of 1 KiB", "Bytes", 100_000, bodies(1 << 10)),
    ]
}

/// A download over loopback. Only the server's body differs.
fn bodies(size: usize) -> Vec<Side> {
    let chunks = move |count| std::iter::repeat_n(Bytes::from(vec![7; size]), count);
    let ours = move |Path(count)| ready(Body::new(to_body(Source::from_iter(chunks(count)))));
    let bare = move |Path(count)| {
        ready(Body::from_stream(stream::iter(chunks(count).map(Ok::<_, Infallible>))))
    };
    let routes = Router::new().route("/ours/{count}", get(ours)).route("/bare/{count}", get(bare));
    let address = Runtime::TwoWorkers.run(async {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(axum::serve(listener, routes).into_future());
        address
    });
    let download = |route| move |count| length_of(format!("http://{address}/{route}/{count}"));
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
