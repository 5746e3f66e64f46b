//! What a user tells the kit about a sink.

use std::{
    fmt,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use futures_sink::Sink;

use super::{
    Pipe, Pollable,
    pipe::{PipeConfig, PipeReader},
    sink_checks,
    sink_driver::{Make, SinkCall, Subject, Writer},
    stream_tck::Typed,
};
use crate::{
    Element, Report,
    harness::{ANY_BUFFER, Recorder, run_suite},
    publisher::{Expectation, expectation},
    report::Suite,
    settings::{Settings, settings_methods},
};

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
    expectation: Option<Expectation<R::Item>>,
    is_adaptor: bool,
    max_read_ahead: u64,
    settings: Settings,
}

impl<U: 'static> SinkTck<PipeReader<U>> {
    /// `adapt` makes a sink of the kit's own.
    pub fn adaptor<T: 'static, K>(
        adapt: impl Fn(Pipe<U>) -> K + Send + Sync + 'static,
        item: impl Fn(Element) -> T + Send + Sync + 'static,
    ) -> Self
    where
        K: Sink<T, Error: fmt::Debug> + 'static,
    {
        let make = move |config, recorder: &Arc<Recorder>| {
            let (pipe, far_end) = Pipe::new(config, recorder);
            (adapt(pipe), far_end)
        };
        Self { is_adaptor: true, ..Self::of(make, item) }
    }
}

impl<R: Pollable> SinkTck<R> {
    /// `make` gives a sink, and a stream of what arrives at its far end. That stream must end once
    /// the sink is closed and dropped.
    pub fn new<T: 'static, K>(
        make: impl Fn() -> (K, R) + Send + Sync + 'static,
        item: impl Fn(Element) -> T + Send + Sync + 'static,
    ) -> Self
    where
        K: Sink<T, Error: fmt::Debug> + 'static,
    {
        Self::of(move |_, _| make(), item)
    }

    fn of<T: 'static, K: Sink<T, Error: fmt::Debug> + 'static>(
        make: impl Fn(PipeConfig, &Arc<Recorder>) -> (K, R) + Send + Sync + 'static,
        item: impl Fn(Element) -> T + Send + Sync + 'static,
    ) -> Self {
        let item: Arc<dyn Fn(Element) -> T + Send + Sync> = Arc::new(item);
        let make = Box::new(move |config, recorder: &Arc<Recorder>| {
            let (sink, far_end) = make(config, recorder);
            (Box::new(Converting(Box::pin(sink), item.clone())) as _, far_end)
        });
        Self {
            make,
            expectation: None,
            is_adaptor: false,
            max_read_ahead: ANY_BUFFER,
            settings: Settings::new("the sink"),
        }
    }

    /// Says what must arrive at each index, from 0.
    pub fn expecting(mut self, element: impl Fn(u64) -> R::Item + Send + Sync + 'static) -> Self
    where
        R::Item: PartialEq + fmt::Debug,
    {
        self.expectation = Some(expectation(element));
        self
    }

    /// Says that the kit's elements arrive unchanged and in order.
    pub fn identity(self) -> Self
    where
        R: Pollable<Item = Element>,
    {
        self.expecting(Element::new)
    }

    /// Says how many elements it may take while nothing reads them. The default is 70,000.
    pub fn max_read_ahead(mut self, elements: u64) -> Self {
        self.max_read_ahead = elements;
        self
    }

    settings_methods!();

    /// Runs the checks. It blocks, and needs no runtime from the caller.
    ///
    /// # Panics
    ///
    /// If one of the kit's environment variables has a value that cannot be used.
    pub fn run(self) -> Report {
        let Self { make, expectation, is_adaptor, max_read_ahead, settings } = self;
        let make = Box::new(move |config, recorder: &Arc<Recorder>| {
            let ((sink, far_end), expectation) = (make(config, recorder), expectation.clone());
            (
                sink,
                Box::new(Typed { stream: Box::pin(far_end), expectation, is_terminated: None })
                    as _,
            )
        });
        run_suite(
            Suite::Sink,
            &settings,
            sink_checks::all(Subject { make, is_adaptor, max_read_ahead }),
        )
    }
}

impl<R: Pollable> fmt::Debug for SinkTck<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SinkTck").field("name", &self.settings.name).finish_non_exhaustive()
    }
}

struct Converting<K, T>(Pin<Box<K>>, Arc<dyn Fn(Element) -> T + Send + Sync>);

impl<T, K: Sink<T, Error: fmt::Debug>> Writer for Converting<K, T> {
    fn poll(&mut self, call: SinkCall, cx: &mut Context<'_>) -> Poll<Result<(), String>> {
        let answer = match call {
            SinkCall::Ready => self.0.as_mut().poll_ready(cx),
            SinkCall::Flush => self.0.as_mut().poll_flush(cx),
            SinkCall::Close => self.0.as_mut().poll_close(cx),
        };
        answer.map_err(|error| format!("{error:?}"))
    }

    fn send(&mut self, element: Element) -> Result<(), String> {
        self.0.as_mut().start_send(self.1(element)).map_err(|error| format!("{error:?}"))
    }
}
