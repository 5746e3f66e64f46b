//! The operators that depend on the clock.

use std::time::Duration;

use rs_impl::prelude::*;
use rs_tck::{Element, Runtime::PausedClock};

use super::{
    super::fixtures::{identity, operator, recovering},
    Row,
};

const SOON: Duration = Duration::from_millis(10);
const NEVER: Duration = Duration::MAX;

/// A row on the real clock also meets the races between threads.
pub fn rows() -> Vec<Row> {
    rows![
        "throttle" => identity(|flow| flow.throttle(1_000, SOON)).runtime(PausedClock),
        "throttle_with" =>
            identity(|flow| flow.throttle_with(Rate::new(999, SOON).burst(3), |it| it.index() % 5))
                .runtime(PausedClock),
        "throttle_with (enforcing)" =>
            operator(|flow| flow.throttle_with(Rate::new(5, SOON).enforcing(), |_| 1))
                .expecting(Element::new)
                .may_fail()
                .runtime(PausedClock),
        "take_within" => identity(|flow| flow.take_within(NEVER)),
        "take_within (expiring)" =>
            recovering(|flow| flow.take_within(SOON)).expecting(Element::new).runtime(PausedClock),
        "skip_within" => identity(|flow| flow.skip_within(Duration::ZERO)).runtime(PausedClock),
        "grouped_within" =>
            operator(|flow| flow.grouped_within(3, NEVER)).outputs(|n| n.div_ceil(3)),
        "grouped_within (expiring)" =>
            identity(|flow| flow.grouped_within(3, SOON).map_concat(|group| group))
                .runtime(PausedClock),
        "delay" => identity(|flow| flow.delay(SOON)).max_read_ahead(64).runtime(PausedClock),
        "initial_delay" => identity(|flow| flow.initial_delay(SOON)).runtime(PausedClock),
        "debounce" => operator(|flow| flow.debounce(SOON)).runtime(PausedClock),
        "keep_alive" => identity(|flow| flow.keep_alive(NEVER, || Element::new(0))),
        "keep_alive (filling)" =>
            operator(|flow| flow.keep_alive(Duration::from_secs(1), || Element::new(0)))
                .runtime(PausedClock),
        "initial_timeout" => identity(|flow| flow.initial_timeout(NEVER)),
        "idle_timeout" => identity(|flow| flow.idle_timeout(NEVER)),
        "completion_timeout" => identity(|flow| flow.completion_timeout(NEVER)),
        "backpressure_timeout" =>
            identity(|flow| flow.backpressure_timeout(NEVER)),
        "idle_timeout (expiring)" => operator(|flow| flow.idle_timeout(SOON))
            .expecting(Element::new)
            .may_fail()
            .runtime(PausedClock),
        "backpressure_timeout (expiring)" => operator(|flow| flow.backpressure_timeout(SOON))
            .expecting(Element::new)
            .may_fail()
            .runtime(PausedClock),
    ]
}
