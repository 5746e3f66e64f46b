//! The bridges that carry bytes. An element is a chunk, and the result is the number of bytes.

use std::{convert::Infallible, future::ready, iter};

use axum::{Router, body::Body, extract::Path, routing::get};
use futures::{TryStreamExt, stream};
use rs_impl::prelude::*;
use rs_interop::{
    http::to_body,
    io::{from_reader, from_writer},
    tcp,
};
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};
use tokio_util::io::ReaderStream;

use crate::{
    sides::Side,
    work::{Runtime, Work},
};

const SMALL: usize = 1 << 10;
const LARGE: usize = 64 << 10;

pub fn singles() -> Vec<Work> {
    vec![
        Work::single("HTTP body, chunks of 64 KiB", "Bytes", 4_000, bodies(LARGE)),
        Work::single("HTTP body, chunks of 1 KiB", "Bytes", 100_000, bodies(SMALL)),
        Work::single("from a reader, 64 KiB", "Bytes", 4_000, readers()),
        Work::single("to a writer, chunks of 1 KiB", "Bytes", 100_000, writers()),
        Work::single("TCP echo, chunks of 64 KiB", "Bytes", 2_000, echoes()),
    ]
}

fn chunks(size: usize, count: u64) -> impl Iterator<Item = Bytes> {
    iter::repeat_n(Bytes::from(vec![7; size]), count as usize)
}

fn readers() -> Vec<Side> {
    let reader = |count| io::repeat(7).take(count * LARGE as u64);
    let add = |length, chunk: Bytes| length + chunk.len() as u64;
    vec![
        Side::ours(move |count| async move {
            from_reader(reader(count)).run_fold(0, add).await.unwrap()
        }),
        Side::peer("tokio-util", move |count| async move {
            let chunks = ReaderStream::with_capacity(reader(count), LARGE);
            chunks.try_fold(0, |length, chunk| ready(Ok(add(length, chunk)))).await.unwrap()
        }),
    ]
}

/// Through a pipe in memory, to another task.
fn writers() -> Vec<Side> {
    let pipe = || {
        let (writer, mut reader) = io::duplex(LARGE);
        (writer, tokio::spawn(async move { io::copy(&mut reader, &mut io::sink()).await }))
    };
    vec![
        Side::ours(move |count| async move {
            let (writer, length) = pipe();
            Source::from_iter(chunks(SMALL, count)).run_with(from_writer(writer)).await.unwrap();
            length.await.unwrap().unwrap()
        }),
        Side::peer("a loop that writes", move |count| async move {
            let (writer, length) = pipe();
            write(writer, chunks(SMALL, count)).await;
            length.await.unwrap().unwrap()
        }),
    ]
}

async fn write(mut writer: impl AsyncWriteExt + Unpin, chunks: impl Iterator<Item = Bytes>) {
    for chunk in chunks {
        writer.write_all(&chunk).await.unwrap();
    }
    writer.shutdown().await.unwrap();
}

/// Over loopback. Only the server differs.
fn echoes() -> Vec<Side> {
    let copy = |connection: TcpStream| {
        tokio::spawn(async move {
            let (reader, mut writer) = connection.into_split();
            io::copy_buf(&mut io::BufReader::with_capacity(LARGE, reader), &mut writer).await
        });
    };
    vec![
        Side::ours(|count| echo(count, |it| drop(tcp::serve(it, Flow::<Bytes>::new())))),
        Side::peer("tokio copy_buf", move |count| echo(count, copy)),
    ]
}

async fn echo(count: u64, serve: fn(TcpStream)) -> u64 {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    serve(listener.accept().await.unwrap().0);
    let (reader, writer) = client.into_split();
    tokio::spawn(write(writer, chunks(LARGE, count)));
    io::copy_buf(&mut io::BufReader::with_capacity(LARGE, reader), &mut io::sink()).await.unwrap()
}

/// A download over loopback. Only the server's body differs.
fn bodies(size: usize) -> Vec<Side> {
    let chunks = move |count| chunks(size, count);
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
