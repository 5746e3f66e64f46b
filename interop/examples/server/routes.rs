//! One handler for each kind of body.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use axum::{
    Router,
    body::Body,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::{Html, IntoResponse},
    routing::get,
};
use rs_impl::prelude::*;
use rs_interop::http::{PublisherBody, from_body, sse, to_body};

#[derive(Clone)]
struct Site {
    address: SocketAddr,
    file: PathBuf,
    client: reqwest::Client,
}

type Refusal = (StatusCode, String);

pub fn all(address: SocketAddr, file: PathBuf) -> Result<Router, Error> {
    // An idle connection would be a task on each side.
    let client = reqwest::Client::builder()
        .no_proxy()
        .pool_max_idle_per_host(0)
        .build()
        .map_err(Error::new)?;
    let router = Router::new()
        .route("/", get(Html(include_str!("page.html"))))
        .route("/file", get(whole_file))
        .route("/numbers", get(numbers))
        .route("/events", get(events))
        .route("/proxy", get(proxy));
    Ok(router.with_state(Site { address, file, client }))
}

pub async fn length_of(file: &Path) -> Result<u64, Error> {
    let refusal =
        |reason: &dyn std::fmt::Display| Error::new(format!("{}: {reason}", file.display()));
    let metadata = tokio::fs::metadata(file).await.map_err(|error| refusal(&error))?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(refusal(&"not a regular file")) }
}

/// A known length.
async fn whole_file(State(site): State<Site>) -> Result<Body, Refusal> {
    let length = length_of(&site.file).await;
    let length = length.map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    Ok(sized(to_body(Source::file(site.file)), length))
}

/// Chunked and endless. The client sets the pace.
async fn numbers() -> impl IntoResponse {
    let lines = Source::from_iter(0_u64..).map(|number| format!("{number}\n"));
    let chunks = lines.grouped(100).map(|lines| lines.concat());
    ([(CONTENT_TYPE, "text/plain; charset=utf-8")], Body::new(to_body(chunks)))
}

async fn events() -> impl IntoResponse {
    let ticks = Source::tick(Duration::ZERO, Duration::from_millis(500), ()).enumerate();
    sse::to_response(ticks.map(|(number, ())| sse::Event::default().data(format!("tick {number}"))))
}

/// From a client's body to the server's, with backpressure through both connections.
async fn proxy(State(site): State<Site>) -> Result<Body, Refusal> {
    let response = site.client.get(format!("http://{}/file", site.address)).send().await;
    let response = response.and_then(reqwest::Response::error_for_status);
    let response = response.map_err(|error| (StatusCode::BAD_GATEWAY, error.to_string()))?;
    let (length, body) =
        (response.content_length(), to_body(from_body(reqwest::Body::from(response))));
    Ok(if let Some(length) = length { sized(body, length) } else { Body::new(body) })
}

fn sized(body: PublisherBody<impl Publisher<Item = Bytes> + Send + 'static>, length: u64) -> Body {
    if length == 0 { Body::empty() } else { Body::new(body.length(length)) }
}
