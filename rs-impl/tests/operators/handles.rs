//! `run` and `run_with` detach; the shortcuts are ordinary futures.

use std::sync::mpsc;

use futures::{FutureExt, future::BoxFuture};
use rs_impl::prelude::*;

use crate::support::{Case, Log, Tap, every_operator, in_time, settle};

#[tokio::test(start_paused = true)]
async fn a_stream_goes_on_when_its_handle_is_dropped() {
    for Case { name, flow, .. } in every_operator() {
        let (tap, (sender, received)) = (Tap::default(), mpsc::channel());
        drop(tap.source().via(flow).run_with(Sink::for_each(move |x| sender.send(x).unwrap())));
        settle().await;
        tap.send(0..3);
        settle().await;
        assert_eq!(Vec::from_iter(received.try_iter()), [0, 1, 2], "{name}");
        assert!(!tap.is_cancelled(), "{name}");
    }
}

#[tokio::test]
async fn a_handle_cancels_a_stream_at_full_speed() {
    for Case { name, flow, .. } in every_operator() {
        let result = Source::from_iter(0_u64..).via(flow).run_with(Sink::for_each(drop));
        tokio::task::yield_now().await;
        result.cancel();
        assert_eq!(in_time(result).await.unwrap_err().kind(), ErrorKind::Cancelled, "{name}");
    }
}

#[tokio::test]
async fn a_cancel_after_the_end_leaves_the_result() {
    let tap = Tap::default();
    let result = tap.source().run_with(Sink::collect::<Vec<_>>());
    tap.send([7]);
    tap.end(Ok(()));
    result.cancel();
    assert_eq!(result.await.unwrap(), [7]);
    assert!(!tap.is_cancelled());
}

#[tokio::test(start_paused = true)]
async fn a_shortcut_starts_when_polled_and_cancels_when_dropped() {
    let shortcuts: [fn(BoxSource<u64>) -> BoxFuture<'static, ()>; 3] = [
        |source| source.run_fold(0, u64::max).map(drop).boxed(),
        |source| source.run_collect::<Vec<_>>().map(drop).boxed(),
        |source| source.run_for_each(drop).map(drop).boxed(),
    ];
    for Case { name, flow, .. } in every_operator() {
        for shortcut in shortcuts {
            let tap = Tap::default();
            let mut future = shortcut(tap.source().via(flow.clone()).boxed());
            assert!(!tap.is_subscribed(), "{name}");
            assert!(futures::poll!(&mut future).is_pending(), "{name}");
            settle().await;
            assert!(tap.requested() > 0 && !tap.is_cancelled(), "{name}");
            drop(future);
            settle().await;
            assert!(tap.is_cancelled(), "{name}");
        }
    }
}

#[tokio::test]
async fn a_failure_is_logged_only_if_nobody_looks_at_it() {
    let log = Log::start();
    let run = |tap: &Tap| tap.source().run_with(Sink::for_each(drop));
    let [early, late, awaited] = [(); 3].map(|()| Tap::default());

    drop(run(&early));
    early.end(Err(Error::new("handle dropped early")));
    assert_eq!(log.mentions("handle dropped early"), 1);

    let result = run(&late);
    late.end(Err(Error::new("handle dropped late")));
    assert_eq!(log.mentions("handle dropped late"), 0);
    drop(result);
    assert_eq!(log.mentions("handle dropped late"), 1);

    let result = run(&awaited);
    awaited.end(Err(Error::new("handle awaited")));
    assert!(result.await.is_err());
    assert_eq!(log.mentions("handle awaited"), 0);
}
