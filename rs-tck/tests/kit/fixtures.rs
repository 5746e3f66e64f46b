//! The fixture options, and the samples of `rs-api`.

use std::{
    collections::BTreeSet,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use rs_api::{Error, ErrorKind, Publisher, Subscriber, Subscription};
use rs_tck::{
    Action::*, Element, Fixture, Moment::*, ProcessorTck, PublisherTck, Report, Rule, Runtime,
    Status, Step::*, SubscriberTck, Verdict,
};

use crate::{
    IMPATIENT, count::Count, depth, failed_checks, gallery, locked::LockedCount, named, patiently,
    sum::Sum,
};

rs_tck::publisher_tests!(
    the_sample_publisher,
    PublisherTck::new(Count).expecting(|index| index).depth(depth())
);
rs_tck::subscriber_tests!(
    the_sample_subscriber,
    SubscriberTck::new(|| Sum::new().0, |index| index).depth(depth())
);
rs_tck::processor_tests!(a_processor, a_processor().max_read_ahead(1_000).depth(depth()));

fn a_processor() -> ProcessorTck<Element, rs_api::BoxProcessor<Element, Element>> {
    let build = named(gallery::legal_processors(), "fails_after_its_queue").make.build;
    ProcessorTck::new(move || build(), Element::new).identity().never_recovers()
}

#[test]
fn the_macros_leave_out_no_group() {
    let groups = |report: Report| -> BTreeSet<_> {
        report.checks().iter().map(|check| check.name.split_once("::").unwrap().0).collect()
    };
    let output = ["subscribe", "demand", "end", "cancel", "inside_signals", "race", "generated"];
    let input = ["elements", "ending"];
    // A factory that panics makes each check end at once.
    let publisher = PublisherTck::<Count>::new(|_| panic!());
    assert_eq!(groups(publisher.run()), output.into());
    assert_eq!(
        groups(SubscriberTck::new(|| -> Sum { panic!() }, |index| index).run()),
        input.into()
    );
    let all = output.into_iter().chain(input).chain(["through"]).collect();
    let processor = || -> rs_api::BoxProcessor<u64, u64> { panic!() };
    assert_eq!(groups(ProcessorTck::new(processor, |index| index).run()), all);
}

#[test]
fn the_wrong_sample_deadlocks_and_gets_a_verdict() {
    let report = PublisherTck::new(LockedCount).time_scale(IMPATIENT).run();
    assert!(report.broken_rules().contains(&Rule::RequestInSignal), "{report}");
}

#[test]
fn short_streams_pass_and_what_needs_more_says_so() {
    for length in [0, 1] {
        let bounded = move |n| {
            assert!(n <= length);
            Count(n)
        };
        let report = PublisherTck::new(bounded).max_len(length).depth(depth()).run();
        report.assert_conformant();
        assert!(report.status(Rule::BoundedRecursion).note().unwrap().contains("max_len"));
    }
    PublisherTck::new(|_| Count(3)).fixed_len(3).depth(depth()).run().assert_conformant();
}

#[test]
fn an_endless_publisher_passes_only_when_declared() {
    let endless = || PublisherTck::new(|_| Count(u64::MAX)).depth(depth());
    let report = endless().endless().run();
    report.assert_conformant();
    assert!(matches!(report.status(Rule::SignalsCompletion), Status::NotChecked(_)));
    assert!(endless().run().broken_rules().contains(&Rule::SignalsCompletion));
}

#[test]
fn a_stream_that_always_fails_passes_only_when_declared() {
    let tck = || {
        let make = named(gallery::legal_publishers(), "ends_without_a_request").make;
        PublisherTck::new(move |_| make(Box::new([Err(Error::new("down"))].into_iter())))
            .fixed_len(0)
            .depth(depth())
    };
    let report = tck().always_fails().run();
    report.assert_conformant();
    assert_eq!(report.status(Rule::SignalsFailure), Status::Passed);
    assert!(!tck().run().is_conformant());
}

#[test]
fn a_publisher_on_a_task_passes_on_every_runtime() {
    for runtime in [Runtime::CurrentThread, Runtime::PausedClock] {
        let report = patiently(|scale| {
            let make = named(gallery::legal_publishers(), "prefetches_in_a_task").make;
            let tck = PublisherTck::counting(move |elements| make(Box::new(elements.map(Ok))));
            tck.runtime(runtime).depth(depth()).time_scale(scale).run()
        });
        report.assert_conformant();
    }
}

#[tokio::test]
async fn it_runs_from_inside_a_runtime() {
    PublisherTck::new(Count).only("end").run().assert_conformant();
}

#[test]
fn every_set_up_is_torn_down_also_after_a_failure() {
    let (made, open) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let counts = (made.clone(), open.clone());
    let tck = PublisherTck::with_setup(move |n| {
        let (made, open) = counts.clone();
        async move {
            tokio::task::yield_now().await;
            made.fetch_add(1, Relaxed);
            open.fetch_add(1, Relaxed);
            Fixture::new(Count(n + 1)).tear_down(async move { _ = open.fetch_sub(1, Relaxed) })
        }
    });
    assert!(!tck.only("end").run().is_conformant());
    assert!(made.load(Relaxed) > 0);
    assert_eq!(open.load(Relaxed), 0);
}

#[test]
fn a_fixture_that_panics_breaks_no_rule_and_is_not_conformant() {
    let report = PublisherTck::<Count>::new(|_| panic!("no server")).run();
    assert!(!report.is_conformant() && report.broken_rules().is_empty());
    assert!(report.findings().contains("set-up panicked: no server"), "{report}");
}

#[test]
fn a_run_that_checks_nothing_is_not_conformant() {
    let report = PublisherTck::new(Count).only("no such group").run();
    assert!(!report.is_conformant());
    assert!(report.summary().contains("nothing was checked"));
}

#[test]
fn a_generated_failure_shrinks_and_replays() {
    let tck = || {
        let make = named(gallery::faulty_publishers(), "later_requests_get_one_more").make;
        PublisherTck::counting(move |elements| make(Box::new(elements.map(Ok))))
    };
    let replay = |seed| match &tck().only("generated").seed(seed).run().checks()[0].verdict {
        Verdict::Failed(failure) => failure.replay.clone().unwrap(),
        other => panic!("{other:?}"),
    };
    let snippet = replay(7);
    assert_eq!(snippet, replay(7));
    assert!(snippet.matches("Request(").count() <= 2, "{snippet}");

    let steps = [Do(Request(1)), Inside(Next(1), Request(1))];
    assert_eq!(tck().replay(9, &steps).broken_rules(), [Rule::WithinDemand]);
    PublisherTck::new(Count).replay(9, &steps).assert_conformant();
}

/// [`Count`], with something done before each call of its subscription or signal of an element.
struct Delayed<T>(T, Delays);

#[derive(Clone, Copy)]
struct Delays {
    request: fn(),
    cancel: fn(),
    next: fn(),
}

const NO_DELAYS: Delays = Delays { request: || (), cancel: || (), next: || () };

impl Publisher for Delayed<Count> {
    type Item = u64;

    fn subscribe<S: Subscriber<u64>>(self, subscriber: S) {
        self.0.subscribe(Delayed(subscriber, self.1));
    }
}

impl<S: Subscriber<u64>> Subscriber<u64> for Delayed<S> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.0.on_subscribe(Arc::new(Delayed(subscription, self.1)));
    }

    fn on_next(&mut self, item: u64) {
        (self.1.next)();
        self.0.on_next(item);
    }

    fn on_error(self, error: Error) {
        self.0.on_error(error);
    }

    fn on_complete(self) {
        self.0.on_complete();
    }
}

