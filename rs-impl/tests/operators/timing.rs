//! When each element comes out, to the millisecond of Tokio's paused clock.

use std::time::Duration;

use rs_impl::prelude::*;
use tokio::time::{Instant, sleep, sleep_until};

use crate::support::{Probe, Status, outcome, settle};

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Emits each number at that millisecond, and completes at the last one.
fn at(times: &[u64]) -> BoxSource<u64> {
    let (start, (&end, times)) = (Instant::now(), times.split_last().unwrap());
    let (source, queue) = Source::queue(99, Overflow::Fail).pre_materialize();
    let times = times.to_vec();
    tokio::spawn(async move {
        for time in times {
            sleep_until(start + ms(time)).await;
            _ = queue.try_offer(time);
        }
        sleep_until(start + ms(end)).await;
        queue.complete();
    });
    source.boxed()
}

/// Each element with its time, and the time and kind of the end.
type Timeline = (Vec<(u64, u64)>, u64, Option<ErrorKind>);

async fn timeline(source: Source<u64, impl SourceDef<Item = u64>>) -> Timeline {
    let start = Instant::now();
    let now = move || start.elapsed().as_millis() as u64;
    let (items, end) = outcome(source.map_mat(drop).boxed().map(move |x| (x, now()))).await;
    (items, now(), end.kind())
}

macro_rules! timelines {
    ($($test:ident: $source:expr => $items:expr, $end:expr, $kind:expr;)*) => {$(
        #[tokio::test(start_paused = true)]
        async fn $test() {
            assert_eq!(timeline($source).await, ($items.to_vec(), $end, $kind));
        }
    )*};
}

const TIMED_OUT: Option<ErrorKind> = Some(ErrorKind::TimedOut);

timelines! {
    take_within_completes_on_time:
        at(&[10, 40, 60, 99]).take_within(ms(50)) => [(10, 10), (40, 40)], 50, None;
    skip_within_drops_the_early:
        at(&[10, 49, 50, 99]).skip_within(ms(50)) => [(50, 50)], 99, None;
    delays_overlap_and_hold_the_end_back:
        at(&[10, 10, 20, 25]).delay(ms(50)) => [(10, 60), (10, 60), (20, 70)], 70, None;
    an_initial_delay_holds_only_the_start_back:
        at(&[10, 20, 70, 99]).initial_delay(ms(50)) => [(10, 50), (20, 50), (70, 70)], 99, None;
    debounce_keeps_what_is_followed_by_quiet_or_the_end:
        at(&[0, 10, 29, 60, 90, 95]).debounce(ms(20)) => [(29, 49), (60, 80), (90, 95)], 95, None;
    keep_alive_counts_from_the_last_element:
        at(&[10, 65, 80]).keep_alive(ms(20), || 0)
            => [(10, 10), (0, 30), (0, 50), (65, 65)], 80, None;
    an_initial_timeout_fires:
        at(&[21, 99]).initial_timeout(ms(20)) => [], 20, TIMED_OUT;
    an_initial_timeout_is_over_after_one_element:
        at(&[19, 99]).initial_timeout(ms(20)) => [(19, 19)], 99, None;
    an_idle_timeout_counts_from_the_last_element:
        at(&[19, 38, 99]).idle_timeout(ms(20)) => [(19, 19), (38, 38)], 58, TIMED_OUT;
    a_completion_timeout_counts_from_the_start:
        at(&[19, 38, 99]).completion_timeout(ms(40)) => [(19, 19), (38, 38)], 40, TIMED_OUT;
    a_backpressure_timeout_does_not_mind_a_slow_upstream:
        at(&[50, 99]).backpressure_timeout(ms(20)) => [(50, 50)], 99, None;
    ticks_keep_their_interval:
        Source::tick(ms(5), ms(20), 1).take(3) => [(1, 5), (1, 25), (1, 45)], 45, None;
    a_throttle_spaces_evenly_and_saves_nothing_up:
        at(&[0, 0, 500, 500, 501]).throttle(10, ms(1_000))
            => [(0, 0), (0, 100), (500, 500), (500, 600)], 600, None;
    a_throttle_does_not_round_its_rate:
        Source::from_iter(0..4).throttle(3, ms(100))
            => [(0, 0), (1, 34), (2, 67), (3, 100)], 100, None;
    a_burst_passes_at_once:
        at(&[0, 0, 0, 900, 900, 900, 901]).throttle_with(Rate::new(1, ms(100)).burst(2), |_| 1)
            => [(0, 0), (0, 0), (0, 100), (900, 900), (900, 900), (900, 1_000)], 1_000, None;
    an_element_waits_for_its_cost_even_beyond_the_burst:
        Source::from_iter([1, 5, 0, 2]).throttle_with(Rate::new(1, ms(100)), |&x| x)
            => [(1, 0), (5, 500), (0, 500), (2, 700)], 700, None;
    an_enforced_rate_fails_at_the_element_that_is_early:
        at(&[0, 1, 60, 70, 99]).throttle_with(Rate::new(2, ms(100)).enforcing(), |_| 1)
            => [(0, 0), (1, 1), (60, 60)], 70, Some(ErrorKind::LimitExceeded);
    switch_map_drops_the_stream_before:
        at(&[0, 25, 26]).switch_map(|x| Source::tick(ms(10), ms(10), x).take(3))
            => [(0, 10), (0, 20), (25, 35), (25, 45), (25, 55)], 55, None;
    zip_latest_pairs_with_the_latest:
        at(&[1, 30, 40]).zip_latest(at(&[10, 20, 50, 60])).map(|(left, right)| left * 100 + right)
            => [(110, 10), (120, 20), (3_020, 30), (3_050, 50)], 60, None;
    unordered_results_come_as_they_are_ready:
        Source::from_iter([30, 10, 5]).map_async_unordered(2, wait)
            => [(10, 10), (5, 15), (30, 30)], 30, None;
    elements_of_one_key_wait_for_each_other:
        Source::from_iter([10, 20, 25, 15]).map_async_by_key(4, |x| x % 2, wait)
            => [(10, 10), (20, 30), (25, 30), (15, 40)], 40, None;
}

