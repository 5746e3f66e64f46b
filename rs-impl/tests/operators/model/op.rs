//! Each operator that does not depend on timing, as itself and as an operation on a whole stream.

use std::{mem::replace, time::Duration};

use futures::FutureExt;
use proptest::{prelude::*, sample::select};
use rs_impl::prelude::*;

use super::{
    stream::{Stream, stream},
    token::{Item, Token, values},
};
use crate::support::{Status, failed};

/// An operator, with a small number and a second stream for those that need them.
#[derive(Clone, Debug)]
pub struct Op(Kind, usize, Stream);

macro_rules! kinds {
    ($($kind:ident)*) => {
        #[derive(Clone, Copy, Debug)]
        enum Kind { $($kind),* }
        const KINDS: &[Kind] = &[$(Kind::$kind),*];
    };
}

kinds! {
    Map TryMap Resumed Enumerate MapConcat Scan StatefulMap Intersperse Log
    Filter FilterMap Take TakeWhile Skip SkipWhile Limit Dedup
    Fold Reduce Grouped GroupedWeighted GroupedWithin Sliding
    Boundary BlockingPool Processor Buffer MapAsync TryMapAsync ByKey MapBlocking
    ScanAsync FoldAsync
    Concat Prepend OrElse Interleave Zip ZipAll MergeSorted FlatMapConcat
    MapError Recover RecoverWith Retry Restart Switch
}

/// About one operator in four is a boundary, which may also come before the second input.
pub fn op() -> impl Strategy<Value = Op> {
    let kind = prop_oneof![3 => select(KINDS), 1 => Just(Kind::Boundary)];
    (kind, 1..9_usize, stream(40)).prop_map(|(kind, n, other)| Op(kind, n, other))
}

/// Depends on both numbers and their order, and stays small.
fn mix(a: u64, b: u64) -> u64 {
    (a * 31 + b) % 101
}

fn digest(group: &[u64]) -> u64 {
    group.iter().copied().fold(1, mix)
}

fn copies(x: u64) -> impl Iterator<Item = u64> {
    x..x + x % 4
}

/// Later elements often finish first.
pub async fn dawdle(x: Item) -> Item {
    for _ in 0..x.0 % 3 {
        tokio::task::yield_now().await;
    }
    x
}

impl Op {
    pub fn on_source(&self, it: BoxCloneSource<Item>, token: &Token) -> BoxCloneSource<Item> {
        match self.flow(token) {
            Some(flow) => it.via(flow).boxed_clone(),
            None => it.retry(self.1 as u64 % 3).boxed_clone(),
        }
    }

