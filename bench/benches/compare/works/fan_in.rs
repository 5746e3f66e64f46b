//! Several streams into one.

use futures::{StreamExt, stream::select_all};
use rs_impl::prelude::*;

use crate::{
    element::{Element, Form, add, mix, source, stream},
    rx_java,
    sides::{Side, folding},
};

const BREADTH: usize = 8;

/// The first half of the elements below `n`, and the second.
fn halves<E: Element>(n: u64) -> [impl Iterator<Item = E> + Send + 'static; 2] {
    [0..n / 2, n / 2..n].map(|half| half.map(E::new))
}

pub fn concat<E: Element, F: Form>() -> Vec<Side> {
    folding::<F, _>(mix)
        .ours(|n| {
            let [first, second] = halves(n).map(source::<E, F>);
            first.concat(second)
        })
        .stream("futures", |n| {
            let [first, second] = halves(n).map(stream::<E, F>);
            first.chain(second)
        })
        .plain(E::below)
        .into()
}

pub fn zip<E: Element, F: Form>() -> Vec<Side> {
    folding::<F, _>(mix)
        .ours(|n| source::<E, F>(E::below(n)).zip(source::<E, F>(E::part(1, n))))
        .stream("futures", |n| stream::<E, F>(E::below(n)).zip(stream::<E, F>(E::part(1, n))))
        .plain(|n| E::below(n).zip(E::part(1, n)))
        .into()
}

pub fn merge<E: Element, F: Form>() -> Vec<Side> {
    let quarters = |n| [0, 1, 2, 3].map(|index| E::quarter(index, n));
    folding::<F, _>(add)
        .ours(move |n| Source::merge_all(quarters(n).map(source::<E, F>)))
        .stream("futures", move |n| select_all(quarters(n).map(stream::<E, F>)))
        .and(rx_java::side::<E>("merge"))
        .plain(E::below)
        .into()
}

/// The elements below `n`, in streams of up to `length`.
fn parts<E: Element>(
    n: u64,
    length: u64,
) -> impl Iterator<Item: Iterator<Item = E> + Send + 'static> + Send + 'static {
    (0..n.div_ceil(length))
        .map(move |index| (index * length..n.min((index + 1) * length)).map(E::new))
}

pub fn flat_map_concat<E: Element, F: Form>(length: u64) -> Vec<Side> {
    folding::<F, _>(mix)
        .ours(move |n| source::<_, F>(parts(n, length)).flat_map_concat(source::<E, F>))
        .stream("futures", move |n| stream::<_, F>(parts(n, length)).flat_map(stream::<E, F>))
        .plain(E::below)
        .into()
}

pub fn flat_map_merge<E: Element, F: Form>(length: u64) -> Vec<Side> {
    folding::<F, _>(add)
        .ours(move |n| source::<_, F>(parts(n, length)).flat_map_merge(BREADTH, source::<E, F>))
        .stream("futures", move |n| {
            stream::<_, F>(parts(n, length)).flat_map_unordered(BREADTH, stream::<E, F>)
        })
        .and(rx_java::side::<E>(length))
        .plain(E::below)
        .into()
}
