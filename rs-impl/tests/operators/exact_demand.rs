//! An operator takes from upstream only what its demand, or its own arguments, give it room for.

use std::{
    iter,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use rs_impl::prelude::*;

use crate::support::{Case, Probe, Tap, every_operator, in_time, settle};

/// Requests one element inside each signal, until it has so many. Then it cancels.
struct OneByOne {
    subscription: Option<Arc<dyn Subscription>>,
    taken: Arc<Mutex<Vec<u64>>>,
    wanted: usize,
}

fn one_by_one(wanted: usize, source: impl Publisher<Item = u64>) -> Arc<Mutex<Vec<u64>>> {
    let taken = Arc::<Mutex<_>>::default();
    source.subscribe(OneByOne { subscription: None, taken: taken.clone(), wanted });
    taken
}

impl Subscriber<u64> for OneByOne {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.subscription.insert(subscription).request(1);
    }

    fn on_next(&mut self, item: u64) {
        let (mut taken, subscription) = (self.taken.lock().unwrap(), self.subscription.as_ref());
        taken.push(item);
        match taken.len() < self.wanted {
            true => subscription.unwrap().request(1),
            false => subscription.unwrap().cancel(),
        }
    }

    fn on_error(self, error: Error) {
        panic!("{error}");
    }

    fn on_complete(self) {}
}

/// Counts the elements that have been taken from it, like a channel that others read too.
fn shared() -> (Arc<AtomicU64>, BoxSource<u64>) {
    let taken = Arc::new(AtomicU64::new(0));
    let counter = taken.clone();
    (taken, Source::from_iter(iter::repeat_with(move || counter.fetch_add(1, Relaxed))).boxed())
}

#[tokio::test(start_paused = true)]
async fn requests_from_outside_are_passed_on_as_they_are() {
    for Case { name, flow, .. } in every_operator().into_iter().filter(|it| it.holds == 0) {
        let tap = Tap::default();
        tap.send(0..9_999);
        let probe = Probe::on(tap.source().via(flow));
        (0..500).for_each(|_| probe.request(1));
        settle().await;
        assert_eq!((probe.take().len(), tap.requested()), (500, 500), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn requests_inside_signals_are_not_anticipated() {
    for Case { name, flow, holds, .. } in every_operator() {
        let (taken, source) = shared();
        let received = one_by_one(2_000, source.via(flow));
        settle().await;
        assert_eq!(received.lock().unwrap().len(), 2_000, "{name}");
        assert!(taken.load(Relaxed) <= 2_000 + holds, "{name} took {taken:?}");
    }
}

/// The sink's demand is unbounded here, so this also bounds what waits between two batches. It is
/// the same number that would wait if the elements suddenly became slow.
#[tokio::test(start_paused = true)]
async fn a_stream_that_stops_loses_no_more_than_its_operators_hold() {
    for Case { name, flow, holds, hands_over, .. } in every_operator() {
        let (taken, source) = shared();
        let count = source.via(flow).take_while(|&x| x < 5_000).run_with(Sink::count());
        assert_eq!(in_time(count).await.unwrap(), 5_000, "{name}");
        let lost = taken.load(Relaxed) - 5_001;
        assert!(lost <= holds + hands_over, "{name} lost {lost}");
    }
}

#[tokio::test(start_paused = true)]
async fn one_slow_call_holds_up_only_the_calls_beside_it() {
    let (taken, source) = shared();
    let slow = async |x| {
        tokio::time::sleep(Duration::from_secs(u64::from(x == 5_000))).await;
        x
    };
    let _running = source
        .map_async(4, std::future::ready)
        .map_async(4, slow)
        .run_with(Sink::ignore())
        .cancel_on_drop();
    while taken.load(Relaxed) <= 5_000 {
        settle().await;
    }
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert_eq!(taken.load(Relaxed), 5_008);
}

#[tokio::test(start_paused = true)]
async fn a_section_sets_the_prefetch() {
    for Case { name, flow, .. } in
        every_operator().into_iter().filter(|it| it.name != "from_processor")
    {
        let (taken, source) = shared();
        let stream = source.via(flow).prefetch(2).take_while(|&x| x < 500).run_with(Sink::count());
        in_time(stream).await.unwrap();
        // The largest buffer that a row asks for is 16.
        assert!(taken.load(Relaxed) <= 501 + 16, "{name} took {taken:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_worker_that_leaves_a_balance_or_a_partition_hub_takes_only_what_it_requested() {
    let balanced = || {
        let both = Sink::balance([Sink::as_publisher(), Sink::as_publisher()]);
        let workers = Source::from_iter(0..9_000).run_with(both).into_iter();
        Vec::from_iter(workers.map(|it| Source::from_publisher(it).boxed()))
    };
    let hub = Source::from_iter(0..9_000).run_with(Sink::partition_hub(512, |_, _| 0));
    for mut workers in [balanced(), vec![hub.clone().boxed(), hub.boxed()]] {
        let first = one_by_one(3_000, workers.remove(0));
        settle().await;
        let rest: Vec<_> = workers.remove(0).run_collect().await.unwrap();
        assert_eq!((first.lock().unwrap().len(), rest.len()), (3_000, 6_000));
    }
}
