//! A resource that was opened is closed exactly once, however its stream ends.

use std::sync::mpsc::{self, Receiver};

use futures::FutureExt;
use rs_impl::prelude::*;

use crate::support::{Log, Probe, Status, failed, in_time, outcome, settle};

type Outcome<T = ()> = Result<T, &'static str>;

#[derive(Clone, Copy)]
struct Script {
    open: Outcome,
    /// Its answer after two elements.
    read: fn() -> Outcome<Option<u64>>,
    close: fn() -> Outcome,
}

const SOUND: Script = Script { open: Ok(()), read: || Ok(None), close: || Ok(()) };
const ENDLESS: Script = Script { read: || Ok(Some(9)), ..SOUND };

/// The blocking source and the asynchronous one, each with a record of its closes.
fn both(script: Script) -> [(BoxSource<u64>, Receiver<()>); 2] {
    [false, true].map(|is_async| {
        let (sender, closes) = mpsc::channel();
        let open = move || script.open.map(|()| 0..2);
        let read = move |it: &mut std::ops::Range<u64>| {
            it.next().map_or_else(script.read, |x| Ok(Some(x)))
        };
        let close = move |_| {
            sender.send(()).unwrap();
            (script.close)()
        };
        let source = match is_async {
            false => Source::unfold_resource(open, read, close).boxed(),
            true => Source::unfold_resource_async(
                move || async move { open() },
                move |it| async move { read(it) }.boxed(),
                move |it| async move {
                    settle().await;
                    close(it)
                },
            )
            .boxed(),
        };
        (source, closes)
    })
}

#[tokio::test(start_paused = true)]
async fn the_end_waits_for_the_close_and_the_first_failure_stands() {
    let log = Log::start();
    let panicked = || Status::Failed(ErrorKind::Panic, "panicked: clumsy".into());
    let rows = [
        (SOUND, Status::Completed),
        (Script { read: || Err("read"), ..SOUND }, failed("read")),
        (Script { read: || panic!("clumsy"), ..SOUND }, panicked()),
        (Script { close: || Err("close"), ..SOUND }, failed("close")),
        (Script { close: || panic!("clumsy"), ..SOUND }, panicked()),
        (Script { read: || Err("read"), close: || Err("a second fault"), ..SOUND }, failed("read")),
    ];
    for (script, end) in rows {
        for (source, closes) in both(script) {
            assert_eq!(outcome(source).await, (vec![0, 1], end.clone()));
            assert_eq!(closes.try_iter().count(), 1, "{end:?}");
        }
    }
    assert_eq!(log.mentions("could not be closed a second fault"), 2);
}

#[tokio::test(start_paused = true)]
async fn what_was_not_opened_is_not_closed() {
    for (source, closes) in both(Script { open: Err("open"), ..SOUND }) {
        assert_eq!(outcome(source).await, (vec![], failed("open")));
        assert_eq!(closes.try_iter().count(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancel_or_invalid_demand_closes_it() {
    let stops: [fn(&dyn Subscription); 2] = [|it| it.cancel(), |it| it.request(0)];
    for stop in stops {
        for (source, closes) in both(ENDLESS) {
            let probe = Probe::on(source);
            probe.request(1);
            settle().await;
            stop(&*probe.subscription());
            settle().await;
            settle().await;
            assert_eq!((probe.take(), closes.try_iter().count()), (vec![0], 1));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_graceful_shutdown_waits_for_the_close_and_reports_its_failure() {
    for (source, closes) in both(Script { close: || Err("close"), ..ENDLESS }) {
        let materializer = Materializer::new();
        let mut queue = materializer.run(source.to_mat(Sink::queue(1), Keep::right));
        assert_eq!(queue.next().await.unwrap(), Some(0));
        let ended = materializer.shutdown();
        let end = loop {
            match in_time(queue.next()).await {
                Ok(Some(_)) => {}
                end => break end.map_err(|error| error.to_string()),
            }
        };
        in_time(ended).await;
        assert_eq!((end, closes.try_iter().count()), (Err("close".to_owned()), 1));
    }
}
