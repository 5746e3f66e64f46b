//! Every bridge before the kit. A trip is a processor, whose input is the way out and whose output
//! is the way back. What has no backpressure is checked one direction at a time.

use std::{convert::identity, iter, sync::Mutex, thread};

use futures::StreamExt;
use rs_impl::prelude::*;
use rs_interop::{blocking, broadcast, rx, sink, stream, tcp, watch};
use rs_tck::{Element, ProcessorTck, PublisherTck, Report, SinkTck, StreamTck, SubscriberTck};
use rxrust::prelude::{Observable, ObservableFactory, Shared};
use tokio::net::{TcpListener, TcpStream};

use crate::trips::{self, Elements, ROOM};

const DEPTH: f64 = 0.05;

/// From the time scale to the report.
type Row = Box<dyn Fn(f64) -> Report + Send>;

macro_rules! rows {
    ($($name:literal => $tck:expr,)*) => {
        vec![$(Box::new(|scale| $tck.name($name).depth(DEPTH).time_scale(scale).run()) as Row),*]
    };
}

fn processor(
    there_and_back: impl Fn(Elements) -> Elements + Send + Sync + 'static,
) -> ProcessorTck<Element, BoxFlow<Element, Element>> {
    let make: Box<dyn Fn() -> _ + Send + Sync> = Box::new(move || {
        let (input, publisher) = Sink::as_publisher().pre_materialize();
        let output = there_and_back(Source::from_publisher(publisher).boxed());
        Flow::from_sink_and_source(input, output).map_mat(drop).boxed()
    });
    ProcessorTck::new(make, Element::new).counting(identity).identity().never_recovers()
}

/// A subscriber that hands its stream to `take`, whose result lives as long as the kit's fixture.
fn subscriber<R: Send + Sync + 'static>(take: fn(Elements) -> R) -> SubscriberTck<Element> {
    struct Keeper<R>(R);

    impl<R: Send + Sync + 'static> rs_tck::Owner for Keeper<R> {}

    let make = move || {
        let (subscriber, publisher) = Sink::as_publisher().into_subscriber();
        (subscriber, Keeper(take(Source::from_publisher(publisher).boxed())))
    };
    SubscriberTck::with_owner(make, Element::new)
}

fn local_listener() -> (TcpListener, std::net::SocketAddr) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();
    (TcpListener::from_std(listener).unwrap(), address)
}

/// A connection whose peer sends so many lines, and ends.
fn lines_over_tcp(count: u64) -> Elements {
    let (listener, address) = local_listener();
    let lines = Source::from_iter(0..count)
        .map(|index| format!("{index}\n"))
        .grouped(500)
        .map(|it| it.concat());
    let serve = |peer| lines.via(tcp::from_connection(peer)).run_with(Sink::ignore());
    tokio::spawn(async move { drop(serve(listener.accept().await.unwrap().0)) });
    let receive = |connection| Source::<Bytes>::empty().via(tcp::from_connection(connection));
    let received = Source::try_future(TcpStream::connect(address)).flat_map_concat(receive);
    received.lines().map(|line| Element::new(line.parse().unwrap())).boxed()
}

fn rows() -> Vec<Row> {
    let mut rows = rows![
        "to_stream, polled" => StreamTck::adaptor(|input| stream::to_stream(stream::from_stream(input)).map(Result::unwrap)).identity().fused(),
        "to_sink, polled" => SinkTck::new(
            || {
                let (subscriber, publisher) = Sink::as_publisher().into_subscriber();
                (sink::to_sink(subscriber), stream::to_stream(publisher).map(Result::unwrap))
            },
            identity,
        )
        .identity(),
        "to_iter" => subscriber(|it| {
            let elements = blocking::to_iter(it);
            tokio::task::spawn_blocking(|| elements.for_each(drop))
        }),
        "broadcast::from_receiver" => PublisherTck::counting(|elements| {
            let (sender, receiver) = tokio::sync::broadcast::channel(ROOM);
            elements.for_each(|it| _ = sender.send(it));
            broadcast::from_receiver(receiver).boxed()
        })
        .expecting(Element::new)
        .max_len(ROOM as u64),
        "broadcast::to_receiver" => subscriber(|it| broadcast::to_receiver(it, 4)),
        "watch::from_receiver" => PublisherTck::counting(|mut elements| watch::from_receiver(tokio::sync::watch::channel(elements.next().unwrap()).1).boxed()).fixed_len(1),
        "watch::to_receiver" => subscriber(|it| watch::to_receiver(it, Element::new(0))),
        "from_observable" => PublisherTck::counting(|elements| rx::from_observable(Shared::from_iter(elements), ROOM, Overflow::Fail).boxed())
            .expecting(Element::new)
            .max_len(ROOM as u64),
        "to_observable" => subscriber(|it| drop(rx::to_observable(it).on_error(drop).subscribe(drop))),
        "from_connection, its output" => PublisherTck::new(lines_over_tcp).expecting(Element::new).max_len(2_000),
        "from_connection, its input" => subscriber(|it| {
            let (listener, address) = local_listener();
            let drain = |peer| Source::<Bytes>::empty().via(tcp::from_connection(peer)).run_with(Sink::ignore());
            tokio::spawn(async move { drop(drain(listener.accept().await.unwrap().0)) });
            let connection = std::net::TcpStream::connect(address).unwrap();
            connection.set_nonblocking(true).unwrap();
            it.map(|_| "x").via(tcp::from_connection(TcpStream::from_std(connection).unwrap())).run_with(Sink::ignore())
        }),
        "from_listener" => PublisherTck::new(|count| {
            let (listener, address) = local_listener();
            (0..count).for_each(|_| _ = std::net::TcpStream::connect(address).unwrap());
            tcp::from_listener(listener).map(|_| Element::new(0)).take(count).boxed()
        })
        .max_len(20),
    ];
    for trip in trips::all().into_iter().filter(|trip| !trip.is_greedy) {
        rows.push(Box::new(move |scale| {
            processor(trip.there_and_back).name(trip.name).depth(DEPTH).time_scale(scale).run()
        }));
    }
    rows
}

#[test]
fn some_bridges_pass_the_kit() {
    check(rows().into_iter().step_by(5));
}

#[test]
#[ignore = "it takes a minute, so `.ci/run` runs it"]
fn every_bridge_passes_the_kit() {
    check(rows().into_iter());
}

/// Tries again with more time if the machine was too slow.
fn patiently(row: Row) -> Report {
    let conclusive = [1.0, 4.0].into_iter().map(&row).find(|report| !report.is_inconclusive());
    conclusive.unwrap_or_else(|| row(16.0))
}

fn check(rows: impl Iterator<Item = Row> + Send) {
    // A row spends much of its time waiting for what must not happen.
    const LANES: usize = 3;
    let (queue, findings) = (Mutex::new(rows), Mutex::new(Vec::new()));
    let work = || {
        for report in iter::from_fn(|| queue.lock().unwrap().next()).map(patiently) {
            println!("{}", report.summary());
            findings.lock().unwrap().extend((!report.is_conformant()).then(|| report.findings()));
        }
    };
    thread::scope(|scope| (0..LANES).for_each(|_| _ = scope.spawn(work)));
    let findings = findings.into_inner().unwrap();
    assert!(findings.is_empty(), "{}", findings.join("\n\n"));
}
