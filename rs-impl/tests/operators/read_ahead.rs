//! How far the operators that only pass elements on read ahead of their subscriber.

use std::sync::{Arc, Mutex};

use rs_impl::prelude::*;

use crate::support::{Probe, Tap, settle};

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

/// A tap that holds plenty, behind an operator that passes its elements on.
fn relayed() -> (Tap, BoxSource<u64>) {
    let tap = Tap::default();
    tap.send(0..99_999);
    (tap.clone(), tap.source().recover(|_| None).boxed())
}

#[test]
fn requests_from_outside_are_passed_on_as_they_are() {
    let (tap, source) = relayed();
    let probe = Probe::on(source);
    (0..500).for_each(|_| probe.request(1));
    assert_eq!((probe.take().len(), tap.requested()), (500, 500));
}

#[test]
fn requests_inside_signals_are_anticipated_by_a_quarter_and_256_at_most() {
    for (wanted, most) in [(8, 8), (100, 125), (20_000, 20_256)] {
        let (tap, source) = relayed();
        assert_eq!(one_by_one(wanted, source).lock().unwrap().len(), wanted);
        assert!(tap.requested() <= most, "{} for {wanted}", tap.requested());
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
