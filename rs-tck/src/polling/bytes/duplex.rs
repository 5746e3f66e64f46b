//! A writer and a reader that are the two ends of one pipe.

use std::{
    future::poll_fn,
    io,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use futures_core::Stream;

use super::{ByteFeed, Read, Write};
use crate::{
    Element,
    fixture::LocalFuture,
    polling::{
        channel::{self, Calls, Seed},
        items::{Item, Items, equal_to},
        read::Output,
        write::Call,
    },
};

/// The writer may still go to another thread.
type Ends = (Box<dyn FnOnce() -> Write + Send>, Read);

#[derive(Clone)]
pub struct Duplex(Arc<dyn Fn() -> Ends + Send + Sync>);

impl Duplex {
    pub fn new<W: Send + 'static, R: 'static>(
        make: impl Fn() -> (W, R) + Send + Sync + 'static,
        write_with: fn(W) -> Write,
        read_with: fn(R) -> Read,
    ) -> Self {
        Self(Arc::new(move || {
            let (writer, reader) = make();
            (Box::new(move || write_with(writer)), read_with(reader))
        }))
    }

    pub fn open(&self) -> (Write, Read) {
        let (writer, reader) = self.0();
        (writer(), reader)
    }

    /// Its reader, and the future that writes `feed` into it.
    pub fn fed_by(&self, feed: ByteFeed) -> (Read, LocalFuture<()>) {
        let ((mut writer, reader), mut chunks) = (self.open(), feed.into_chunks());
        let copy = async move {
            while let Some(chunk) = poll_fn(|cx| Pin::new(&mut chunks).poll_next(cx)).await {
                deliver(&mut writer, &chunk?).await?;
            }
            call(&mut writer, Call::Close, &[]).await
        };
        (reader, Box::pin(async { _ = copy.await }))
    }

    /// A channel in which each element is one byte.
    pub fn into_channel(self) -> channel::Subject {
        let send =
            async |writer: &mut Write, it: Element| deliver(writer, &[it.index() as u8]).await;
        let calls = Calls::new(send)
            .finished_by(|writer| Box::pin(async { _ = call(writer, Call::Close, &[]).await }));
        let make = move || {
            let ((writer, reader), calls) = (self.0(), calls.clone());
            let sender = Seed::Movable(Box::new(move || calls.local(writer()).here()));
            (sender, Box::new(OneByOne(reader)) as _)
        };
        channel::Subject::pair(make, channel::Claims::default())
    }
}

async fn call(writer: &mut Write, call: Call, bytes: &[u8]) -> io::Result<usize> {
    poll_fn(|cx| writer(call, cx, bytes, false)).await
}

async fn deliver(writer: &mut Write, mut bytes: &[u8]) -> io::Result<usize> {
    while !bytes.is_empty() {
        match call(writer, Call::Write, bytes).await? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            taken => bytes = &bytes[taken..],
        }
    }
    call(writer, Call::Flush, &[]).await
}

struct OneByOne(Read);

impl Items for OneByOne {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Item, String>>> {
        let mut byte = [0];
        Poll::Ready(match ready!(self.0(cx, &mut byte, false)) {
            Ok(0) => None,
            Ok(_) => Some(Ok(equal_to(|index| index as u8)(byte[0]))),
            Err(Output::Failure(error)) => Some(Err(error)),
            Err(_) => Some(Err("a wrong answer".to_owned())),
        })
    }
}
