//! Operators with one input and one output, and nothing to wait for.

use std::{convert::Infallible, future::ready, iter, time::Duration};

use futures::{StreamExt, TryStreamExt};
use rs_impl::prelude::*;
use tokio_stream::StreamExt as Tokio;

use crate::{
    element::{Element, Form, Typed, mix, source, stream},
    rx_java,
    sides::{Role, Side, folding},
    work::{LONG, Work},
};

const GROUP: usize = 100;
/// Never reached, so that all sides give the same result.
const WAIT: Duration = Duration::from_secs(60);

/// Map, filter, map. In the boxed form, every stage has a box.
pub fn chain<E: Element, F: Form>() -> Vec<Side> {
    let with_futures = |n| {
        let scrambled = F::stream(StreamExt::map(stream::<E, F>(E::below(n)), E::scramble));
        let kept = F::stream(StreamExt::filter(scrambled, |it| ready(it.is_kept())));
        StreamExt::map(kept, E::settle)
    };
    let with_tokio = |n| {
        let scrambled = F::stream(Tokio::map(stream::<E, F>(E::below(n)), E::scramble));
        Tokio::map(F::stream(Tokio::filter(scrambled, E::is_kept)), E::settle)
    };
    let with_rxrust = |n| {
        use rxrust::prelude::*;
        let (items, mut sum) = (Local::from_iter(E::below(n)), 0);
        let items = items.map(E::scramble).filter(E::is_kept).map(E::settle);
        items.subscribe(|it: E| sum = mix(sum, it.key()));
        sum
    };
    folding::<F, _>(mix)
        .ours(our_chain::<E, F>)
        .stream("futures", with_futures)
        .stream("tokio-stream", with_tokio)
        .datum(|n| {
            datum::Source::from_iter(0..n)
                .map(E::new)
                .map(E::scramble)
                .filter(E::is_kept)
                .map(E::settle)
        })
        .and(rx_java::side::<E>("chain"))
        .and([Side::blocking("rxrust (no backpressure)", Role::Reference, with_rxrust)])
        .plain(|n| E::below(n).map(E::scramble).filter(E::is_kept).map(E::settle))
        .into()
}

fn our_chain<E: Element, F: Form>(n: u64) -> Source<E, impl SourceDef<Item = E>> {
    let scrambled = F::source(source::<E, F>(E::below(n)).map(E::scramble));
    F::source(scrambled.filter(E::is_kept)).map(E::settle)
}

pub fn map_concat<E: Element, F: Form>() -> Vec<Side> {
    let twice = |item: E| [item.clone(), item];
    folding::<F, _>(mix)
        .ours(move |n| source::<E, F>(E::below(n)).map_concat(twice))
        .stream("futures", move |n| {
            stream::<E, F>(E::below(n)).flat_map(move |it| futures::stream::iter(twice(it)))
        })
        .plain(move |n| E::below(n).flat_map(twice))
        .into()
}

fn groups<E: Element>(n: u64) -> impl Iterator<Item = Vec<E>> {
    let mut items = E::below(n);
    iter::repeat_with(move || Vec::from_iter(items.by_ref().take(GROUP)))
        .take_while(|it| !it.is_empty())
}

pub fn grouped<E: Element, F: Form>() -> Vec<Side> {
    folding::<F, _>(mix)
        .ours(|n| source::<E, F>(E::below(n)).grouped(GROUP))
        .stream("futures", |n| stream::<E, F>(E::below(n)).chunks(GROUP))
        .plain(groups::<E>)
        .into()
}

pub fn grouped_within<E: Element, F: Form>() -> Vec<Side> {
    folding::<F, _>(mix)
        .ours(|n| source::<E, F>(E::below(n)).grouped_within(GROUP, WAIT))
        .stream("tokio-stream", |n| stream::<E, F>(E::below(n)).chunks_timeout(GROUP, WAIT))
        .plain(groups::<E>)
        .into()
}

pub fn idle_timeout<E: Element, F: Form>() -> Vec<Side> {
    folding::<F, _>(mix)
        .ours(|n| source::<E, F>(E::below(n)).idle_timeout(WAIT))
        .stream("tokio-stream", |n| {
            Tokio::map(stream::<E, F>(E::below(n)).timeout(WAIT), Result::unwrap)
        })
        .plain(E::below)
        .into()
}

pub fn buffer<E: Element, F: Form>() -> Vec<Side> {
    folding::<F, _>(mix)
        .ours(|n| source::<E, F>(E::below(n)).buffer(GROUP, Overflow::Backpressure))
        .datum(|n| {
            datum::Source::from_iter(0..n)
                .map(E::new)
                .buffer(GROUP, datum::OverflowStrategy::Backpressure)
        })
        .plain(E::below)
        .into()
}

/// The rate is never reached.
pub fn throttle<E: Element, F: Form>() -> Vec<Side> {
    let (rate, period) = (1_000 * LONG, Duration::from_secs(1));
    folding::<F, _>(mix)
        .ours(move |n| {
            source::<E, F>(E::below(n)).throttle_with(Rate::new(rate, period).burst(rate), |_| 1)
        })
        .datum(move |n| {
            let items = datum::Source::from_iter(0..n).map(E::new);
            items.throttle(rate, period, rate as i32, datum::ThrottleMode::Shaping)
        })
        .plain(E::below)
        .into()
}

/// Nothing fails.
pub fn recover<E: Element, F: Form>() -> Vec<Side> {
    let checked = Ok::<E, Infallible>;
    folding::<F, _>(mix)
        .ours(move |n| source::<E, F>(E::below(n)).try_map(checked).recover(|_| Some(E::new(0))))
        .stream("futures", move |n| {
            let results = StreamExt::map(stream::<E, F>(E::below(n)), checked);
            StreamExt::map(results.or_else(move |_| ready(checked(E::new(0)))), Result::unwrap)
        })
        .plain(E::below)
        .into()
}

/// Five operators that each have state of their own.
fn in_a_row() -> Vec<Side> {
    let (twice, sum) = (|x: u64| [x, x + 1], |group: Vec<u64>| group.iter().sum::<u64>());
    let checked = Ok::<u64, Infallible>;
    folding::<Typed, _>(mix)
        .ours(move |n| {
            let halves = Source::from_iter(0..n / 2).concat(Source::from_iter(n / 2..n));
            halves.map_concat(twice).recover(|_| Some(0)).grouped(16).map(sum)
        })
        .stream("futures", move |n| {
            let halves =
                StreamExt::chain(futures::stream::iter(0..n / 2), futures::stream::iter(n / 2..n));
            let results =
                StreamExt::map(halves.flat_map(move |x| futures::stream::iter(twice(x))), checked);
            let recovered =
                StreamExt::map(results.or_else(move |_| ready(checked(0))), Result::unwrap);
            StreamExt::map(recovered.chunks(16), sum)
        })
        .into()
}

/// Nothing listens to `tracing`.
pub fn singles() -> Vec<Work> {
    let chain = our_chain::<u64, Typed>;
    let sides = vec![
        Side::ours(move |n| async move {
            chain(n).log("numbers").named("chain").run_fold(0, mix).await.unwrap()
        }),
        Side::task("without them", Role::Limit, move |n| async move {
            chain(n).run_fold(0, mix).await.unwrap()
        }),
    ];
    vec![
        Work::single("log and a name, on the chain", "u64", LONG, sides),
        Work::single("chain of 12", "u64", 12, self::chain::<u64, Typed>()),
        Work::single("concat, map_concat, recover, grouped and map", "u64", LONG, in_a_row()),
    ]
}
