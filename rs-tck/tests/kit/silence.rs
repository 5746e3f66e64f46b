//! A subject that is only pausing, or has had no chance to run, does not pass.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use futures::{Sink, stream};
use rs_tck::{
    Element, Fixture, ProcessorTck, PublisherTck, Report, Rule, Runtime, SinkTck, Status, StreamTck,
};

use crate::{
    count::Count,
    gallery::{self, Hoarding, ProcessorSpecimen, Sleeper, Sleeper::*, polled},
    is_full_run, named, patiently, side_by_side,
};

const LIMIT: u64 = 1_000;

fn processor(
    specimen: ProcessorSpecimen,
) -> ProcessorTck<Element, impl rs_api::Processor<Element, Output: 'static> + 'static> {
    let tck = ProcessorTck::new(move || (specimen.make.build)(), Element::new);
    tck.max_read_ahead(LIMIT).only("through::read_ahead")
}

/// Where the bound on prefetch stands, for a processor, a stream and a sink with each `Hoarding`.
fn statuses(hoardings: &[Hoarding]) -> Vec<(Status, String)> {
    let suites: [fn(Hoarding) -> (Report, Rule); 3] = [
        |hoarding| (processor(gallery::hoarding_processor(hoarding)).run(), Rule::BothSides),
        |hoarding| {
            let make = polled::hoarding_adaptor(hoarding).make;
            let tck = StreamTck::adaptor(move |input| make(Box::pin(input)));
            (tck.max_read_ahead(LIMIT).only("buffer").run(), Rule::BoundedBuffer)
        },
        |hoarding| {
            let make = polled::hoarding_sink(hoarding).make;
            let tck = SinkTck::adaptor(move |inner| make(Box::pin(inner)), |element| element);
            (tck.max_read_ahead(LIMIT).only("buffer").run(), Rule::BoundedBuffer)
        },
    ];
    let runs = hoardings.iter().flat_map(|&hoarding| suites.map(|suite| (hoarding, suite)));
    side_by_side(6, runs.collect(), |(hoarding, suite)| {
        let (report, rule) = suite(hoarding);
        println!("{hoarding:?}: {} in {:.1?}", report.summary(), report.elapsed());
        (report.status(rule), format!("{hoarding:?}: {}", report.findings()))
    })
}

/// Pauses of 30 ms. The long form adds longer ones, and slow, steady growth.
fn hoardings(sleeper: Sleeper, longest: u64) -> Vec<Hoarding> {
    let all = [(30, 300), (200, 300), (longest, 300), (5, 1)];
    let chosen = all.into_iter().take(if is_full_run() { all.len() } else { 1 });
    chosen.map(|(millis, burst)| Hoarding::new(sleeper, millis, burst)).collect()
}

#[test]
fn a_hoarder_that_waits_on_a_timer_is_caught() {
    for (status, findings) in statuses(&hoardings(Task, 600_000)) {
        assert!(status == Status::Broken && findings.contains("`max_read_ahead`"), "{findings}");
    }
}

/// Whether it is caught depends on how far it gets while the kit watches.
#[test]
fn a_hoarder_that_sleeps_on_a_thread_does_not_pass() {
    let mut all = hoardings(BlockingPool, 1_500);
    if cfg!(target_os = "linux") {
        all.extend(hoardings(Thread, 1_500));
        all.push(Hoarding::new(NamedThread, 30, 300));
    }
    for (status, findings) in statuses(&all) {
        assert!(status == Status::Broken || could_not_tell(&status), "{findings}");
    }
}

fn could_not_tell(status: &Status) -> bool {
    matches!(status, Status::NotChecked(_) | Status::Inconclusive(_))
}

#[test]
fn a_bounded_processor_passes_on_every_runtime() {
    for runtime in [Runtime::MultiThread, Runtime::CurrentThread, Runtime::PausedClock] {
        let tck = || processor(named(gallery::legal_processors(), "prefetches_256_in_tasks"));
        let report = patiently(|scale| tck().runtime(runtime).time_scale(scale).run());
        assert_eq!(report.status(Rule::BothSides), Status::Passed, "{report}");
    }
}

#[test]
fn an_undecidable_check_keeps_its_rule_from_passing_and_fails_no_test() {
    let build = named(gallery::legal_processors(), "fails_after_its_queue").make.build;
    // It cannot be made on one thread, so the kit cannot pause its clock.
    let make = move || tokio::task::block_in_place(|| build());
    let tck = || ProcessorTck::new(make.clone(), Element::new).max_read_ahead(16).only("through");
    let report = patiently(|scale| tck().time_scale(scale).run());
    report.assert_conformant();
    assert!(report.status(Rule::BothSides).note().unwrap().contains("paused clock"), "{report}");
}

#[test]
fn the_silence_of_a_subject_that_is_never_idle_shows_nothing() {
    for runtime in [Runtime::MultiThread, Runtime::CurrentThread] {
        let tck = PublisherTck::with_setup(|n| async move {
            tokio::spawn(async {
                loop {
                    tokio::task::yield_now().await;
                }
            });
            Fixture::new(Count(n))
        });
        let report = tck.runtime(runtime).time_scale(0.1).only("subscribe::then_no_request").run();
        assert!(could_not_tell(&report.status(Rule::WithinDemand)), "{report}");
    }
}

/// Is never ready, and wakes itself at each poll, so that it might be ready at any next one.
struct Spinning;

impl Sink<Element> for Spinning {
    type Error = &'static str;

    fn poll_ready(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    fn start_send(self: Pin<&mut Self>, _: Element) -> Result<(), Self::Error> {
        Err("not ready")
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn poll_close(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.poll_flush(cx)
    }
}

#[test]
fn a_sink_that_keeps_waking_itself_is_in_a_busy_loop() {
    let tck = SinkTck::new(|| (Spinning, stream::pending::<Element>()), |element| element);
    let report = tck.runtime(Runtime::PausedClock).only("buffer::is_bounded").run();
    assert_eq!(report.broken_rules(), [Rule::NoBusyLoop], "{report}");
}
