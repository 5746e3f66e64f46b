use std::time::Duration;

use futures::FutureExt;
use rs_impl::prelude::*;
use rs_interop::tcp::{from_connection, from_listener, serve};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    runtime::Handle,
};

use crate::{Snag, eventually, in_time, outcome, then_a_snag};

async fn connected() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let ours = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    (ours, listener.accept().await.unwrap().0)
}

async fn read_all(peer: &mut TcpStream) -> std::io::Result<String> {
    let mut text = String::new();
    in_time(peer.read_to_string(&mut text)).await.map(|_| text)
}

#[tokio::test]
async fn either_direction_may_end_first() {
    let (ours, mut peer) = connected().await;
    let reply =
        Source::single("question").via(from_connection(ours)).run_with(Sink::collect::<Vec<_>>());
    assert_eq!(read_all(&mut peer).await.unwrap(), "question");
    peer.write_all(b"answer").await.unwrap();
    drop(peer);
    assert_eq!(in_time(reply).await.unwrap().concat(), b"answer");

    let (ours, mut peer) = connected().await;
    peer.write_all(b"four").await.unwrap();
    peer.shutdown().await.unwrap();
    let length = Flow::<Bytes>::new().fold(0, |sum, it| sum + it.len()).map(|it| it.to_string());
    in_time(serve(ours, length)).await.unwrap();
    assert_eq!(read_all(&mut peer).await.unwrap(), "4");
}

#[tokio::test]
async fn a_failure_resets_the_connection() {
    let (ours, mut peer) = connected().await;
    let failure = outcome(then_a_snag(vec!["part"]).via(from_connection(ours))).await.1.unwrap();
    assert!(failure.downcast_ref::<Snag>().is_some());
    assert_eq!(read_all(&mut peer).await.unwrap_err().kind(), std::io::ErrorKind::ConnectionReset);

    let (ours, mut peer) = connected().await;
    peer.write_all(b"x").await.unwrap();
    let refusing = Source::<Bytes>::never()
        .via_mat(from_connection(ours), Keep::right)
        .try_map(|_| Err::<(), _>(Snag));
    assert!(
        in_time(refusing.to(Sink::ignore()).run())
            .await
            .unwrap_err()
            .downcast_ref::<Snag>()
            .is_some()
    );
    assert!(read_all(&mut peer).await.is_err());
}

#[tokio::test]
async fn a_reset_by_the_peer_fails_both_directions() {
    let (ours, theirs) = connected().await;
    let stream = Source::<Bytes>::never().via_mat(from_connection(ours), Keep::right);
    let (sent, received) = stream.to_mat(Sink::ignore(), Keep::both).run();
    then_a_snag(Vec::<Bytes>::new()).via(from_connection(theirs)).run_with(Sink::ignore());
    for result in [sent, received] {
        assert!(in_time(result).await.unwrap_err().downcast_ref::<std::io::Error>().is_some());
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_echo_server_carries_more_than_the_buffers_hold_and_leaves_nothing() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let echo = |connection| drop(serve(connection, Flow::new()));
    let server = from_listener(listener).run_with(Sink::for_each(echo));
    for chunks in [0, 1, 600] {
        let connection = from_connection(TcpStream::connect(address).await.unwrap());
        let echoed = Source::repeat(Bytes::from(vec![7; 1 << 16])).take(chunks).via(connection);
        assert_eq!(
            in_time(echoed.run_fold(0, |sum, it| sum + it.len() as u64)).await.unwrap(),
            chunks << 16
        );
    }
    server.cancel();
    eventually(|| Handle::current().metrics().num_alive_tasks() == 0).await;
}

#[tokio::test]
async fn an_answer_arrives_whole_though_the_question_was_not_read_to_its_end() {
    let (ours, mut peer) = connected().await;
    let answer = Flow::<Bytes>::new().take(1).map(|_| "x".repeat(1 << 20));
    let mut sent = serve(ours, answer);
    peer.write_all(b"first").await.unwrap();
    in_time(peer.read_u8()).await.unwrap();
    peer.write_all(b"more").await.unwrap();
    assert_eq!(read_all(&mut peer).await.unwrap().len(), (1 << 20) - 1);
    assert!((&mut sent).now_or_never().is_none(), "the program could end, and reset the peer");
    drop(peer);
    in_time(sent).await.unwrap();
    eventually(|| Handle::current().metrics().num_alive_tasks() == 0).await;
}

#[tokio::test]
async fn a_cancel_of_the_output_stops_the_input_and_leaves_nothing() {
    let (ours, mut peer) = connected().await;
    let input = Source::<Bytes>::never().watch_termination(Keep::right);
    let (input, output) = input.via(from_connection(ours)).to_mat(Sink::ignore(), Keep::both).run();
    output.cancel();
    assert_eq!(in_time(input).await.unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(read_all(&mut peer).await.is_err());
    eventually(|| Handle::current().metrics().num_alive_tasks() == 0).await;
}

#[tokio::test]
async fn a_peer_that_never_closes_is_given_30_seconds() {
    let ((ours, mut peer), start) = (connected().await, tokio::time::Instant::now());
    let sent = serve(ours, Flow::<Bytes>::new().take(1));
    peer.write_all(b"x").await.unwrap();
    assert_eq!(read_all(&mut peer).await.unwrap(), "x");
    tokio::time::pause();
    in_time(sent).await.unwrap();
    assert!(start.elapsed() >= Duration::from_secs(30));
}

#[cfg(target_os = "linux")]
#[tokio::test(start_paused = true)]
async fn a_listener_outlives_a_lack_of_file_descriptors() {
    if !crate::is_in_its_own_process("ulimit -n 64") {
        return;
    }
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let _client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let every_descriptor = Vec::from_iter(std::iter::from_fn(|| std::fs::File::open("/").ok()));
    let mut accepted = from_listener(listener).run_with(Sink::first());
    assert!(tokio::time::timeout(Duration::from_secs(10), &mut accepted).await.is_err());
    drop(every_descriptor);
    accepted.await.unwrap();
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_socket_that_no_longer_listens_fails_the_stream() {
    use std::os::fd::AsFd;

    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let same_socket = std::net::TcpStream::from(listener.as_fd().try_clone_to_owned().unwrap());
    same_socket.shutdown(std::net::Shutdown::Read).unwrap();
    assert!(in_time(from_listener(listener).run_with(Sink::ignore())).await.is_err());
}
