//! The bridges to streams, sinks, iterators and observables, beside the same work without them.

use std::{convert::Infallible, future::ready, hint::black_box, sync::mpsc};

use futures::{SinkExt, StreamExt, executor::block_on_stream, sink, stream};
use rs_impl::prelude::*;
use rs_interop::{
    blocking::to_iter,
    rx::{from_observable, to_observable},
    sink::{from_sink, to_sink},
    stream::{from_stream, to_stream},
};

use crate::{
    element::{Element, Form, Key, mix, source},
    sides::{Role, Side, UNBOUNDED, folding},
    work::{LONG, Work},
};

/// A filter between two streams.
pub fn streams<E: Element, F: Form>() -> Vec<Side> {
    let items = |n| crate::element::stream::<E, F>(E::below(n));
    let ours = Side::ours(move |n| {
        let kept = to_stream(F::source(from_stream(items(n))).filter(E::is_kept));
        kept.fold(0, |sum, item| ready(mix(sum, item.unwrap().key())))
    });
    folding::<F, _>(mix)
        .and([ours])
        .stream("futures", move |n| items(n).filter(|it| ready(it.is_kept())))
        .plain(|n| E::below(n).filter(E::is_kept))
        .into()
}

/// A fold that tells its result when it is dropped.
struct Total(u64, mpsc::Sender<u64>);

impl Total {
    fn new() -> (Self, mpsc::Receiver<u64>) {
        let (sender, result) = mpsc::channel();
        (Self(0, sender), result)
    }

    fn add(&mut self, item: impl Key) {
        self.0 = mix(self.0, item.key());
    }

    fn into_sink<E: Element>(mut self) -> impl futures::Sink<E, Error = Infallible> + Send {
        sink::drain().with(move |item| {
            self.add(item);
            ready(Ok(()))
        })
    }
}

impl Drop for Total {
    fn drop(&mut self) {
        self.1.send(self.0).unwrap();
    }
}

pub fn sinks<E: Element, F: Form>() -> Vec<Side> {
    vec![
        Side::ours(|n| async move {
            let (total, result) = Total::new();
            source::<E, F>(E::below(n)).run_with(from_sink(total.into_sink())).await.unwrap();
            result.recv().unwrap()
        }),
        Side::peer("futures", |n| async move {
            let (total, result) = Total::new();
            let items = crate::element::stream::<E, F>(E::below(n));
            items.map(Ok).forward(total.into_sink()).await.unwrap();
            result.recv().unwrap()
        }),
    ]
}

pub fn singles() -> Vec<Work> {
    let numbers = |n| stream::iter(0..n).map(black_box::<u64>);
    let total = |sum, x| ready(mix(sum, x));
    let bare = || Side::task("the bare stream", Role::Limit, move |n| numbers(n).fold(0, total));
    let round_trip =
        Side::ours(move |n| to_stream(from_stream(numbers(n))).map(Result::unwrap).fold(0, total));
    let to_a_sink = Side::ours(move |n| async move {
        let (subscriber, sum) = Sink::fold(0, mix).into_subscriber();
        numbers(n).map(Ok).forward(to_sink(subscriber)).await.unwrap();
        sum.await.unwrap()
    });
    let iterators = vec![
        ours_blocking(|n| to_iter(Source::from_iter(0..n)).map(Result::unwrap).fold(0, mix)),
        Side::blocking("futures", Role::Peer, move |n| block_on_stream(numbers(n)).fold(0, mix)),
    ];
    let [from_rx, to_rx] = observables();
    [
        ("a Stream, there and back", vec![round_trip, bare()]),
        ("a Stream into a subscriber's Sink", vec![to_a_sink, bare()]),
        ("to a blocking iterator", iterators),
        ("from an observable", from_rx),
        ("to an observable", to_rx),
    ]
    .map(|(name, sides)| Work::single(name, "u64", LONG, sides))
    .into()
}

fn ours_blocking(run: fn(u64) -> u64) -> Side {
    Side::blocking("rs-impl", Role::Ours(UNBOUNDED), run)
}

fn observables() -> [Vec<Side>; 2] {
    use rxrust::prelude::{Observable, ObservableFactory, Shared};

    let bare = || {
        Side::blocking("the bare observable", Role::Limit, |n| {
            let (mut total, result) = Total::new();
            Shared::from_iter(0..n).subscribe(move |x| total.add(x));
            result.recv().unwrap()
        })
    };
    let from = Side::ours(|n| async move {
        let numbers = from_observable(Shared::from_iter(0..n), n as usize, Overflow::Fail);
        numbers.run_fold(0, mix).await.unwrap()
    });
    let to = ours_blocking(|n| {
        let (mut total, result) = Total::new();
        let numbers = to_observable(Source::from_iter(0..n)).on_error(|error| panic!("{error}"));
        numbers.subscribe(move |x: u64| total.add(x));
        result.recv().unwrap()
    });
    [vec![from, bare()], vec![to, bare()]]
}
