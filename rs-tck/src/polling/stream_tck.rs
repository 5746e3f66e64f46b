//! What a user tells the kit about a stream.

use std::{
    fmt,
    future::poll_fn,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use futures_core::{FusedStream, Stream};

use super::{
    Feed, Pollable, stream_checks,
    stream_driver::{Claims, Inputs, Kind, Make, Reader, Subject},
};
use crate::{
    Element, Elements, Report,
    harness::{ANY_BUFFER, run_suite},
    publisher::{Expectation, Mismatch, expectation},
    report::Suite,
    settings::{Settings, settings_methods},
};

/// Checks a futures `Stream`, a stream adaptor or the receiver of a channel.
///
/// ```
/// use futures::{StreamExt, stream};
/// use rs_tck::StreamTck;
///
/// StreamTck::new(|n| stream::iter(0..n)).run().assert_conformant();
/// StreamTck::adaptor(|input| input.peekable()).identity().run().assert_conformant();
/// ```
///
/// The closures are called many times, from several threads, inside a Tokio runtime. The stream
/// need not be `Send` or `Unpin`.
#[must_use = "nothing is checked until `run` is called"]
pub struct StreamTck<S: Pollable> {
    make: Make<S>,
    expectation: Option<Expectation<S::Item>>,
    is_terminated: Option<fn(&S) -> bool>,
    claims: Claims,
    settings: Settings,
}

impl<S: Pollable> StreamTck<S> {
    /// `make(n)` gives a stream of exactly `n` elements. The kit cannot make it `Pending`, so prefer
    /// [`adaptor`](Self::adaptor) or [`channel`](Self::channel) where one fits.
    pub fn new(make: impl Fn(u64) -> S + Send + Sync + 'static) -> Self {
        Self::counting(move |elements| make(elements.length()))
    }

    /// As [`new`](Self::new), from an iterator whose elements the kit counts, to find leaks.
    pub fn counting(make: impl Fn(Elements) -> S + Send + Sync + 'static) -> Self {
        Self::of(Kind::Source, move |inputs| make(inputs.elements.clone())).outputs(|n| n)
    }

    /// `adapt` makes a stream of the kit's input. Without claims, it may transform, drop and
    /// multiply elements. It must end when its input has.
    pub fn adaptor(adapt: impl Fn(Feed) -> S + Send + Sync + 'static) -> Self {
        Self::of(Kind::Adaptor, move |inputs| adapt(inputs.feed()))
    }

    /// `make` gives a sender and the stream of what it sends, which ends once the sender is dropped.
    ///
    /// ```
    /// use futures::{SinkExt, channel::mpsc};
    ///
    /// let tck = rs_tck::StreamTck::channel(|| mpsc::channel(4), async |sender, element| {
    ///     _ = sender.send(element).await;
    /// });
    /// tck.identity().fused().run().assert_conformant();
    /// ```
    pub fn channel<Tx: 'static>(
        make: impl Fn() -> (Tx, S) + Send + Sync + 'static,
        send: impl AsyncFn(&mut Tx, Element) + Send + Sync + 'static,
    ) -> Self {
        let send = Arc::new(send);
        let channel = move |inputs: &mut Inputs<'_>| {
            let ((mut sender, receiver), mut feed, send) = (make(), inputs.feed(), send.clone());
            inputs.sending = Some(Box::pin(async move {
                while let Some(element) = poll_fn(|cx| Pin::new(&mut feed).poll_next(cx)).await {
                    send(&mut sender, element).await;
                }
            }));
            receiver
        };
        Self::of(Kind::Channel, channel).outputs(|n| n)
    }

    fn of(kind: Kind, make: impl Fn(&mut Inputs<'_>) -> S + Send + Sync + 'static) -> Self {
        let claims = Claims {
            kind,
            outputs: None,
            max_len: u64::MAX,
            is_endless: false,
            is_fused: false,
            max_read_ahead: ANY_BUFFER,
        };
        let (make, settings) = (Box::new(make), Settings::new("the stream"));
        Self { make, expectation: None, is_terminated: None, claims, settings }
    }

    /// Says how many elements come out when `n` go in.
    pub fn outputs(mut self, count: impl Fn(u64) -> u64 + Send + Sync + 'static) -> Self {
        self.claims.outputs = Some(Arc::new(count));
        self
    }

    /// Says what the element at each index, from 0, must be.
    pub fn expecting(mut self, element: impl Fn(u64) -> S::Item + Send + Sync + 'static) -> Self
    where
        S::Item: PartialEq + fmt::Debug,
    {
        self.expectation = Some(expectation(element));
        self
    }

    /// Says that the kit's elements all come out, unchanged and in order.
    pub fn identity(self) -> Self
    where
        S: Pollable<Item = Element>,
    {
        self.outputs(|n| n).expecting(Element::new)
    }

    /// Checks `is_terminated` too.
    pub fn fused(mut self) -> Self
    where
        S: FusedStream,
    {
        self.is_terminated = Some(S::is_terminated);
        self.claims.is_fused = true;
        self
    }

    /// Says that the streams never end. The kit drops each after `n` elements.
    pub fn endless(mut self) -> Self {
        self.claims.is_endless = true;
        self
    }

    /// Never asks for, or puts in, more than `length` elements.
    pub fn max_len(mut self, length: u64) -> Self {
        self.claims.max_len = length;
        self
    }

    /// Says how many elements an adaptor may hold. The default is 70,000.
    pub fn max_read_ahead(mut self, elements: u64) -> Self {
        self.claims.max_read_ahead = elements;
        self
    }

    settings_methods!();

    /// Runs the checks. It blocks, and needs no runtime from the caller.
    ///
    /// # Panics
    ///
    /// If one of the kit's environment variables has a value that cannot be used.
    pub fn run(self) -> Report {
        let Self { make, expectation, is_terminated, claims, settings } = self;
        let make = Box::new(move |inputs: &mut Inputs<'_>| {
            let (stream, expectation) = (Box::pin(make(inputs)), expectation.clone());
            Box::new(Typed { stream, expectation, is_terminated }) as _
        });
        run_suite(Suite::Stream, &settings, stream_checks::all(Subject { make, claims }))
    }
}

impl<S: Pollable> fmt::Debug for StreamTck<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamTck").field("name", &self.settings.name).finish_non_exhaustive()
    }
}

pub(super) struct Typed<S: Pollable> {
    pub stream: Pin<Box<S>>,
    pub expectation: Option<Expectation<S::Item>>,
    pub is_terminated: Option<fn(&S) -> bool>,
}

impl<S: Pollable> Reader for Typed<S> {
    fn poll(&mut self, index: u64, cx: &mut Context<'_>) -> Poll<Option<Mismatch>> {
        let compare = |item| self.expectation.as_ref()?(index, item);
        self.stream.as_mut().poll_item(cx).map(|item| item.map(compare))
    }

    fn abandon(&mut self) {
        self.stream.as_mut().abandon();
    }

    fn hint(&self) -> Option<(usize, Option<usize>)> {
        S::hint(&self.stream)
    }

    fn is_terminated(&self) -> Option<bool> {
        Some(self.is_terminated?(&self.stream))
    }
}