async fn wait(millis: u64) -> u64 {
    sleep(ms(millis)).await;
    millis
}

#[tokio::test(start_paused = true)]
async fn a_timer_that_finds_no_demand_waits_for_it_and_nothing_piles_up() {
    let sources = [
        ("tick", Source::tick(ms(10), ms(10), 0).map_mat(drop).boxed()),
        ("keep_alive", Source::never().keep_alive(ms(10), || 0).boxed()),
        ("debounce", at(&[0, 9_999]).debounce(ms(10)).boxed()),
        ("delay", at(&[0, 9_999]).delay(ms(10)).boxed()),
        ("throttle", Source::repeat(0).throttle(1, ms(50)).boxed()),
    ];
    for (name, source) in sources {
        let probe = Probe::on(source);
        sleep(ms(105)).await;
        assert!(probe.take().is_empty(), "{name}");
        probe.request(9);
        settle().await;
        assert_eq!(probe.take(), [0], "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn time_without_demand_counts_against_downstream_and_not_against_upstream() {
    let idle = Probe::on(Source::repeat(0).idle_timeout(ms(20)));
    let slow = Probe::on(Source::repeat(0).backpressure_timeout(ms(20)));
    sleep(ms(19)).await;
    slow.request(1);
    sleep(ms(19)).await;
    assert_eq!((slow.take(), slow.status()), (vec![0], Status::Open));
    sleep(ms(2)).await;
    assert_eq!((idle.status(), slow.status().kind()), (Status::Open, TIMED_OUT));
}

#[tokio::test(start_paused = true)]
async fn the_switch_of_a_tick_completes_its_stream() {
    let (switch, count) = Source::tick(ms(0), ms(10), ()).to_mat(Sink::count(), Keep::both).run();
    sleep(ms(25)).await;
    switch.shutdown();
    assert_eq!(count.await.unwrap(), 3);
}
