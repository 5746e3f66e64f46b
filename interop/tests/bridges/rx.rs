use std::{convert::Infallible, sync::Arc};

use futures::executor::block_on;
use rs_impl::prelude::*;
use rs_interop::rx::{from_observable, to_observable};
use rs_tck::TestSubscriber;
use rxrust::prelude::{Observable, ObservableFactory, Observer, Shared, Subscription as _};

use crate::{eventually, in_time};

#[test]
fn a_burst_does_not_overflow_a_stream_that_keeps_up() {
    let numbers = from_observable(Shared::from_iter(0..50_000), 1, Overflow::Fail);
    assert_eq!(block_on(numbers.run_with(Sink::count())).unwrap(), 50_000);
    let endless = from_observable(Shared::from_iter(0..), 1, Overflow::Fail).take(2);
    assert_eq!(block_on(endless.run_collect::<Vec<_>>()).unwrap(), [0, 1]);
}

#[tokio::test]
async fn what_finds_no_demand_overflows_as_it_is_told() {
    for (overflow, kept) in
        [(Overflow::DropHead, [8, 9]), (Overflow::DropNew, [0, 1]), (Overflow::Fail, [0, 1])]
    {
        let mut downstream =
            TestSubscriber::of(from_observable(Shared::from_iter(0..10), 2, overflow));
        downstream.request(9);
        for number in kept {
            downstream.expect_next(number).await;
        }
        match overflow {
            Overflow::Fail => {
                assert_eq!(downstream.expect_error().await.kind(), ErrorKind::LimitExceeded)
            }
            _ => downstream.expect_complete().await,
        }
    }
}

#[test]
#[should_panic = "cannot be backpressured"]
fn backpressure_is_refused() {
    _ = from_observable(Shared::of(1), 1, Overflow::Backpressure);
}

#[tokio::test]
async fn a_cancel_unsubscribes_from_a_subject_even_inside_its_signal() {
    let (mut subject, token) = (Shared::subject::<u8, Infallible>(), Arc::new(()));
    let held = |token: Arc<()>| subject.clone().map(move |x| (x, token.clone()).0);
    let first = from_observable(held(token.clone()), 1, Overflow::Fail).run_with(Sink::first());
    from_observable(held(token.clone()), 1, Overflow::Fail).run_with(Sink::ignore()).cancel();
    subject.next(7);
    assert_eq!(in_time(first).await.unwrap(), 7);
    eventually(|| Arc::strong_count(&token) == 1).await;
}

#[tokio::test]
async fn to_unsubscribe_cancels_and_signals_nothing() {
    let (source, queue) = Source::<u8>::direct_queue(1, Overflow::Fail).pre_materialize();
    let (sender, signals) = std::sync::mpsc::channel();
    let [next, complete, error] = [(); 3].map(|()| sender.clone());
    let observable = to_observable(source).on_complete(move || complete.send(0).unwrap());
    let subscription = observable
        .on_error(move |_| error.send(0).unwrap())
        .subscribe(move |x| next.send(x).unwrap());
    queue.try_offer(1).unwrap();
    subscription.unsubscribe();
    assert!(matches!(queue.try_offer(2), Err(OfferError::Closed(..))));
    assert_eq!(Vec::from_iter(signals.try_iter()), [1]);
}
