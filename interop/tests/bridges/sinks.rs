use std::{
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll},
};

use futures::{FutureExt, SinkExt, executor::block_on};
use rs_impl::prelude::*;
use rs_interop::sink::{from_sink, to_sink};

use crate::{Snag, eventually, in_time, then_a_snag};

/// Writes down each letter that it is sent, `f` for a flush and `c` for a close. `!` is refused.
#[derive(Clone, Default)]
struct Diary(Arc<Mutex<String>>);

impl Diary {
    fn note(&self, letter: char) -> Result<(), Snag> {
        self.0.lock().unwrap().push(letter);
        if letter == '!' { Err(Snag) } else { Ok(()) }
    }

    fn text(&self) -> String {
        self.0.lock().unwrap().clone()
    }
}

impl futures::Sink<char> for Diary {
    type Error = Snag;

    fn poll_ready(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Result<(), Snag>> {
        Poll::Ready(Ok(()))
    }

    fn start_send(self: Pin<&mut Self>, letter: char) -> Result<(), Snag> {
        self.note(letter)
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Result<(), Snag>> {
        Poll::Ready(self.note('f'))
    }

    fn poll_close(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Result<(), Snag>> {
        Poll::Ready(self.note('c'))
    }
}

#[tokio::test]
async fn a_sink_is_flushed_when_idle_and_closed_only_on_completion() {
    let [completed, failed, idle] = <[Diary; 3]>::default();
    Source::from_iter("xyz".chars()).run_with(from_sink(completed.clone())).await.unwrap();
    then_a_snag(vec!['x', 'y']).run_with(from_sink(failed.clone())).await.unwrap_err();
    assert_eq!([completed.text(), failed.text()], ["xyzc", "xyf"]);

    let open = Source::single('x').concat(Source::never()).run_with(from_sink(idle.clone()));
    eventually(|| idle.text() == "xf").await;
    open.cancel();
    in_time(open).await.unwrap_err();
    assert_eq!(idle.text(), "xf");
}

#[tokio::test]
async fn a_sinks_error_cancels_upstream_with_that_cause() {
    let (watched, written) = Source::repeat('!')
        .watch_termination(Keep::right)
        .to_mat(from_sink(Diary::default()), Keep::both)
        .run();
    for result in [watched, written] {
        assert!(in_time(result).await.unwrap_err().downcast_ref::<Snag>().is_some());
    }
}

#[test]
fn a_subscriber_sees_how_its_sink_has_ended() {
    for (ending, expected) in
        [("close", Ok(1)), ("fail", Err(ErrorKind::User)), ("drop", Err(ErrorKind::Abandoned))]
    {
        let (subscriber, count) = Sink::<u8>::count().into_subscriber();
        let mut sink = to_sink(subscriber);
        block_on(sink.send(1)).unwrap();
        match ending {
            "close" => block_on(sink.close()).unwrap(),
            "fail" => sink.fail(Snag),
            _ => drop(sink),
        }
        assert_eq!(block_on(count).map_err(|error| error.kind()), expected);
    }
}

#[test]
fn a_send_waits_for_demand_and_fails_after_a_cancel() {
    let (subscriber, publisher) = Sink::as_publisher().into_subscriber();
    let mut sink = to_sink(subscriber);
    assert!(sink.send(1).now_or_never().is_none());
    assert_eq!(block_on(Source::from_publisher(publisher).run_with(Sink::first())).unwrap(), 1);
    block_on(sink.flush()).unwrap();
    assert_eq!(block_on(sink.send(2)).unwrap_err().kind(), ErrorKind::Cancelled);
}
