//! Every sink's result is answered, and says how its stream ended.

use futures::{FutureExt, future::BoxFuture};
use rs_impl::prelude::*;

use crate::support::{Tap, in_time, settle};

type Answer = BoxFuture<'static, Result<(), Error>>;

/// Each is set up to want more than one element.
fn every_sink() -> Vec<(&'static str, BoxSink<u64, Answer>)> {
    fn erase<R: Send + 'static>(
        sink: Sink<u64, impl SinkDef<u64, Mat = Completion<R>>>,
    ) -> BoxSink<u64, Answer> {
        sink.map_mat(|it| it.cancel_on_drop().map(|result| result.map(drop)).boxed()).boxed()
    }
    let drain = |mut queue: QueueReceiver<u64>| {
        async move {
            while queue.next().await?.is_some() {}
            Ok(())
        }
        .boxed()
    };
    let backoff = Backoff::new(std::time::Duration::MAX, std::time::Duration::MAX);
    let republish = |it| Source::from_publisher(it).run_with(Sink::ignore());
    vec![
        ("collect", erase(Sink::collect::<Vec<_>>())),
        ("fold", erase(Sink::fold(0, Keep::right))),
        ("reduce", erase(Sink::reduce(Keep::right))),
        ("last", erase(Sink::last())),
        ("count", erase(Sink::count())),
        ("any", erase(Sink::any(|_| false))),
        ("all", erase(Sink::all(|_| true))),
        ("for_each", erase(Sink::for_each(drop))),
        ("for_each_async", erase(Sink::for_each_async(2, async |_| settle().await))),
        ("on_complete", erase(Sink::on_complete(drop))),
        ("lazy", erase(Sink::lazy(|_| Sink::ignore()))),
        ("restart", erase(Sink::restart(backoff, Sink::ignore))),
        ("on_blocking_pool", erase(Sink::ignore().on_blocking_pool())),
        ("as_publisher", erase(Sink::as_publisher().map_mat(republish))),
        ("queue", Sink::queue(2).map_mat(drain).boxed()),
    ]
}

#[tokio::test(start_paused = true)]
async fn a_result_is_answered_however_the_stream_ends() {
    let ends: [(fn(&Tap), _); 3] = [
        (|tap| tap.end(Ok(())), None),
        (|tap| tap.end(Err(Error::new("broken"))), Some(ErrorKind::User)),
        (Tap::vanish, Some(ErrorKind::Abandoned)),
    ];
    for (end, kind) in ends {
        for (name, sink) in every_sink() {
            let tap = Tap::default();
            let result = tap.source().run_with(sink);
            tap.send([1]);
            settle().await;
            end(&tap);
            assert_eq!(in_time(result).await.err().map(|error| error.kind()), kind, "{name}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_owner_that_loses_interest_cancels() {
    for (name, sink) in every_sink() {
        let tap = Tap::default();
        let result = tap.source().run_with(sink);
        tap.send([1]);
        settle().await;
        drop(result);
        settle().await;
        assert_eq!((tap.is_cancelled(), tap.cause_text()), (true, None), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_sink_that_knows_its_result_ends_an_endless_stream() -> Result<(), Error> {
    let all = || Source::from_iter(1_u64..);
    assert_eq!(all().run_with(Sink::first()).await?, 1);
    assert!(all().run_with(Sink::any(|x| x == 9)).await?);
    assert!(!all().run_with(Sink::all(|x| x < 9)).await?);
    assert_eq!(all().run_with(Sink::lazy(|_| Sink::first())).await?, Some(1));
    all().run_with(Sink::cancelled()).await
}

#[tokio::test(start_paused = true)]
async fn a_read_that_loses_a_select_loses_no_element() {
    let slow = Source::from_iter(0..20).throttle(1, std::time::Duration::from_millis(3));
    let (mut queue, mut items, mut lost) = (slow.run_with(Sink::queue(2)), Vec::new(), 0);
    loop {
        tokio::select! {
            item = queue.next() => match item.unwrap() {
                Some(item) => items.push(item),
                None => break,
            },
            () = settle() => lost += 1,
        }
    }
    assert_eq!(items, Vec::from_iter(0..20));
    assert!(lost > 0);
}
