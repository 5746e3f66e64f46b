//! Bodies over real connections.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Router,
    body::Body,
    routing::{get, post},
};
use rs_impl::prelude::*;
use rs_interop::http::{from_body, to_body};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use crate::{eventually, in_time, outcome, then_a_snag};

pub async fn serve(routes: impl FnOnce(SocketAddr) -> Router) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, routes(address)).into_future());
    address
}

pub fn client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap()
}

/// A client that has asked for `path`, and has read the first bytes of the answer.
pub async fn asked(address: SocketAddr, path: &str) -> TcpStream {
    let mut connection = TcpStream::connect(address).await.unwrap();
    connection
        .write_all(format!("GET {path} HTTP/1.1\r\nhost: test\r\n\r\n").as_bytes())
        .await
        .unwrap();
    let mut status = [0; 12];
    in_time(connection.read_exact(&mut status)).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    connection
}

/// The whole body, or `None` if the client is told of any fault.
async fn fetched(address: SocketAddr) -> Option<Vec<u8>> {
    let response = client().get(format!("http://{address}")).send().await.ok()?;
    let (chunks, failure) = outcome(from_body(reqwest::Body::from(response))).await;
    failure.is_none().then(|| chunks.concat())
}

#[tokio::test]
async fn only_a_whole_body_looks_whole() {
    let cases = [
        (false, None, true),
        (false, Some(4), true),
        (true, None, false),
        (true, Some(4), false),
        (false, Some(5), false),
        (false, Some(3), false),
        (false, Some(2), false),
        (false, Some(0), false),
    ];
    for (fails, length, is_whole) in cases {
        let handler = move || async move {
            let chunks = vec!["ab", "", "cd", ""];
            let source =
                if fails { then_a_snag(chunks) } else { Source::from_iter(chunks).boxed() };
            // So that what comes before the fault is on the wire.
            let body = to_body(source.throttle(1, std::time::Duration::from_millis(5)));
            Body::new(if let Some(length) = length { body.length(length) } else { body })
        };
        let address = serve(|_| Router::new().route("/", get(handler))).await;
        assert_eq!(
            fetched(address).await,
            is_whole.then(|| b"abcd".to_vec()),
            "{fails} {length:?}"
        );
    }
}

#[tokio::test]
async fn what_comes_just_before_a_failure_reaches_the_client() {
    let handler = async || Body::new(to_body(then_a_snag(vec!["ab", "cd"])));
    let url = format!("http://{}", serve(|_| Router::new().route("/", get(handler))).await);
    let mut response = client().get(url).send().await.unwrap();
    let mut received = Vec::new();
    while let Ok(chunk) = response.chunk().await {
        received.extend(chunk.expect("the failure is not hidden"));
    }
    assert_eq!(received, b"abcd");
}

#[tokio::test]
async fn a_cut_connection_is_an_error_if_the_body_has_a_length_or_chunks() {
    for (answer, body) in [
        ("content-length: 9\r\n\r\nabc", None),
        ("transfer-encoding: chunked\r\n\r\n3\r\nabc\r\n", None),
        ("\r\nabc", Some(b"abc".to_vec())),
    ] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let fetch = tokio::spawn(fetched(listener.local_addr().unwrap()));
        let (mut connection, _) = listener.accept().await.unwrap();
        connection.read_u8().await.unwrap();
        connection.write_all(format!("HTTP/1.1 200 OK\r\n{answer}").as_bytes()).await.unwrap();
        connection.shutdown().await.unwrap();
        assert_eq!(fetch.await.unwrap(), body);
    }
}

#[tokio::test]
async fn a_client_that_goes_away_cancels_even_a_silent_source() {
    let token = Arc::new(());
    let weak = Arc::downgrade(&token);
    let handler = move || {
        let held = weak.upgrade();
        async {
            Body::new(to_body(
                Source::single("x").concat(Source::never()).inspect(move |_| _ = &held),
            ))
        }
    };
    let connection = asked(serve(|_| Router::new().route("/", get(handler))).await, "/").await;
    assert_eq!(Arc::strong_count(&token), 2);
    drop(connection);
    eventually(|| Arc::strong_count(&token) == 1).await;
}

#[tokio::test]
async fn a_request_body_streams_from_reqwest_into_axum() {
    let count = async |body: Body| {
        from_body(body)
            .lines()
            .run_with(Sink::count())
            .await
            .map_or("broken".into(), |it| it.to_string())
    };
    let url = format!("http://{}", serve(|_| Router::new().route("/", post(count))).await);
    let upload = |source| client().post(&url).body(reqwest::Body::wrap(to_body(source))).send();
    let response = upload(Source::repeat("line\n").take(9_000).boxed()).await.unwrap();
    assert_eq!(response.text().await.unwrap(), "9000");
    assert!(upload(then_a_snag(vec!["line\n"])).await.is_err());
}
