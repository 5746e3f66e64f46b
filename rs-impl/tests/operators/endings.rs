//! Completion and failure queue behind the elements, and need no demand of their own.

use rs_impl::prelude::*;

use crate::support::{Case, Probe, Status, Tap, every_operator, settle};

fn waits(case: &Case) -> bool {
    case.prefetches && !case.leads
}

fn endings() -> [(Result<(), Error>, Status); 2] {
    let error = Error::new("broken");
    [(Ok(()), Status::Completed), (Err(error.clone()), Status::failed(&error))]
}

#[tokio::test(start_paused = true)]
async fn an_end_with_nothing_before_it_needs_no_demand() {
    for Case { name, flow, .. } in every_operator().into_iter().filter(|case| !case.leads) {
        let empty = Probe::on(Source::empty().via(flow.clone()));
        let failed = Probe::on(Source::failed("broken").via(flow));
        settle().await;
        assert_eq!([empty.status(), failed.status()], endings().map(|end| end.1), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_end_waits_behind_the_elements_that_were_accepted() {
    for Case { name, flow, .. } in every_operator().into_iter().filter(waits) {
        for (end, status) in endings() {
            let tap = Tap::default();
            let probe = Probe::on(tap.source().via(flow.clone()));
            settle().await;
            // As many as it takes with no demand, so that the end has reached it.
            tap.send(0..10);
            settle().await;
            let last = tap.requested().min(10) - 1;
            tap.take_back();
            tap.end(end);
            (0..last).for_each(|_| probe.request(1));
            settle().await;
            assert_eq!(probe.take(), Vec::from_iter(0..last), "{name}");
            assert_eq!(probe.status(), Status::Open, "{name}");

            probe.request(1);
            settle().await;
            assert_eq!((probe.take(), probe.status()), (vec![last], status), "{name}");
            assert!(!tap.is_cancelled(), "{name} cancelled a stream that had ended");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_end_follows_the_elements_that_were_requested() {
    for Case { name, flow, .. } in every_operator() {
        for (end, status) in endings() {
            let tap = Tap::default();
            let probe = Probe::on(tap.source().via(flow.clone()));
            probe.request(3);
            settle().await;
            tap.send(0..3);
            tap.end(end);
            settle().await;
            assert_eq!((probe.take(), probe.status()), (vec![0, 1, 2], status), "{name}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn invalid_demand_overtakes_the_elements() {
    for Case { name, flow, .. } in every_operator() {
        let probe = Probe::on(Source::from_iter(0..10).via(flow));
        settle().await;
        probe.request(0);
        settle().await;
        assert!(probe.take().is_empty(), "{name}");
        assert_eq!(probe.status().kind(), Some(ErrorKind::InvalidDemand), "{name}");
    }
}

#[test]
fn take_asks_for_no_more_than_it_keeps() {
    for n in [0, 3] {
        let tap = Tap::default();
        let probe = Probe::on(tap.source().take(n));
        probe.request(2);
        probe.request(u64::MAX);
        assert_eq!(tap.requested(), n);
        tap.send(0..n);
        assert_eq!((probe.take(), probe.status()), (Vec::from_iter(0..n), Status::Completed));
        assert!(tap.is_cancelled() && tap.cause().is_none());
    }
}
