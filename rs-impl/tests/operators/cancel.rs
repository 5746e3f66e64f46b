//! A cancel travels up to the source, and its cause with it.

use rs_impl::prelude::*;

use crate::support::{Case, Probe, Status, Tap, every_operator, settle};

#[tokio::test(start_paused = true)]
async fn a_plain_cancel_arrives_with_no_cause() {
    for Case { name, flow, .. } in every_operator() {
        let tap = Tap::default();
        let probe = Probe::on(tap.source().via(flow));
        probe.request(3);
        settle().await;
        probe.subscription().cancel();
        settle().await;
        assert_eq!((tap.is_cancelled(), tap.cause_text()), (true, None), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_cause_passes_through_any_two_operators() {
    for first in every_operator() {
        for second in every_operator() {
            let tap = Tap::default();
            let probe = Probe::on(tap.source().via(first.flow.clone()).via(second.flow));
            probe.request(3);
            settle().await;
            probe.subscription().cancel_with(Error::new("disk full"));
            settle().await;
            let cause = tap.cause_text();
            assert_eq!(cause.as_deref(), Some("disk full"), "{}, {}", first.name, second.name);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_cause_given_inside_on_subscribe_is_kept() {
    for Case { name, flow, .. } in every_operator() {
        let tap = Tap::default();
        let (_probe, subscriber) =
            Probe::starting_with(|subscription| subscription.cancel_with(Error::new("too late")));
        tap.source().via(flow).subscribe(subscriber);
        settle().await;
        assert_eq!(tap.cause_text().as_deref(), Some("too late"), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn elements_on_their_way_do_not_change_a_cancel() {
    for Case { name, flow, .. } in every_operator() {
        let tap = Tap::default();
        let probe = Probe::on(tap.source().via(flow));
        probe.request(3);
        settle().await;
        probe.subscription().cancel();
        settle().await;
        tap.send(0..3);
        tap.vanish();
        settle().await;
        assert_eq!((probe.status(), tap.cause_text()), (Status::Dropped, None), "{name}");
    }
}
