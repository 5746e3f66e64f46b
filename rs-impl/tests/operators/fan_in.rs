//! What happens to one input of a junction when the other, or downstream, ends.

use rs_impl::prelude::*;

use crate::support::{Probe, Status, Tap, failed, in_time, outcome, settle};

type Junction = fn(BoxSource<u64>, BoxSource<u64>) -> BoxSource<u64>;

/// Those that run both inputs from the start.
const JUNCTIONS: [(&str, Junction); 8] = [
    ("prepend", |a, b| b.prepend(a).boxed()),
    ("interleave", |a, b| a.interleave(b, 1).boxed()),
    ("zip", |a, b| a.zip(b).map(|(a, b)| a + b).boxed()),
    ("zip_all", |a, b| a.zip_all(b, 0, 0).map(|(a, b)| a + b).boxed()),
    ("zip_latest", |a, b| a.zip_latest(b).map(|(a, b)| a + b).boxed()),
    ("merge", |a, b| a.merge(b).boxed()),
    ("merge_sorted", |a, b| a.merge_sorted(b).boxed()),
    ("merge_all", |a, b| Source::merge_all([a, b]).boxed()),
];

#[test]
fn the_cause_of_a_cancel_reaches_both_inputs() {
    for (name, join) in JUNCTIONS {
        let (a, b) = (Tap::default(), Tap::default());
        Probe::on(join(a.source(), b.source())).subscription().cancel_with(Error::new("full"));
        assert_eq!(
            [a, b].map(|tap| tap.cause_text()),
            [(); 2].map(|()| Some("full".into())),
            "{name}"
        );
    }
}

#[test]
fn the_failure_of_one_input_reaches_the_other_and_needs_no_demand() {
    for (name, join) in JUNCTIONS {
        // These two read the second input only in its turn.
        for failing in 0..if ["prepend", "interleave"].contains(&name) { 1 } else { 2 } {
            let taps = [Tap::default(), Tap::default()];
            let probe = Probe::on(join(taps[0].source(), taps[1].source()));
            taps[failing].end(Err(Error::new("broken")));
            assert_eq!(probe.status(), failed("broken"), "{name}");
            assert_eq!(taps[1 - failing].cause_text().as_deref(), Some("broken"), "{name}");
        }
    }
}

#[test]
fn a_busy_input_does_not_starve_the_other() {
    for (name, join) in JUNCTIONS.into_iter().filter(|it| ["merge", "merge_all"].contains(&it.0)) {
        for demand in [1, 1_000] {
            let probe = Probe::on(join(Source::repeat(0).boxed(), Source::repeat(1).boxed()));
            (0..1_000 / demand).for_each(|_| probe.request(demand));
            let ones: u64 = probe.take().into_iter().sum();
            assert!((1..1_000).contains(&ones), "{name}");
        }
    }
}

#[test]
fn a_later_stream_is_not_started_before_it_is_needed() {
    let [first, next, fallback, lazy] = [(); 4].map(|()| Tap::default());
    let made = lazy.clone();
    let unasked = Probe::on(Source::lazy(|| made));
    let probe = Probe::on(first.source().or_else(fallback.source()).concat(next.source()));
    probe.request(9);
    first.send([1]);
    assert!(!next.is_subscribed() && !lazy.is_subscribed());
    first.end(Ok(()));
    unasked.request(1);
    assert!(next.is_subscribed() && lazy.is_subscribed() && !fallback.is_subscribed());
}

#[test]
fn switch_map_cancels_the_stream_before_and_fails_with_either() {
    for outer_fails in [false, true] {
        let (outer, inner) = (Tap::default(), [Tap::default(), Tap::default()]);
        let taps = inner.clone();
        let probe = Probe::on(outer.source().switch_map(move |n| taps[n as usize].clone()));
        outer.send(0..2);
        assert!(inner[0].is_cancelled() && !inner[1].is_cancelled());
        let (failing, other) = if outer_fails { (&outer, &inner[1]) } else { (&inner[1], &outer) };
        failing.end(Err(Error::new("broken")));
        assert_eq!((probe.status(), other.cause_text()), (failed("broken"), Some("broken".into())));
    }
}

#[tokio::test(start_paused = true)]
async fn coupled_halves_end_together() {
    let flow =
        |source: BoxCloneSource<u64>| Flow::from_sink_and_source_coupled(Sink::ignore(), source);
    let ends = [(Source::<u64>::empty(), Status::Completed), (Source::failed("no"), failed("no"))];
    for (ended, status) in ends {
        for (input, output) in [
            (ended.clone().boxed_clone(), Source::never().boxed_clone()),
            (Source::never().boxed_clone(), ended.boxed_clone()),
        ] {
            let (source, (sink, ())) = input.via_mat(flow(output), Keep::right).pre_materialize();
            assert_eq!(outcome(source).await.1, status);
            assert_eq!(in_time(sink).await.is_ok(), status == Status::Completed);
        }
    }
    let cancelling = Flow::from_sink_and_source_coupled(Sink::first(), Source::<u64>::never());
    assert_eq!(outcome(Source::repeat(0).via(cancelling)).await, (vec![], Status::Completed));
}

#[tokio::test(start_paused = true)]
async fn plain_halves_end_on_their_own() {
    let tap = Tap::default();
    let flow = Flow::from_sink_and_source(Sink::count(), Source::single(7));
    let (source, (count, ())) = tap.source().via_mat(flow, Keep::right).pre_materialize();
    assert_eq!(outcome(source).await, (vec![7], Status::Completed));
    settle().await;
    tap.send(0..3);
    tap.end(Ok(()));
    assert_eq!(count.await.unwrap(), 3);
}
