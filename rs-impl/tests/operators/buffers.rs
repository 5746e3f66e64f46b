//! Every buffer is bounded, and no element is lost or leaked.

use std::{iter, sync::Arc, time::Duration};

use rs_impl::prelude::*;
use tokio::runtime::Handle;

use crate::support::{Case, Probe, Status, Tap, every_operator, every_operator_of, settle};

#[tokio::test(start_paused = true)]
async fn an_endless_source_is_read_only_so_far_ahead() {
    for Case { name, flow, holds, .. } in every_operator_of() {
        let token = Arc::new(());
        let probe = Probe::on(Source::from_iter(iter::repeat(token.clone())).via(flow));
        for demand in [1, 7, 3_000, 1] {
            probe.request(demand);
            settle().await;
            assert_eq!(probe.take().len() as u64, demand, "{name}");
            let alive = Arc::strong_count(&token) as u64 - 2;
            assert!(alive <= holds, "{name} holds {alive} elements");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_emitted_without_demand_and_nothing_is_dropped() {
    for Case { name, flow, .. } in every_operator() {
        let probe = Probe::on(Source::from_iter(0..200).via(flow));
        settle().await;
        assert!(probe.take().is_empty(), "{name}");
        for expected in 0..200 {
            probe.request(1);
            settle().await;
            assert_eq!(probe.take(), [expected], "{name}");
        }
        assert_eq!(probe.status(), Status::Completed, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancel_releases_the_source_the_elements_and_the_tasks() {
    for Case { name, flow, .. } in every_operator_of() {
        let token = Arc::new(());
        let probe = Probe::on(Source::from_iter(iter::repeat(token.clone())).via(flow));
        probe.request(5);
        settle().await;
        probe.subscription().cancel();
        settle().await;
        assert_eq!((probe.take().len(), probe.status()), (5, Status::Dropped), "{name}");
        assert_eq!(Arc::strong_count(&token), 1, "{name}");
        assert_eq!(Handle::current().metrics().num_alive_tasks(), 0, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn requests_made_inside_signals_add_up_exactly() {
    for Case { name, flow, .. } in every_operator() {
        // Each filter requests, inside its signal, one element for each that it drops.
        let source = Source::from_iter(0..).filter(|x| x % 2 == 0).via(flow).filter(|x| x % 3 == 0);
        let probe = Probe::on(source);
        probe.request(500);
        settle().await;
        assert_eq!(probe.take(), Vec::from_iter((0..3_000).step_by(6)), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn demand_saturates() {
    for Case { name, flow, .. } in every_operator() {
        let (probe, subscriber) = Probe::starting_with(|subscription| {
            [u64::MAX, u64::MAX, 2].into_iter().for_each(|n| subscription.request(n));
        });
        Source::from_iter(0..100).via(flow).subscribe(subscriber);
        settle().await;
        assert_eq!(probe.take(), Vec::from_iter(0..100), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_upstream_that_floods_a_buffer_is_cut_off() {
    for Case { name, flow, .. } in
        every_operator().into_iter().filter(|case| case.prefetches && !case.leads)
    {
        let tap = Tap::default();
        let probe = Probe::on(tap.source().via(flow));
        settle().await;
        tap.send_batch(0..);
        settle().await;
        assert_eq!(probe.status().kind(), Some(ErrorKind::Protocol), "{name}");
        assert_eq!(tap.cause().map(|cause| cause.kind()), Some(ErrorKind::Protocol), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_or_an_abort_releases_the_elements_and_the_tasks() {
    for Case { name, flow, .. } in every_operator_of() {
        for aborts in [false, true] {
            let (token, materializer) = (Arc::new(()), Materializer::new());
            let (probe, subscriber) = Probe::starting_with(|it| it.request(5));
            let source = Source::repeat(token.clone()).via(flow.clone());
            materializer.run(source.to(Sink::from_subscriber(subscriber)));
            settle().await;
            if aborts {
                drop(materializer.abort())
            } else {
                probe.request(0)
            }
            settle().await;
            let kind = if aborts { ErrorKind::Aborted } else { ErrorKind::InvalidDemand };
            assert_eq!((probe.take().len(), probe.status().kind()), (5, Some(kind)), "{name}");
            assert_eq!(Arc::strong_count(&token), 1, "{name}");
            assert_eq!(Handle::current().metrics().num_alive_tasks(), 0, "{name}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancel_releases_what_an_operator_has_gathered() {
    let flow = Flow::<Arc<()>>::new;
    let never = Duration::MAX;
    let flows = [
        ("fold", flow().fold(None, |_, it| Some(it)).map(drop).boxed()),
        ("fold_async", flow().fold_async((), |(), it| hold(it)).boxed()),
        ("reduce", flow().reduce(Keep::left).map(drop).boxed()),
        ("grouped", flow().grouped(99).map(drop).boxed()),
        ("sliding", flow().sliding(99, 1).map(drop).boxed()),
        ("grouped_within", flow().grouped_within(99, never).map(drop).boxed()),
        ("delay", flow().delay(never).map(drop).boxed()),
        ("debounce", flow().debounce(never).map(drop).boxed()),
        ("throttle", flow().throttle(1, never).map(drop).boxed()),
        ("conflate", flow().conflate(Keep::left).zip(Source::<()>::never()).map(drop).boxed()),
        ("map_async_by_key", flow().map_async_by_key(9, |_| (), hold).boxed()),
        ("switch_map", flow().switch_map(|it| Source::future(hold(it))).boxed()),
    ];
    async fn hold(_token: Arc<()>) {
        std::future::pending().await
    }
    for (name, flow) in flows {
        let token = Arc::new(());
        let source = Source::from_iter(vec![token.clone(); 9]).concat(Source::never());
        let probe = Probe::on(source.via(flow));
        probe.request(9);
        settle().await;
        assert!(Arc::strong_count(&token) > 1, "{name}");
        probe.subscription().cancel();
        settle().await;
        assert_eq!(Arc::strong_count(&token), 1, "{name}");
        assert_eq!(Handle::current().metrics().num_alive_tasks(), 0, "{name}");
    }
}
