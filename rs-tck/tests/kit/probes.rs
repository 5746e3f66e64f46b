//! `TestSubscriber`, `TestPublisher` and the run-time checker.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use rs_api::{BoxSubscriber, Error, ErrorKind, Publisher, Subscriber, Subscription};
use rs_tck::{Checker, Element, PublisherTck, SubscriberTck, TestPublisher, TestSubscriber};

use crate::{count::Count, depth, gallery, named, sum::Sum};

const MINUTE: Duration = Duration::from_secs(60);
const MOMENT: Duration = Duration::from_millis(50);

fn pair() -> (TestPublisher<u8>, TestSubscriber<u8>) {
    let (upstream, publisher) = TestPublisher::new();
    (upstream, TestSubscriber::of(publisher))
}

/// The message that `scenario` panics with.
async fn panic_of(scenario: impl Future<Output = ()> + Send + 'static) -> String {
    Error::from_panic(tokio::spawn(scenario).await.unwrap_err().into_panic()).to_string()
}

#[tokio::test(start_paused = true)]
async fn two_probes_run_a_whole_stream() {
    let (mut upstream, mut downstream) = pair();
    upstream.expect_nothing(MINUTE).await;
    downstream.request(3).expect_nothing(MINUTE).await;
    assert_eq!(upstream.expect_request().await, 3);
    upstream.send(1).await;
    upstream.send_batch([2, 3]).await;
    assert_eq!((downstream.receive().await, upstream.demand()), (1, 0));
    downstream.expect_each([2, 3]).await;
    upstream.fail("lost").await;
    assert_eq!(downstream.expect_error().await.to_string(), "lost");
}

#[tokio::test(start_paused = true)]
async fn calls_wait_for_the_subscription_and_a_cancel_keeps_its_cause() {
    let ((mut downstream, subscriber), (mut upstream, publisher)) =
        (TestSubscriber::<u8>::new(), TestPublisher::new());
    downstream.request(2).cancel_with("enough");
    publisher.subscribe(subscriber);
    assert_eq!(upstream.expect_request().await, 2);
    assert_eq!(upstream.expect_cancel().await.unwrap().to_string(), "enough");
    upstream.vanish().await;
    downstream.expect_release().await;
}

#[tokio::test(start_paused = true)]
async fn a_time_out_names_the_callers_line() {
    let line = line!() + 1;
    let message = panic_of(async { pair().1.within(MOMENT).expect_complete().await }).await;
    assert!(message.contains("expected on_complete, and none came within 50ms"), "{message}");
    assert!(message.contains(&format!("{}:{line}:", file!())), "{message}");
}

#[tokio::test(start_paused = true)]
async fn what_was_not_expected_panics() {
    let wrong = panic_of(async { TestSubscriber::of(Count(2)).request(1).expect_next(5).await });
    assert!(wrong.await.contains("expected 5, and got 0"));
    let noise =
        panic_of(async { TestSubscriber::of(Count(2)).request(1).expect_nothing(MINUTE).await });
    assert!(noise.await.contains("expected nothing, and got an element"));
    let unread = panic_of(async { _ = TestSubscriber::of(Count(2)).request(1) });
    assert!(unread.await.contains("dropped with an element unread"));
    let no_demand = panic_of(async { pair().0.within(MOMENT).send(1).await });
    assert!(no_demand.await.contains("expected demand for 1"));
}

#[tokio::test(start_paused = true)]
async fn a_probe_reports_the_other_ends_breach() {
    let excess = panic_of(async {
        let (mut upstream, mut downstream) = pair();
        upstream.send_unrequested(1).await;
        downstream.expect_next(1).await;
    });
    assert!(excess.await.contains("rule 1.1"));
    let cancels_at_its_end = panic_of(async {
        let (subscriber, _owner) = (named(gallery::faulty_subscribers(), "cancels_in_drop").make)();
        TestPublisher::of(subscriber).complete().await;
    });
    assert!(cancels_at_its_end.await.contains("rule 2.3"));
}

#[tokio::test(start_paused = true)]
async fn a_probe_misbehaves_on_purpose() {
    let error = TestSubscriber::of(Count(2)).request(0).expect_error().await;
    assert_eq!(error.kind(), ErrorKind::InvalidDemand);
    let (mut upstream, mut downstream) = pair();
    downstream.request(1).drop_subscription().cancel();
    upstream.send(1).await;
    upstream.expect_nothing(MINUTE).await;
    downstream.expect_next(1).await;
}