    /// `None` for `retry`, which only a source has.
    pub fn flow(&self, t: &Token) -> Option<BoxCloneFlow<Item, Item>> {
        let &Self(kind, size, ref other) = self;
        let (it, n, spare) = (Flow::<Item>::new(), size as u64, t.unfused());
        let check = move |_: &Token, x: Item| if x.0 == n { Err("refused") } else { Ok(x) };
        let other = || match size % 2 {
            0 => other.source(&spare),
            _ => other.source(&spare).async_boundary(size).boxed_clone(),
        };
        let zero = t.item(0);
        let recovered = || other().recover(|_| Some(zero));
        let (mixed, last) = (t.joining(mix), t.with(move |t, ()| t.item(n)));
        let digested = t.with(|t, group: Vec<Item>| t.item(digest(&values(group))));
        let copied = t.with(|t, x: Item| Vec::from_iter(copies(x.0).map(|x| t.item(x))));
        let (checked, first) = (t.with(check), t.item(n));
        let once = Backoff::new(Duration::MAX, Duration::MAX).max_restarts(0);
        macro_rules! boxed {
            ($($kind:ident => $flow:expr,)*) => {
                match kind { Kind::Retry => None, $(Kind::$kind => Some($flow.boxed_clone())),* }
            };
        }
        boxed! {
            Map => it.map(t.mapping(move |x| x + n)),
            TryMap => it.try_map(checked),
            Resumed => it.try_map(spare.with(check)).supervised(|_| Directive::Resume),
            Enumerate => it.enumerate().map(t.with(|t, (i, x): (_, Item)| t.item(mix(i, x.0)))),
            MapConcat => it.map_concat(copied),
            Scan => it.scan(first, mixed),
            StatefulMap => {
                let swap = move |last: &mut Item, x: Item| mixed(replace(last, x.clone()), x);
                it.stateful_map(move || first.clone(), swap, Some)
            },
            Intersperse => it.intersperse(first),
            Log => it.inspect(t.reading(drop)).log("model"),
            Filter => it.filter(t.reading(move |x| x % n != 0)),
            FilterMap =>
                it.filter_map(t.with(move |t, x: Item| Some(t.item(x.0.checked_sub(n * 5)?)))),
            Take => it.take(n * n - 1),
            TakeWhile => it.take_while(t.reading(move |x| x != n)),
            Skip => it.skip(n * n),
            SkipWhile => it.skip_while(t.reading(move |x| x > n)),
            Limit => it.limit(n * n),
            Dedup => it.map(t.mapping(move |x| x % n)).dedup(),
            Fold => it.fold(first, mixed),
            Reduce => it.reduce(mixed),
            Grouped => it.grouped(size * size).map(digested),
            GroupedWeighted => it.grouped_weighted(n * 30, t.reading(|x| x)).map(digested),
            GroupedWithin => it.grouped_within(size * size, Duration::MAX).map(digested),
            Sliding => it.sliding(size, 3).map(digested),
            Boundary => it.async_boundary(size * size),
            BlockingPool => it.on_blocking_pool(),
            Processor => Flow::from_processor(it),
            Buffer => it.buffer(size, Overflow::Backpressure),
            MapAsync => it.map_async(size, t.with(|_, x| dawdle(x))),
            TryMapAsync => it.try_map_async(size, move |x| dawdle(x).map(checked.clone())),
            ByKey => it.map_async_by_key(size, t.reading(|x| x % 4), dawdle),
            MapBlocking => it.map_blocking(size, t.mapping(move |x| x + n)),
            ScanAsync => it.scan_async(first, move |a, x| dawdle(mixed(a, x))),
            FoldAsync => it.fold_async(first, move |a, x| dawdle(mixed(a, x))),
            Concat => it.concat(other()),
            Prepend => it.prepend(other()),
            OrElse => it.or_else(other()),
            Interleave => it.interleave(other(), size),
            Zip => it.zip_with(recovered().concat(Source::repeat(first)), mixed),
            ZipAll => it.zip_all(recovered(), t.item(1), t.item(2)).map(move |(a, b)| mixed(a, b)),
            MergeSorted => it.merge_sorted(recovered()),
            FlatMapConcat =>
                it.flat_map_concat(move |x| Source::from_iter(copied(x)).try_map(checked.clone())),
            MapError => it.map_error(t.with(|_, _| "mapped")),
            Recover => it.recover(move |_| Some(last(()))),
            RecoverWith => {
                let (other, burn) = (other(), t.with(|_, other| other));
                it.recover_with(1, move |_| Some(burn(other.clone())))
            },
            Restart => Flow::restart(once, Flow::new),
            Switch => it.via(KillSwitch::single()).watch_termination(Keep::none),
        }
    }

    pub fn is_a_flow(&self) -> bool {
        !matches!(self.0, Kind::Retry)
    }

    pub fn has_a_second_source(&self) -> bool {
        use Kind::*;
        matches!(
            self.0,
            Concat | Prepend | OrElse | Interleave | Zip | ZipAll | MergeSorted | RecoverWith
        )
    }

    pub fn needs_tokio(&self) -> bool {
        use Kind::*;
        matches!(self.0, GroupedWithin | Boundary | BlockingPool | MapBlocking | Restart)
            || matches!(self.0, MapAsync | TryMapAsync | ByKey | ScanAsync | FoldAsync)
            || self.has_a_second_source() && self.1 % 2 == 1
    }