impl Subscription for Delayed<Arc<dyn Subscription>> {
    fn request(&self, n: u64) {
        (self.1.request)();
        self.0.request(n);
    }

    fn cancel(&self) {
        (self.1.cancel)();
        self.0.cancel();
    }
}

fn delay() {
    thread::sleep(Duration::from_millis(120));
}

#[test]
fn a_slow_cancel_is_a_breach_and_other_slowness_draws_advice() {
    let tck = |delays| PublisherTck::new(move |n| Delayed(Count(n), delays));
    let cancel = tck(Delays { cancel: delay, ..NO_DELAYS }).only("cancel::returns_promptly").run();
    assert_eq!(cancel.broken_rules(), [Rule::PromptCancel]);

    let request =
        tck(Delays { request: delay, ..NO_DELAYS }).only("demand::returns_promptly").run();
    let slow_sum = || Delayed(Sum::new().0, Delays { next: delay, ..NO_DELAYS });
    let next = SubscriberTck::new(slow_sum, |index| index).only("elements::are_taken").run();
    for report in [request, next] {
        assert!(matches!(report.checks()[0].verdict, Verdict::Advice(_)), "{report}");
        assert!(report.is_conformant());
    }
}

#[test]
fn a_breach_that_a_bridge_reports_is_named() {
    let broken_by = |error: Error| {
        let make = named(gallery::legal_publishers(), "ends_without_a_request").make;
        let failing = move || [Err(error.clone().in_section("bridge"))].into_iter();
        PublisherTck::new(move |_| make(Box::new(failing()))).replay(0, &[]).broken_rules()
    };
    let late = "it signalled twice (rule 1.7)";
    assert_eq!(broken_by(Error::breach("1.7", "it signalled twice")), [Rule::NothingAfterEnd]);
    assert_eq!(broken_by(Error::with_kind(ErrorKind::Protocol, late)), [Rule::NothingAfterEnd]);
    assert_eq!(broken_by(Error::breach("9.9", late)), [Rule::SignalsCompletion]);
    assert_eq!(broken_by(Error::new(late)), [Rule::SignalsCompletion]);
}