#[tokio::test(start_paused = true)]
async fn a_second_subscription_and_a_silent_drop_can_be_scripted() {
    let (subscriber, total) = Sum::new();
    let mut probe = TestPublisher::of(subscriber);
    probe.subscribe_again().await.expect_cancel().await;
    probe.vanish().await;
    assert!(total().is_err());
}

#[tokio::test(start_paused = true)]
async fn a_probe_on_a_paused_clock_waits_for_another_thread() {
    let make = named(gallery::legal_publishers(), "subscribes_late_from_a_thread").make;
    let mut probe = TestSubscriber::of(make(Box::new((0..1).map(Element::new).map(Ok))));
    probe.request(2).expect_next(Element::new(0)).await;
    probe.expect_complete().await;
}

/// A checker, and the numbers of the rules that it has reported.
fn recording() -> (Checker, impl Fn() -> Vec<&'static str>) {
    let rules = Arc::new(Mutex::new(Vec::new()));
    let seen = rules.clone();
    let checker =
        Checker::calling(move |breach| rules.lock().unwrap().push(breach.rule().number()));
    (checker, move || seen.lock().unwrap().clone())
}

/// Requests once, and keeps its subscription.
struct Wants(u64, Option<Arc<dyn Subscription>>);

impl Subscriber<Element> for Wants {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.1.insert(subscription).request(self.0);
    }

    fn on_next(&mut self, _: Element) {}

    fn on_error(self, _: Error) {}

    fn on_complete(self) {}
}

#[tokio::test]
async fn the_checker_reports_a_publishers_breach_once() {
    let cases = [
        ("floods_in_request", 3, "1.1"),
        ("batch_costs_one", 3, "1.1"),
        ("subscribes_twice", 200, "2.12"),
        ("empty_skips_on_subscribe", 0, "1.9"),
    ];
    for (name, wanted, rule) in cases {
        let (checker, reported) = recording();
        let items = Box::new((0..wanted * 10).map(Element::new).map(Ok));
        let publisher = (named(gallery::faulty_publishers(), name).make)(items);
        checker.publisher(publisher).subscribe(Wants(wanted, None));
        assert_eq!(reported(), [rule], "{name}");
    }
}

#[tokio::test]
async fn the_checker_reports_a_subscribers_breach() {
    let cases = [
        ("cancels_in_drop", "2.3"),
        ("first_request_is_zero", "3.9"),
        ("batch_read_in_part", "R2"),
    ];
    for (name, rule) in cases {
        let (checker, reported) = recording();
        let (subscriber, _owner) = (named(gallery::faulty_subscribers(), name).make)();
        let publisher = named(gallery::legal_publishers(), "overstates_size_hint").make;
        publisher(Box::new((0..100).map(Element::new).map(Ok)))
            .subscribe(checker.subscriber(subscriber));
        assert_eq!(reported(), [rule], "{name}");
    }
}

#[test]
fn the_checker_keeps_the_rules_itself() {
    let checker = Checker::logging("a test");
    let make = named(gallery::legal_publishers(), "sends_empty_batches").make;
    let watching = checker.clone();
    let publisher =
        move |elements: rs_tck::Elements| watching.publisher(make(Box::new(elements.map(Ok))));
    PublisherTck::counting(publisher)
        .expecting(Element::new)
        .depth(depth())
        .run()
        .assert_conformant();
    let subscriber = move || BoxSubscriber::new(checker.subscriber(Sum::new().0));
    SubscriberTck::new(subscriber, |index| index).depth(depth()).run().assert_conformant();
}

#[test]
fn the_checker_is_silent_on_legal_traffic_and_not_on_a_panic() {
    let (checker, reported) = recording();
    checker.publisher(Count(10_000)).subscribe(Sum::new().0);
    drop(checker.subscriber(Sum::new().0));
    assert!(reported().is_empty());

    let (mut probe, subscriber) = TestSubscriber::new();
    probe.panic_on_next().request(1);
    let subscribe =
        std::panic::AssertUnwindSafe(|| checker.publisher(Count(1)).subscribe(subscriber));
    assert!(std::panic::catch_unwind(subscribe).is_err());
    assert_eq!(reported(), ["2.13"]);
}

#[test]
fn the_checker_names_a_silent_drop_whatever_the_demand() {
    let ((checker, reported), (upstream, publisher)) = (recording(), TestPublisher::new());
    checker.publisher(publisher).subscribe(Wants(u64::MAX, None));
    drop(upstream);
    assert_eq!(reported(), ["R1"]);
}
