//! What a user tells the kit about a sink.

use std::{fmt, sync::Arc};

use futures_sink::Sink;

use super::{View, debug_by_name, suite_methods};
use crate::{
    Element, Pipe, Pollable,
    harness::ANY_BUFFER,
    polling::{
        case::setting,
        channel::{self, Calls, Seed, ToSeed},
        items::{Identify, Typing, elements, equal_to, unknown},
        read::InOrder,
        write::{self, Converting, Outputs, PipeReader, Writer},
    },
    settings::Settings,
};

type Make<R> = Box<dyn Fn(Outputs<'_>) -> (Box<dyn Writer>, R) + Send + Sync>;

/// Checks a futures `Sink`, by what arrives at its far end.
///
/// ```
/// use futures::{SinkExt, channel::mpsc};
/// use rs_tck::SinkTck;
///
/// SinkTck::new(|| mpsc::channel(4), |element| element).identity().run().assert_conformant();
/// SinkTck::adaptor(|inner| inner.buffer(8), |element| element).identity().run().assert_conformant();
/// ```
///
/// The last argument turns one of the kit's [`Element`]s into an item for the sink. An item that
/// keeps the element is counted, to find leaks. One item must arrive for each that is sent.
#[must_use = "nothing is checked until `run` is called"]
pub struct SinkTck<R: Pollable> {
    make: Make<R>,
    /// For all but an adaptor.
    channel: Option<Box<dyn Fn() -> (Seed, R) + Send + Sync>>,
    identify: Identify<R::Item>,
    max_read_ahead: u64,
    settings: Settings,
}

impl<U: 'static> SinkTck<PipeReader<U>> {
    /// `adapt` makes a sink of the kit's own. That fails when a check needs it to, and so do
    /// [`Element::attempt`] and [`Element::try_later`], which are for the adaptor's closures.
    pub fn adaptor<T: 'static, K>(
        adapt: impl Fn(Pipe<U>) -> K + Send + Sync + 'static,
        item: impl Fn(Element) -> T + Send + Sync + 'static,
    ) -> Self
    where
        K: Sink<T, Error: fmt::Debug> + 'static,
    {
        let item = Arc::new(item);
        Self::of(move |outputs| {
            let capacity = setting!(outputs.case, Chunks).unwrap_or(4).clamp(1, 300);
            let (pipe, far_end) = Pipe::new(capacity, outputs.gates);
            (Converting::new(adapt(pipe), item.clone()).writer(outputs.elements), far_end)
        })
    }
}

impl<R: Pollable> SinkTck<R> {
    /// `make` gives a sink, and a stream of what arrives at its far end. That stream must end once
    /// the sink is closed and dropped. The two are checked as a channel too.
    pub fn new<T: 'static, K>(
        make: impl Fn() -> (K, R) + Send + Sync + 'static,
        item: impl Fn(Element) -> T + Send + Sync + 'static,
    ) -> Self
    where
        K: Sink<T, Error: fmt::Debug> + Send + 'static,
    {
        Self::of_channel(make, item, Calls::movable)
    }

    /// As [`new`](Self::new), for a sink that is not `Send`. It has no races.
    pub fn local<T: 'static, K>(
        make: impl Fn() -> (K, R) + Send + Sync + 'static,
        item: impl Fn(Element) -> T + Send + Sync + 'static,
    ) -> Self
    where
        K: Sink<T, Error: fmt::Debug> + 'static,
    {
        Self::of_channel(make, item, Calls::local)
    }

    fn of_channel<T: 'static, K: Sink<T, Error: fmt::Debug> + 'static>(
        make: impl Fn() -> (K, R) + Send + Sync + 'static,
        item: impl Fn(Element) -> T + Send + Sync + 'static,
        seed: ToSeed<Converting<K, T>>,
    ) -> Self {
        let item = Arc::new(item);
        let make = Arc::new(move || {
            let (sink, far_end) = make();
            (Converting::new(sink, item.clone()), far_end)
        });
        let (pair, calls) = (make.clone(), Converting::calls());
        let channel = Box::new(move || {
            let (sink, far_end) = pair();
            (seed(&calls, sink), far_end)
        });
        let tck = Self::of(move |outputs| {
            let (sink, far_end) = make();
            (sink.writer(outputs.elements), far_end)
        });
        Self { channel: Some(channel), ..tck }
    }

    fn of(make: impl Fn(Outputs<'_>) -> (Box<dyn Writer>, R) + Send + Sync + 'static) -> Self {
        let (make, settings) = (Box::new(make), Settings::new("the sink"));
        Self { make, channel: None, identify: unknown(), max_read_ahead: ANY_BUFFER, settings }
    }

    /// Says what must arrive at each index, from 0.
    pub fn expecting(self, element: impl Fn(u64) -> R::Item + Send + Sync + 'static) -> Self
    where
        R::Item: PartialEq + fmt::Debug,
    {
        Self { identify: equal_to(element), ..self }
    }

    /// Says that the kit's elements arrive unchanged and in order.
    pub fn identity(self) -> Self
    where
        R: Pollable<Item = Element>,
    {
        Self { identify: elements(), ..self }
    }

    /// Says how many elements it may hold while nothing reads them. The default is 70,000.
    pub fn max_read_ahead(self, elements: u64) -> Self {
        Self { max_read_ahead: elements, ..self }
    }

    suite_methods!("sink");

    fn views(self) -> Vec<View> {
        let Self { make, channel, max_read_ahead, .. } = self;
        let typing = Typing::<R>::new(self.identify);
        let channel = channel.map(|make| {
            let typing = typing.clone();
            let make = move || {
                let (sink, far_end) = make();
                (sink, typing.erase(far_end))
            };
            View::Channel(channel::Subject::pair(make, channel::Claims::default()))
        });
        let make = Box::new(move |outputs: Outputs<'_>| {
            let (sink, far_end) = make(outputs);
            (sink, Box::new(InOrder::new(typing.erase(far_end), None)) as _)
        });
        let is_adaptor = channel.is_none();
        let subject = write::Subject {
            make,
            is_adaptor,
            has_bytes: false,
            max_len: u64::MAX,
            max_read_ahead,
        };
        [View::Write(subject)].into_iter().chain(channel).collect()
    }
}

debug_by_name!(SinkTck<R: Pollable>);