#[test]
fn a_cancel_must_be_heard_while_a_publisher_waits() {
    /// Gets no answer to its first question, and is deaf until it has one.
    struct Deaf;

    impl Publisher for Deaf {
        type Item = u64;

        fn subscribe<S: Subscriber<u64>>(self, mut subscriber: S) {
            subscriber.on_subscribe(Arc::new(self));
            tokio::spawn(async { subscriber.on_error(std::future::pending().await) });
        }
    }

    impl Subscription for Deaf {
        fn request(&self, _: u64) {}

        fn cancel(&self) {}
    }

    let tck = || PublisherTck::new(Count).only("cancel::while_it_waits");
    assert_eq!(
        tck().stalling(|_| Deaf).time_scale(IMPATIENT).run().broken_rules(),
        [Rule::CancelReleases]
    );
    let findings = tck().only("cancel::").run().findings();
    assert!(findings.contains("see `stalling`"), "{findings}");
}

#[test]
fn a_spin_gets_a_verdict() {
    static SPINS: AtomicUsize = AtomicUsize::new(1);
    let spin = || {
        while SPINS.load(Relaxed) > 0 {
            std::hint::spin_loop();
        }
    };
    let report =
        PublisherTck::new(move |n| Delayed(Count(n), Delays { request: spin, ..NO_DELAYS }))
            .time_scale(IMPATIENT)
            .run();
    SPINS.store(0, Relaxed);
    assert_eq!(failed_checks(&report), ["subscribe::comes_first"]);
    assert!(report.findings().contains("no answer within"), "{report}");
}

#[test]
fn a_recovery_is_a_breach_only_when_ruled_out() {
    let tck = || {
        let build = named(gallery::legal_processors(), "recovers_by_completing").make.build;
        ProcessorTck::new(move || build(), Element::new).only("through::failure")
    };
    tck().run().assert_conformant();
    assert!(tck().never_recovers().run().broken_rules().contains(&Rule::PassesFailure));
}

#[test]
fn prefetch_is_measured_and_held_to_its_limit() {
    let tck = || {
        let build = named(gallery::legal_processors(), "prefetches_256_in_tasks").make.build;
        ProcessorTck::new(move || build(), Element::new).only("through::read_ahead")
    };
    let report = tck().max_read_ahead(256).run();
    assert!(report.is_conformant() && report.to_string().contains("it prefetched"), "{report}");
    assert_eq!(tck().max_read_ahead(0).run().broken_rules(), [Rule::BothSides]);
}

#[test]
fn a_replay_is_not_checked_without_the_stream_that_it_needs() {
    for step in [Failing, Stalling] {
        let report = PublisherTck::new(Count).replay(1, &[step]);
        assert!(matches!(report.checks()[0].verdict, Verdict::NotChecked(_)), "{report}");
    }
}
