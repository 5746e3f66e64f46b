//! Settings that streams have in common, and their shutdown.

use std::{sync::mpsc, time::Duration};

use futures::executor::block_on;
use rs_impl::prelude::*;
use tokio::runtime::Handle;

use crate::support::{Case, Probe, Status, every_operator, in_time, settle, two_threads};

const SECOND: Duration = Duration::from_secs(1);

#[tokio::test(start_paused = true)]
async fn a_graceful_shutdown_loses_nothing_that_was_accepted() {
    for Case { name, flow, .. } in every_operator() {
        let (materializer, (probe, sink)) =
            (Materializer::new(), Probe::starting_with(|it| it.request(3)));
        let source = Source::queue(200, Overflow::Backpressure).via(flow);
        let queue = materializer.run(source.to(Sink::from_subscriber(sink)));
        (0..200).for_each(|x| queue.try_offer(x).unwrap());
        settle().await;

        let mut ended = Box::pin(materializer.shutdown());
        settle().await;
        assert!(matches!(queue.try_offer(200), Err(OfferError::Closed(..))), "{name}");
        assert!(futures::poll!(&mut ended).is_pending(), "{name}");
        probe.request(u64::MAX);
        in_time(ended).await;
        assert_eq!(
            (probe.take(), probe.status()),
            ((0..200).collect(), Status::Completed),
            "{name}"
        );
    }
}

fn endless_sources() -> Vec<(&'static str, BoxCloneSource<u64>)> {
    let (never, backoff) = (Source::<u64>::never, Backoff::new(SECOND, SECOND));
    let wait = |()| async {
        settle().await;
        Ok::<_, Error>(Some((0, ())))
    };
    vec![
        ("never", never().boxed_clone()),
        ("repeat", Source::repeat(0).throttle(1, SECOND / 100).boxed_clone()),
        ("tick", Source::tick(SECOND, SECOND, 0).map_mat(drop).boxed_clone()),
        ("try_unfold_async", Source::try_unfold_async((), wait).boxed_clone()),
        (
            "from_blocking_iter",
            Source::from_blocking_iter(0..).throttle(1, SECOND / 100).boxed_clone(),
        ),
        ("from_publisher", Source::from_publisher(never()).boxed_clone()),
        ("lazy", Source::lazy(never).boxed_clone()),
        ("concat", never().concat(never()).boxed_clone()),
        ("merge_all", Source::merge_all([never(), never()]).boxed_clone()),
        ("retry", never().retry(9).boxed_clone()),
        ("restart", Source::restart(backoff.also_on_completion(), never).boxed_clone()),
        ("keep_alive", never().keep_alive(SECOND, || 0).boxed_clone()),
    ]
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_or_an_abort_ends_every_kind_of_source_also_in_later_streams() {
    for (name, source) in endless_sources() {
        for kind in [None, Some(ErrorKind::Aborted)] {
            let (materializer, stream) =
                (Materializer::new(), source.clone().to_mat(Sink::ignore(), Keep::right));
            let early = materializer.run(stream.clone());
            settle().await;
            match kind {
                None => in_time(materializer.shutdown()).await,
                Some(_) => in_time(materializer.abort()).await,
            }
            for result in [early, materializer.run(stream)] {
                assert_eq!(in_time(result).await.err().map(|error| error.kind()), kind, "{name}");
            }
            settle().await;
            assert_eq!(Handle::current().metrics().num_alive_tasks(), 0, "{name}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_abort_ends_an_inner_stream_that_a_shutdown_waits_for() {
    let (materializer, bystander) = (Materializer::new(), Probe::on(Source::<u64>::never()));
    let source = Source::single(()).flat_map_concat(|()| Source::<u64>::never());
    let result = materializer.run(source.to_mat(Sink::ignore(), Keep::right));
    assert!(tokio::time::timeout(SECOND, materializer.shutdown()).await.is_err());
    in_time(materializer.abort()).await;
    assert_eq!(result.await.unwrap_err().kind(), ErrorKind::Aborted);
    assert_eq!(bystander.status(), Status::Open);
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_during_the_wait_for_a_restart_does_not_hide_lost_elements() {
    let (materializer, backoff) = (Materializer::new(), Backoff::new(SECOND, SECOND));
    let flow = Flow::restart(backoff.also_on_completion(), || Flow::new().take(2));
    let stream =
        Source::queue(9, Overflow::Fail).via(flow).to_mat(Sink::collect::<Vec<_>>(), Keep::both);
    let (queue, result) = materializer.run(stream);
    (0..5).for_each(|x| queue.try_offer(x).unwrap());
    settle().await;
    in_time(materializer.shutdown()).await;
    assert_eq!(result.await.unwrap(), [0, 1, 2, 3, 4]);
}

#[tokio::test(start_paused = true)]
async fn the_buffer_size_bounds_what_is_read_ahead() {
    // These two are given a size of their own.
    let sized = ["buffer", "async_boundary"];
    for Case { name, flow, .. } in
        every_operator().into_iter().filter(|it| !sized.contains(&it.name))
    {
        let ((sender, reads), (probe, sink)) =
            (mpsc::channel(), Probe::starting_with(|it| it.request(500)));
        let source = Source::from_iter(0..).inspect(move |_| sender.send(()).unwrap()).via(flow);
        Materializer::new().buffer(2).run(source.to(Sink::from_subscriber(sink)));
        settle().await;
        // The rows run up to 4 calls at a time. A substream adds its own buffer, and its reader's.
        let extra = if ["group_by", "split_when"].contains(&name) { 1 + 2 + 2 } else { 4 };
        assert!(reads.try_iter().count() <= 500 + extra + 2, "{name}");
        assert_eq!(probe.take().len(), 500, "{name}");
    }
}

#[test]
fn streams_run_on_its_runtime_from_a_thread_that_has_none() {
    let runtime = two_threads();
    let materializer = Materializer::new().runtime(runtime.handle().clone());
    for Case { name, flow, .. } in every_operator() {
        let caller = std::thread::current().id();
        let elsewhere = move |_: &u64| assert_ne!(std::thread::current().id(), caller);
        let source = Source::from_iter(0..100).inspect(elsewhere).via(flow).inspect(elsewhere);
        let result = materializer.run(source.to_mat(Sink::collect::<Vec<_>>(), Keep::right));
        assert_eq!(block_on(result).unwrap(), Vec::from_iter(0..100), "{name}");
    }
}