    pub fn on_model(&self, it: Stream) -> Stream {
        let &Self(kind, size, ref other) = self;
        let n = size as u64;
        let all = || it.items.iter().copied();
        let with = |items: Vec<u64>| Stream { items, end: it.end.clone() };
        let at_the_end = |result: Option<u64>| with(Vec::from_iter(result.filter(|_| !it.fails())));
        let refusing = |it: Stream| {
            let index = it.items.iter().position(|&x| x == n);
            it.cut(index, failed("refused"))
        };
        // Which of two ends at the same index comes first depends on timing, so the second input
        // of such a junction does not fail.
        let recovered =
            Vec::from_iter(other.items.iter().copied().chain(other.fails().then_some(0)));
        match kind {
            Kind::Map | Kind::MapBlocking => with(all().map(|x| x + n).collect()),
            Kind::TryMap | Kind::TryMapAsync => refusing(it),
            Kind::Resumed => with(all().filter(|&x| x != n).collect()),
            Kind::Enumerate => with((0..).zip(all()).map(|(index, x)| mix(index, x)).collect()),
            Kind::MapConcat => with(all().flat_map(copies).collect()),
            Kind::FlatMapConcat => refusing(with(all().flat_map(copies).collect())),
            Kind::Scan | Kind::ScanAsync => {
                with((0..=it.items.len()).map(|end| all().take(end).fold(n, mix)).collect())
            }
            Kind::StatefulMap => {
                let pairs = [n].into_iter().chain(all()).zip(all());
                with(pairs.map(|(a, b)| mix(a, b)).chain([all().last().unwrap_or(n)]).collect())
            }
            Kind::Intersperse => with(all().flat_map(|x| [n, x]).skip(1).collect()),
            Kind::Filter => with(all().filter(|x| x % n != 0).collect()),
            Kind::FilterMap => with(all().filter_map(|x| x.checked_sub(n * 5)).collect()),
            Kind::Take if it.items.len() < size * size - 1 => it,
            Kind::Take => {
                Stream { items: all().take(size * size - 1).collect(), end: Status::Completed }
            }
            Kind::TakeWhile => it.clone().cut(all().position(|x| x == n), Status::Completed),
            Kind::Skip => with(all().skip(size * size).collect()),
            Kind::SkipWhile => with(all().skip_while(|&x| x > n).collect()),
            Kind::Limit => {
                let message = format!("the stream has more than its limit of {} elements", n * n);
                it.cut(Some(size * size), Status::Failed(ErrorKind::LimitExceeded, message))
            }
            Kind::Dedup => {
                with(it.items.chunk_by(|a, b| a % n == b % n).map(|run| run[0] % n).collect())
            }
            Kind::Fold | Kind::FoldAsync => at_the_end(Some(all().fold(n, mix))),
            Kind::Reduce => at_the_end(all().reduce(mix)),
            Kind::Grouped | Kind::GroupedWithin => {
                with(it.items.chunks(size * size).map(digest).collect())
            }
            Kind::GroupedWeighted => with(weighted(&it.items, n * 30).map(digest).collect()),
            Kind::Sliding => with(windows(&it.items, size, 3).map(digest).collect()),
            Kind::Concat => it.then(other),
            Kind::Prepend => other.clone().then(&it),
            Kind::OrElse if it.items.is_empty() => it.then(other),
            Kind::Interleave => interleaved([&it, other], size),
            Kind::Zip => {
                let padded = recovered.into_iter().chain(std::iter::repeat(n));
                with(all().zip(padded).map(|(a, b)| mix(a, b)).collect())
            }
            Kind::ZipAll => {
                let length = it.items.len().max(if it.fails() { 0 } else { recovered.len() });
                let pair = |i| mix(*it.items.get(i).unwrap_or(&1), *recovered.get(i).unwrap_or(&2));
                with((0..length).map(pair).collect())
            }
            Kind::MergeSorted => with(merged(&it, &recovered)),
            Kind::MapError if it.fails() => Stream { end: failed("mapped"), ..it },
            Kind::Recover if it.fails() => {
                Stream { items: all().chain([n]).collect(), end: Status::Completed }
            }
            Kind::RecoverWith if it.fails() => Stream { end: Status::Completed, ..it }.then(other),
            Kind::Retry if it.fails() => with(it.items.repeat(1 + size % 3)),
            Kind::OrElse | Kind::MapError | Kind::Recover | Kind::RecoverWith | Kind::Retry => it,
            Kind::Log | Kind::Boundary | Kind::BlockingPool | Kind::Processor | Kind::Buffer => it,
            Kind::MapAsync | Kind::ByKey | Kind::Restart | Kind::Switch => it,
        }
    }
}

fn weighted(items: &[u64], weight: u64) -> impl Iterator<Item = &[u64]> {
    let mut sum = 0;
    items.split_inclusive(move |x| {
        sum += x;
        let full = sum >= weight;
        sum *= u64::from(!full);
        full
    })
}

/// A window is left out if the one before it has reached the end.
fn windows(items: &[u64], size: usize, step: usize) -> impl Iterator<Item = &[u64]> {
    let starts = (0..items.len()).step_by(step);
    let starts = starts.filter(move |&start| start == 0 || start - step + size < items.len());
    starts.map(move |start| &items[start..items.len().min(start + size)])
}

fn interleaved(streams: [&Stream; 2], segment: usize) -> Stream {
    let (mut rests, mut items) = (streams.map(|it| it.items.iter().copied()), Vec::new());
    let mut ended = [false; 2];
    for turn in [0, 1].into_iter().cycle() {
        let before = items.len();
        items.extend(rests[turn].by_ref().take(segment));
        ended[turn] = items.len() - before < segment;
        if ended[turn] && streams[turn].fails() || ended == [true; 2] {
            return Stream { items, end: streams[turn].end.clone() };
        }
    }
    unreachable!("the turns never end")
}

fn merged(left: &Stream, mut right: &[u64]) -> Vec<u64> {
    let mut items = Vec::new();
    for x in &left.items {
        let smaller = right.iter().take_while(|y| *y < x).count();
        items.extend(right[..smaller].iter().chain([x]));
        right = &right[smaller..];
    }
    items.extend(if left.fails() { &[] } else { right });
    items
}
