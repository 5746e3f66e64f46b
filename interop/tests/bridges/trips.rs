//! Each bridge out, and back again.

use std::convert::identity;

use futures::{SinkExt, channel};
use rs_impl::prelude::*;
use rs_interop::{blocking, broadcast, http, http::sse, io, mpsc, rx, sink, stream};
use rs_tck::Element;

pub type Elements = BoxSource<Element>;

pub struct Trip {
    pub name: &'static str,
    pub there_and_back: fn(Elements) -> Elements,
    /// It takes all that upstream has, and fails if that is more than [`ROOM`].
    pub is_greedy: bool,
}

pub const ROOM: usize = 4_096;

pub fn all() -> Vec<Trip> {
    let trip = |name, there_and_back| Trip { name, there_and_back, is_greedy: false };
    let greedy = |name, there_and_back| Trip { name, there_and_back, is_greedy: true };
    vec![
        trip("stream", |it| stream::from_try_stream(stream::to_stream(it)).boxed()),
        trip("stream, one ahead", |it| {
            stream::from_try_stream(stream::to_stream(it).read_ahead(1)).boxed()
        }),
        trip("sink", |it| {
            through(it, |subscriber| sink::from_sink(sink::to_sink(subscriber)).boxed())
        }),
        trip("sink, to a channel", |it| {
            let (sender, receiver) = channel::mpsc::channel(2);
            let sink = sink::from_sink(sender.sink_map_err(Error::new));
            with_result(it.run_with(sink), stream::from_stream(receiver).boxed())
        }),
        trip("mpsc", |it| mpsc::from_receiver(mpsc::to_receiver(it, 4)).try_map(identity).boxed()),
        trip("mpsc, from a sender", |it| {
            let (sender, receiver) = tokio::sync::mpsc::channel(4);
            with_result(
                it.run_with(mpsc::from_sender(sender)),
                mpsc::from_receiver(receiver).boxed(),
            )
        }),
        trip("reader", |it| parsed(io::from_reader(io::to_reader(printed(it))).boxed())),
        trip("writer", |it| {
            parsed(through(printed(it), |subscriber| {
                io::from_writer(io::to_writer(subscriber)).boxed()
            }))
        }),
        trip("body", |it| parsed(http::from_body(http::to_body(printed(it))).boxed())),
        trip("body, wrapped", |it| {
            let body = reqwest::Body::wrap(http::to_body(printed(it)));
            parsed(http::from_body(axum::body::Body::new(body)).boxed())
        }),
        trip("events", |it| {
            let events = it.map(|it| sse::Event::default().data(it.index().to_string()));
            let decoded = sse::decode(http::from_body(sse::to_response(events).into_body()));
            decoded.map(|event| Element::new(event.data.unwrap().parse().unwrap())).boxed()
        }),
        greedy("broadcast", |it| {
            broadcast::from_receiver(broadcast::to_receiver(it, ROOM)).try_map(identity).boxed()
        }),
        greedy("observable", |it| {
            rx::from_observable(rx::to_observable(it), ROOM, Overflow::Fail).boxed()
        }),
        greedy("iterator", |it| {
            Source::from_blocking_iter(blocking::to_iter(it)).try_map(identity).boxed()
        }),
    ]
}

/// What comes out of the subscriber that `wrap` writes to.
fn through<T: Send + 'static>(
    source: BoxSource<T>,
    wrap: fn(rs_api::BoxSubscriber<T>) -> BoxSink<T, Completion<()>>,
) -> BoxSource<T> {
    let (output, subscriber) = Source::as_subscriber().pre_materialize();
    let result = source.run_with(wrap(subscriber));
    // A sink that is dropped says only that it was not closed. The result has the cause.
    with_result(result, output.recover_with(1, |_| Some(Source::empty())).boxed())
}

/// `output`, and then the end that `result` tells of. A cancel reaches the sink through that.
fn with_result<T: Send + 'static>(result: Completion<()>, output: BoxSource<T>) -> BoxSource<T> {
    output.concat(Source::try_future(result.cancel_on_drop()).filter_map(|()| None)).boxed()
}

fn printed(elements: Elements) -> BoxSource<Bytes> {
    elements.map(|it| Bytes::from(format!("{}\n", it.index()))).boxed()
}

fn parsed(bytes: BoxSource<Bytes>) -> Elements {
    bytes.lines().map(|line| Element::new(line.parse().unwrap())).boxed()
}
