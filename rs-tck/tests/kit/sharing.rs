//! Publishers with several subscribers, hot ones, and ones whose streams take turns.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use rs_api::{BoxSubscriber, Error, Publisher, Subscriber, Subscription};
use rs_tck::{PublisherTck, Report, Rule, Runtime};
use tokio::{
    sync::{Notify, Semaphore, SemaphorePermit},
    time::sleep,
};

use crate::{IMPATIENT, count::Count, depth, failed_checks, is_full_run, patiently};

/// A publisher whose clones all subscribe through one function.
#[derive(Clone)]
struct SubscribeFn(Arc<dyn Fn(BoxSubscriber<u64>) + Send + Sync>);

impl Publisher for SubscribeFn {
    type Item = u64;

    fn subscribe<S: Subscriber<u64>>(self, subscriber: S) {
        (self.0)(BoxSubscriber::new(subscriber));
    }
}

/// Sends each number to all its members, at the pace of the slowest or else of its clock.
#[derive(Default)]
struct Hub {
    joining: Mutex<Vec<BoxSubscriber<u64>>>,
    changed: Notify,
    tick: Option<Duration>,
    any_cancel_shuts_it_down: bool,
    forgets_to_count: bool,
}

struct Membership {
    hub: Arc<Hub>,
    last_call: Mutex<LastCall>,
}

#[derive(Clone, Copy, PartialEq)]
enum LastCall {
    Demand(u64),
    Cancel,
    Zero,
}

impl Membership {
    fn update(&self, change: impl FnOnce(u64) -> LastCall) {
        let mut last_call = self.last_call.lock().unwrap();
        if let LastCall::Demand(demand) = *last_call {
            *last_call = change(demand);
        }
        self.hub.changed.notify_one();
    }

    fn last_call(&self) -> LastCall {
        *self.last_call.lock().unwrap()
    }

    fn has_demand(&self) -> bool {
        matches!(self.last_call(), LastCall::Demand(1..))
    }
}

impl Subscription for Membership {
    fn request(&self, n: u64) {
        self.update(|demand| {
            if n == 0 { LastCall::Zero } else { LastCall::Demand(demand.saturating_add(n)) }
        });
    }

    fn cancel(&self) {
        self.update(|_| LastCall::Cancel);
    }
}

type Members = Vec<(BoxSubscriber<u64>, Arc<Membership>)>;

impl Hub {
    fn open(self, length: u64) -> SubscribeFn {
        let hub = Arc::new(self);
        tokio::spawn(hub.clone().run(length));
        SubscribeFn(Arc::new(move |subscriber| {
            hub.joining.lock().unwrap().push(subscriber);
            hub.changed.notify_one();
        }))
    }

    async fn run(self: Arc<Self>, length: u64) {
        let (mut members, mut next) = (Members::new(), 0);
        loop {
            self.admit_and_dismiss(&mut members);
            let all_ready = !members.is_empty()
                && members.iter().all(|(_, membership)| membership.has_demand());
            match self.tick {
                Some(tick) if !members.is_empty() => sleep(tick).await,
                None if all_ready => {}
                _ => {
                    self.changed.notified().await;
                    continue;
                }
            }
            if next == length {
                members.drain(..).for_each(|(member, _)| member.on_complete());
            }
            for (member, membership) in
                members.iter_mut().filter(|(_, membership)| membership.has_demand())
            {
                membership
                    .update(|demand| LastCall::Demand(demand - u64::from(!self.forgets_to_count)));
                member.on_next(next);
            }
            next = length.min(next + 1);
        }
    }

    fn admit_and_dismiss(self: &Arc<Self>, members: &mut Members) {
        let joining = std::mem::take(&mut *self.joining.lock().unwrap());
        for mut member in joining {
            let membership = Arc::new(Membership {
                hub: self.clone(),
                last_call: Mutex::new(LastCall::Demand(0)),
            });
            member.on_subscribe(membership.clone());
            members.push((member, membership));
        }
        let (mut cancelled, leaving) = (false, |(_, membership): &mut (_, Arc<Membership>)| {
            !matches!(membership.last_call(), LastCall::Demand(_))
        });
        for (member, membership) in members.extract_if(.., leaving) {
            match membership.last_call() {
                LastCall::Zero => member.on_error(Error::invalid_demand()),
                _ => cancelled = true,
            }
        }
        if cancelled && self.any_cancel_shuts_it_down {
            members.drain(..).for_each(|(member, _)| member.on_complete());
        }
    }
}

struct Inert;

impl Subscription for Inert {
    fn request(&self, _: u64) {}
    fn cancel(&self) {}
}

