//! A graceful stop of each kind of source, by a materializer and by a kill switch.

use futures::{StreamExt, stream};
use rs_impl::{QueueReceiver, prelude::*};
use rs_interop::{broadcast, http, io, mpsc, tcp, watch};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, duplex},
    net::{TcpListener, TcpStream},
    sync,
};

use crate::in_time;

/// A running stream, and what stops it.
struct Running<T>(QueueReceiver<T>, Box<dyn Fn()>);

impl<T: Send + 'static> Running<T> {
    fn start(source: Source<T, impl SourceDef<Item = T>>, by_switch: bool) -> Self {
        let (switch, materializer) = (KillSwitch::new(), Materializer::new());
        let stream = source.boxed().via(switch.flow()).to_mat(Sink::queue(1), Keep::right);
        let queue = materializer.run(stream);
        Self(
            queue,
            Box::new(
                move || if by_switch { switch.shutdown() } else { drop(materializer.shutdown()) },
            ),
        )
    }

    async fn next(&mut self) -> Option<T> {
        in_time(self.0.next()).await.unwrap()
    }

    /// Stops it, and reads the rest.
    async fn stop(mut self) -> Result<Vec<T>, Error> {
        self.1();
        let mut rest = Vec::new();
        while let Some(item) = in_time(self.0.next()).await? {
            rest.push(item);
        }
        Ok(rest)
    }
}

#[tokio::test]
async fn what_a_channel_has_accepted_is_delivered() {
    for by_switch in [false, true] {
        let (sender, receiver) = sync::mpsc::channel(100);
        (0..100).for_each(|x| sender.try_send(x).unwrap());
        let all = Running::start(mpsc::from_receiver(receiver), by_switch).stop().await;
        assert_eq!((all.unwrap(), sender.is_closed()), (Vec::from_iter(0..100), true));

        let (sender, receiver) = sync::broadcast::channel(100);
        (0..100).for_each(|x| _ = sender.send(x));
        let all = Running::start(broadcast::from_receiver(receiver), by_switch).stop().await;
        assert_eq!(all.unwrap(), Vec::from_iter(0..100));

        let (sender, receiver) = sync::watch::channel(0);
        let mut running = Running::start(watch::from_receiver(receiver), by_switch);
        assert_eq!(running.next().await, Some(0));
        sender.send_replace(1);
        assert_eq!(running.stop().await.unwrap(), [1]);
    }
}

#[tokio::test]
async fn a_broadcast_sender_that_goes_on_does_not_outlast_a_stop() {
    let (sender, receiver) = sync::broadcast::channel(4);
    sender.send(0).unwrap();
    let echoes = broadcast::from_receiver(receiver).inspect(move |x| _ = sender.send(x + 1));
    assert_eq!(Running::start(echoes, true).stop().await.unwrap(), [0]);
}

#[tokio::test]
async fn bytes_that_are_cut_give_whole_lines_or_an_error() {
    const TEXT: &str = "pay 1\npay 10";
    let chunks = || stream::iter([Bytes::from(TEXT)]).chain(stream::pending());
    for by_switch in [false, true] {
        let body =
            || http::from_body(axum::body::Body::from_stream(chunks().map(Ok::<_, Error>))).boxed();
        let (mut writer, reader) = duplex(64);
        writer.write_all(TEXT.as_bytes()).await.unwrap();
        for source in [
            body(),
            io::from_reader(reader).boxed(),
            rs_interop::stream::from_stream(chunks()).boxed(),
        ] {
            let mut lines = Running::start(source.lines(), by_switch);
            assert_eq!(lines.next().await.unwrap(), "pay 1");
            assert_eq!(lines.stop().await.unwrap(), [""; 0]);
        }
        let (_writer, reader) = duplex(64);
        for source in [body(), io::from_reader(reader).boxed()] {
            assert_eq!(
                Running::start(source, by_switch).stop().await.unwrap_err().kind(),
                ErrorKind::Stopped
            );
        }
    }
}

#[tokio::test]
async fn events_end_with_the_last_whole_one() {
    let (switch, (mut writer, reader)) = (KillSwitch::new(), duplex(64));
    writer.write_all(b"data: 1\n\ndata: 10").await.unwrap();
    let mut events =
        http::sse::decode(io::from_reader(reader).via(switch.flow())).run_with(Sink::queue(1));
    assert_eq!(in_time(events.next()).await.unwrap().unwrap().data.unwrap(), "1");
    switch.shutdown();
    assert!(in_time(events.next()).await.unwrap().is_none());
}

#[tokio::test]
async fn a_connection_sends_what_was_accepted_and_reads_only_whole_lines() {
    for by_switch in [false, true] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let ours = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let mut peer = listener.accept().await.unwrap().0;
        peer.write_all(b"pay 1\npay 10").await.unwrap();

        let (requests, queue) = Source::queue(100, Overflow::Fail).pre_materialize();
        let mut lines = Running::start(requests.via(tcp::from_connection(ours)).lines(), by_switch);
        assert_eq!(lines.next().await.unwrap(), "pay 1");
        (0..100).for_each(|_| queue.try_offer("x").unwrap());
        assert_eq!(lines.stop().await.unwrap(), [""; 0]);
        let mut sent = String::new();
        in_time(peer.read_to_string(&mut sent)).await.unwrap();
        assert_eq!(sent.len(), 100);
    }
}
