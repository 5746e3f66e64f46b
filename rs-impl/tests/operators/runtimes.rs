//! Streams with no runtime, with one that stops, and with callers outside theirs.

use std::{thread, time::Duration};

use futures::executor::block_on;
use rs_impl::prelude::*;

use crate::support::{Case, Probe, Status, Tap, every_operator, one_thread, two_threads};

#[test]
fn without_tokio_an_operator_works_or_says_what_it_needs() {
    for Case { name, flow, needs_tokio, .. } in every_operator() {
        let result = block_on(Source::from_iter(0..20_000).via(flow).run_collect::<Vec<_>>());
        if needs_tokio {
            let error = result.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::NoRuntime, "{name}");
            assert!(error.to_string().contains(name.split('\'').next().unwrap()), "{error}");
        } else {
            assert_eq!(result.unwrap(), Vec::from_iter(0..20_000), "{name}");
        }
    }
}

#[test]
fn a_shutdown_fails_a_stream_at_full_speed() {
    for Case { name, flow, .. } in every_operator() {
        for runtime in [one_thread(), two_threads()] {
            let (probe, subscriber) = Probe::starting_with(|it| it.request(u64::MAX));
            let source = Source::from_iter(0_u64..).via(flow.clone()).filter(|_| false);
            runtime.block_on(async {
                source.subscribe(subscriber);
                tokio::task::yield_now().await;
            });
            drop(runtime);
            assert_eq!(probe.status().kind(), Some(ErrorKind::Abandoned), "{name}");
        }
    }
}

#[test]
fn a_shutdown_fails_a_stream_that_waits_and_tells_its_source() {
    for Case { name, flow, .. } in every_operator().into_iter().filter(|case| case.needs_tokio) {
        for polled in [false, true] {
            let (runtime, tap) = (one_thread(), Tap::default());
            let source = tap.source().via(flow.clone());
            let (sink, result) = Sink::for_each(drop).into_subscriber();
            runtime.block_on(async {
                source.subscribe(sink);
                if polled {
                    tokio::time::sleep(Duration::from_millis(1)).await;
                }
            });
            drop(runtime);
            assert_eq!(block_on(result).unwrap_err().kind(), ErrorKind::Abandoned, "{name}");
            assert_eq!(tap.cause().map(|cause| cause.kind()), Some(ErrorKind::Abandoned), "{name}");
        }
    }
}

#[test]
fn a_stream_started_after_the_shutdown_fails() {
    let handle = one_thread().handle().clone();
    let _inside = handle.enter();
    for Case { name, flow, .. } in every_operator() {
        let result = block_on(Source::from_iter(0_u64..).via(flow).run_for_each(drop));
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Abandoned, "{name}");
    }
}

#[test]
fn a_thread_outside_the_runtime_requests_and_cancels() {
    let runtime = two_threads();
    for Case { name, flow, .. } in every_operator() {
        let probe = runtime.block_on(async { Probe::on(Source::from_iter(0..).via(flow)) });
        for expected in 0..300 {
            probe.request(1);
            assert_eq!(probe.wait_for(1), [expected], "{name}");
        }
        probe.subscription().cancel();
        assert_eq!(probe.wait_for_end(), Status::Dropped, "{name}");
    }
}

#[test]
fn requests_from_several_threads_add_up() {
    let runtime = two_threads();
    for Case { name, flow, .. } in every_operator() {
        let probe = runtime.block_on(async { Probe::on(Source::from_iter(0..6_000).via(flow)) });
        thread::scope(|scope| {
            for subscription in [(); 3].map(|()| probe.subscription()) {
                scope.spawn(move || (0..2_000).for_each(|_| subscription.request(1)));
            }
        });
        assert_eq!(probe.wait_for_end(), Status::Completed, "{name}");
        assert_eq!(probe.take(), Vec::from_iter(0..6_000), "{name}");
    }
}

#[test]
fn a_cancel_ends_an_endless_request_on_another_thread() {
    for Case { name, flow, .. } in every_operator().into_iter().filter(|case| !case.needs_tokio) {
        // After its first element the source runs for ever, inside whichever call asked for more.
        let probe = Probe::on(Source::from_iter(0_u64..).via(flow).filter(|&x| x == 0));
        let subscription = probe.subscription();
        let requester = thread::spawn(move || subscription.request(2));
        assert_eq!(probe.wait_for(1), [0], "{name}");
        probe.subscription().cancel();
        assert_eq!(probe.wait_for_end(), Status::Dropped, "{name}");
        requester.join().unwrap();
    }
}

#[test]
fn an_inner_stream_finds_the_runtime_when_a_thread_outside_starts_it() {
    let (runtime, tap) = (two_threads(), Tap::default());
    let merged = tap.source().flat_map_merge(1, |x| Source::from_iter([x]).async_boundary(1));
    let probe = runtime.block_on(async { Probe::on(merged) });
    probe.request(1);
    tap.send([7]);
    tap.end(Ok(()));
    assert_eq!((probe.wait_for_end(), probe.take()), (Status::Completed, vec![7]));
}

#[test]
fn a_boundary_fails_when_the_runtime_of_its_foreign_upstream_shuts_down() {
    let (upstream, downstream, tap) = (two_threads(), two_threads(), Tap::default());
    let _inside = downstream.enter();
    let probe = Probe::on(tap.source().on_runtime(upstream.handle().clone()));
    probe.request(1);
    tap.send([7]);
    assert_eq!(probe.wait_for(1), [7]);
    upstream.shutdown_background();
    assert_eq!(probe.wait_for_end().kind(), Some(ErrorKind::Abandoned));
}