/// Serves its first subscriber, and leaves the others to `refuse`.
fn first_only(length: u64, refuse: fn(BoxSubscriber<u64>)) -> SubscribeFn {
    let stream = Mutex::new(Some(Count(length)));
    SubscribeFn(Arc::new(move |subscriber| {
        let stream = stream.lock().unwrap().take();
        match stream {
            Some(stream) => stream.subscribe(subscriber),
            None => refuse(subscriber),
        }
    }))
}

fn several(tck: PublisherTck<SubscribeFn>) -> Report {
    tck.expecting(|index| index).only("subscribe::se").run()
}

#[test]
fn each_way_of_sharing_passes() {
    let own = |n| SubscribeFn(Arc::new(move |subscriber| Count(n).subscribe(subscriber)));
    several(PublisherTck::new(own).unicast()).assert_conformant();
    several(PublisherTck::new(|n| Hub::default().open(n)).multicast()).assert_conformant();
    let refuse = |mut subscriber: BoxSubscriber<u64>| {
        subscriber.on_subscribe(Arc::new(Inert));
        subscriber.on_error(Error::new("taken"));
    };
    several(PublisherTck::new(move |n| first_only(n, refuse)).first_only()).assert_conformant();
}

#[test]
fn a_multicast_is_no_unicast() {
    let report =
        several(PublisherTck::new(|n| Hub::default().open(n)).unicast().time_scale(IMPATIENT));
    assert_eq!(failed_checks(&report), ["subscribe::several_each_at_its_pace"]);
}

#[test]
fn one_cancel_must_not_end_the_others() {
    let hub = |n| Hub { any_cancel_shuts_it_down: true, ..Hub::default() }.open(n);
    let report = several(PublisherTck::new(hub).multicast());
    assert_eq!(failed_checks(&report), ["subscribe::several_and_one_leaves"]);
    assert!(report.broken_rules().contains(&Rule::LastCancelShutsDown));
}

#[test]
fn a_dropped_subscriber_is_neither_served_nor_refused() {
    let tck = || PublisherTck::new(|n| first_only(n, drop));
    let refusal = several(tck().first_only());
    assert_eq!(failed_checks(&refusal), ["subscribe::second_is_refused"]);
    assert!(refusal.broken_rules().contains(&Rule::SubscribeFirst));
    assert!(
        failed_checks(&several(tck().multicast())).contains(&"subscribe::several_get_everything")
    );
}

#[test]
fn a_hot_publisher_passes_on_both_clocks_and_its_fault_shows() {
    let tck = |millis, forgets_to_count| {
        let tick = Some(Duration::from_millis(millis));
        let hub = move |_| Hub { tick, forgets_to_count, ..Hub::default() }.open(u64::MAX);
        PublisherTck::new(hub).hot().multicast().depth(depth())
    };
    // On the real clock, the whole suite waits for thousands of ticks.
    let only = if is_full_run() { "" } else { "cancel" };
    patiently(|scale| tck(1, false).only(only).time_scale(scale).run()).assert_conformant();
    let paused = || tck(1_000, false).runtime(Runtime::PausedClock);
    patiently(|scale| paused().time_scale(scale).run()).assert_conformant();
    assert!(tck(1, true).only("demand::pauses").run().broken_rules().contains(&Rule::WithinDemand));
}

/// Holds the one connection that all streams share. The longest stream is slow at first.
struct Connected<S> {
    subscriber: S,
    slow_elements: u64,
    _connection: SemaphorePermit<'static>,
}

impl<S: Subscriber<u64>> Subscriber<u64> for Connected<S> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.subscriber.on_subscribe(subscription);
    }

    fn on_next(&mut self, item: u64) {
        if item < self.slow_elements {
            std::thread::sleep(Duration::from_millis(10));
        }
        self.subscriber.on_next(item);
    }

    fn on_error(self, error: Error) {
        self.subscriber.on_error(error);
    }

    fn on_complete(self) {
        self.subscriber.on_complete();
    }
}

#[test]
fn a_stream_that_waits_while_another_is_served_is_not_blamed() {
    static POOL: Semaphore = Semaphore::const_new(1);
    let pooled = |length| {
        SubscribeFn(Arc::new(move |subscriber| {
            tokio::spawn(async move {
                let slow_elements = if length > 1 << 20 { 70 } else { 0 };
                let _connection = POOL.acquire().await.unwrap();
                Count(length).subscribe(Connected { subscriber, slow_elements, _connection });
            });
        }))
    };
    let tck = || PublisherTck::new(pooled).only("demand");
    patiently(|scale| tck().time_scale(IMPATIENT * scale).run()).assert_conformant();
}
