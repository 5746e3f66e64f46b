//! A user's transforms: what the arbiter does for them, and when they are careless.

use std::time::Duration;

use rs_impl::{prelude::*, stage::*};

use crate::support::{Probe, Status, Tap, failed, in_time, outcome, settle};

/// Emits a count from 0 up to each number, and at the end their sum.
#[derive(Clone, Default)]
struct CountUp {
    pending: Option<u64>,
    sum: u64,
    claimed_demand: Option<u64>,
}

impl Transform<u64> for CountUp {
    type Item = u64;

    fn apply(&mut self, item: u64) -> Result<Verdict<u64>, Error> {
        if item == 13 {
            return Err(Error::new("unlucky"));
        }
        (self.pending, self.sum) = (Some(item), self.sum + item);
        Ok(Verdict::Swap)
    }

    fn demand(&self, _: u64) -> u64 {
        self.claimed_demand.unwrap_or(1)
    }

    fn swap(&mut self, arbiter: impl Arbiter<u64>) -> Result<(), Error> {
        if let Some(end) = self.pending.take() {
            arbiter
                .subscribe_inner(Source::from_iter(0..end).initial_delay(Duration::from_secs(1)));
        }
        Ok(())
    }

    fn finish(&mut self, _: &mut Result<(), Error>) -> Option<u64> {
        Some(self.sum)
    }

    fn failed(&mut self, directive: Directive) -> Option<u64> {
        (directive == Directive::Resume).then_some(99)
    }
}

fn count_up() -> BoxCloneFlow<u64, u64> {
    Flow::from_transform(CountUp::default()).boxed_clone()
}

#[tokio::test(start_paused = true)]
async fn inner_streams_and_the_last_output_come_before_the_end() {
    let whole = Source::from_iter([2, 3]);
    assert_eq!(
        outcome(whole.clone().via(count_up())).await,
        (vec![0, 1, 0, 1, 2, 5], Status::Completed)
    );
    let broken = whole.concat(Source::failed("broken")).via(count_up());
    assert_eq!(outcome(broken).await, (vec![0, 1, 0, 1, 2, 5], failed("broken")));
}

#[tokio::test(start_paused = true)]
async fn its_own_failure_is_supervised() {
    let numbers = Source::from_iter([1, 13, 2]).via(count_up());
    assert_eq!(outcome(numbers.clone()).await, (vec![0], failed("unlucky")));
    let resumed = numbers.supervised(|_| Directive::Resume);
    assert_eq!(outcome(resumed).await, (vec![0, 99, 0, 1, 3], Status::Completed));
}

#[tokio::test(start_paused = true)]
async fn a_graceful_shutdown_lets_its_inner_stream_finish() {
    let (materializer, numbers) = (Materializer::new(), Source::repeat(2).via(count_up()));
    let all = materializer.run(numbers.to_mat(Sink::collect::<Vec<_>>(), Keep::right));
    settle().await;
    in_time(materializer.shutdown()).await;
    assert_eq!(all.await.unwrap(), [0, 1, 2]);
}

#[tokio::test(start_paused = true)]
async fn one_that_asks_for_more_than_it_has_room_for_fails_and_says_so() {
    let (tap, greedy) = (Tap::default(), CountUp { claimed_demand: Some(2), ..CountUp::default() });
    let probe = Probe::on(tap.source().via(Flow::from_transform(greedy)));
    probe.request(9);
    tap.send([1, 2]);
    assert_eq!(probe.status().kind(), Some(ErrorKind::Protocol));
    assert!(tap.cause_text().unwrap().contains("`demand` is too high"));
}

#[test]
fn an_upstream_that_floods_an_arbiter_is_cut_off() {
    for requested in [0, 3] {
        let tap = Tap::default();
        let probe = Probe::on(tap.source().recover(|_| None));
        (0..requested).for_each(|_| probe.request(1));
        tap.send_batch(0..);
        assert_eq!(probe.take(), Vec::from_iter(0..requested));
        assert_eq!(probe.status().kind(), Some(ErrorKind::Protocol));
        assert_eq!(tap.cause().map(|cause| cause.kind()), Some(ErrorKind::Protocol));
    }
}

/// Hides every failure, and asks for too little.
struct Careless;

impl Transform<u64> for Careless {
    type Item = u64;

    fn apply(&mut self, item: u64) -> Result<Verdict<u64>, Error> {
        Ok(Verdict::Emit(item))
    }

    fn demand(&self, outputs: u64) -> u64 {
        outputs / 2
    }

    fn finish(&mut self, end: &mut Result<(), Error>) -> Option<u64> {
        *end = Ok(());
        None
    }
}

#[test]
fn a_demand_of_nothing_does_not_stall_and_an_abort_is_not_hidden() {
    let aborted = Source::failed(Error::with_kind(ErrorKind::Aborted, "aborted"));
    let probe =
        Probe::on(Source::from_iter(0..3).concat(aborted).via(Flow::from_transform(Careless)));
    (0..3).for_each(|_| probe.request(1));
    assert_eq!((probe.take(), probe.status().kind()), (vec![0, 1, 2], Some(ErrorKind::Aborted)));
}
