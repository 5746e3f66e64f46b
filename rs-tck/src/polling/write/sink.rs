//! A sink, as the kit writes to it and as the sender of a channel.

use std::{
    fmt,
    future::poll_fn,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use futures_sink::Sink;

use super::{Call, Writer};
use crate::{
    Element, Elements,
    polling::{channel::Calls, read::Output},
};

/// A sink that takes the kit's elements.
pub struct Converting<K, T> {
    sink: Pin<Box<K>>,
    item: Arc<dyn Fn(Element) -> T + Send + Sync>,
    has_failed: bool,
}

impl<T: 'static, K: Sink<T, Error: fmt::Debug> + 'static> Converting<K, T> {
    pub fn new(sink: K, item: Arc<dyn Fn(Element) -> T + Send + Sync>) -> Self {
        Self { sink: Box::pin(sink), item, has_failed: false }
    }

    pub fn writer(self, elements: Elements) -> Box<dyn Writer> {
        Box::new(SinkWriter { sink: self, elements, sent: 0 })
    }

    /// A sink that has failed is only closed.
    pub fn calls() -> Calls<Self> {
        let send = async |this: &mut Self, element| {
            this.has_failed = this.has_failed || this.send(element).await.is_err();
        };
        Calls::new(send).finished_by(|this| {
            Box::pin(async { _ = poll_fn(|cx| this.sink.as_mut().poll_close(cx)).await })
        })
    }

    async fn send(&mut self, element: Element) -> Result<(), K::Error> {
        poll_fn(|cx| self.sink.as_mut().poll_ready(cx)).await?;
        self.sink.as_mut().start_send((self.item)(element))?;
        poll_fn(|cx| self.sink.as_mut().poll_flush(cx)).await
    }
}

struct SinkWriter<K, T> {
    sink: Converting<K, T>,
    elements: Elements,
    sent: u64,
}

impl<T, K: Sink<T, Error: fmt::Debug>> Writer for SinkWriter<K, T> {
    fn poll(&mut self, call: Call, _: usize, cx: &mut Context<'_>) -> Poll<Result<(), Output>> {
        let Converting { sink, item, .. } = &mut self.sink;
        let result = match call {
            Call::Write => ready!(sink.as_mut().poll_ready(cx)).and_then(|()| {
                self.sent += 1;
                sink.as_mut().start_send(item(self.elements.get(self.sent - 1)))
            }),
            Call::Flush => ready!(sink.as_mut().poll_flush(cx)),
            Call::Close => ready!(sink.as_mut().poll_close(cx)),
        };
        Poll::Ready(result.map_err(|error| Output::Failure(format!("{error:?}"))))
    }

    fn sent(&self) -> u64 {
        self.sent
    }
}
