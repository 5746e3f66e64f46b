//! The operators with one input and one output, and what each promises.

use std::{
    iter,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::FutureExt;
use proptest::{prelude::*, sample::select};
use rs_impl::prelude::*;

use super::upset::Upset;
use crate::model::{
    op::{Op, dawdle, op},
    token::{Item, Token},
};

/// Longer than any wait, so that a timer which outlives its stream is seen.
const NEVER: Duration = Duration::from_secs(3_600);

#[derive(Clone, Debug)]
pub enum Link {
    Modelled(Op),
    /// With a small number.
    Loose(Kind, usize),
}

/// How the output of an operator follows from its input, if not exactly.
#[derive(Clone, Copy, PartialEq)]
pub enum Law {
    /// The same elements, and then the same end.
    Same,
    /// The same elements, in any order.
    Shuffled,
    /// Some of the elements, in order.
    Thinned,
    /// The first few, after which it may end of its own accord.
    Cut,
}

macro_rules! kinds {
    ($($law:ident: $($kind:ident)*;)*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Kind { $($($kind,)*)* }
        const KINDS: &[Kind] = &[$($(Kind::$kind,)*)*];
        impl Kind {
            pub fn law(self) -> Law {
                match self { $($(Self::$kind)|* => Law::$law,)* }
            }
        }
    };
}

kinds! {
    Same: Delay InitialDelay Throttle GroupedWithin Timeouts Batch Expand Stall
          AlsoTo WireTap SplitWhen SplitAfter PrefixAndTail Diamond Loop
          Restart Retry FanOut;
    Shuffled: Unordered FlatMapMerge FlatMapAsync GroupBy GroupByAsync Pool MergeLoop SlowLoop;
    Thinned: Debounce Conflate DropHead SwitchMap DivertTo;
    Cut: TakeWithin Deadline AlsoToFew Switch;
}

pub fn link() -> impl Strategy<Value = Link> {
    let modelled = op().prop_filter("a flow", Op::is_a_flow).prop_map(Link::Modelled);
    let kind = prop_oneof![6 => select(KINDS), 1 => select(&[Kind::Switch, Kind::Stall][..])];
    prop_oneof![3 => modelled, 2 => (kind, 1..9_usize).prop_map(|(kind, n)| Link::Loose(kind, n))]
}

/// One that drops no element.
pub fn lossless_link() -> impl Strategy<Value = Link> {
    let kinds = KINDS.iter().copied().filter(|it| matches!(it.law(), Law::Same | Law::Shuffled));
    (select(Vec::from_iter(kinds)), 1..9_usize).prop_map(|(kind, n)| Link::Loose(kind, n))
}

impl Link {
    /// Whether a failure may cost elements that came before it: a merge then cancels its other
    /// inputs, a loop its way back, and a prefix is not emitted.
    pub fn is_hasty(&self) -> bool {
        use Kind::*;
        matches!(
            self,
            Self::Loose(
                GroupBy | GroupByAsync | Pool | Loop | MergeLoop | SlowLoop | PrefixAndTail,
                _
            )
        )
    }

    pub fn needs_tokio(&self) -> bool {
        use Kind::*;
        match self {
            Self::Modelled(op) => op.needs_tokio(),
            Self::Loose(kind, _) => {
                matches!(kind, Delay | InitialDelay | Throttle | GroupedWithin | Timeouts)
                    || matches!(kind, Debounce | TakeWithin | Deadline | Restart | SlowLoop)
                    || matches!(kind, Unordered | FlatMapAsync | GroupByAsync | Pool)
            }
        }
    }

    pub fn flow(&self, t: &Token, upset: &Arc<Upset>) -> BoxFlow<Item, Item> {
        let (kind, size) = match self {
            Self::Modelled(op) => return op.flow(t).unwrap().boxed(),
            &Self::Loose(kind, size) => (kind, size),
        };
        let (it, n, same) = (Flow::<Item>::new(), size as u64, t.mapping(|x| x));
        let (tick, rarely) = (Duration::from_micros(100 * n), t.reading(move |x| x % (n + 1) == 0));
        let (key, all) = (t.reading(move |x| x % n), t.with(|_, all: Vec<Item>| all));
        let (filler, upset) = (t.item(0), upset.clone());
        macro_rules! boxed {
            ($($kind:ident => $flow:expr,)*) => {
                match kind {
                    $(Kind::$kind => $flow.substream_timeout(NEVER).map_mat(drop).boxed()),*
                }
            };
        }
        boxed! {
            Delay => it.delay(tick),
            InitialDelay => it.initial_delay(tick),
            Throttle => it.throttle_with(Rate::new(500, tick), key),
            GroupedWithin => it.grouped_within(size * size, tick).map_concat(all),
            Timeouts => {
                let kept_alive = it.keep_alive(NEVER, move || filler.clone());
                kept_alive.initial_timeout(NEVER).idle_timeout(NEVER).backpressure_timeout(NEVER)
            },
            Batch => {
                let add = move |batch: Vec<_>, x| batch.into_iter().chain([same(x)]).collect();
                it.batch(n, |x| vec![x], add).map_concat(all)
            },
            Expand => it.expand(move |x| iter::once(same(x))),
            // Only the upset can end this stream, so it must really get through.
            Stall => it.concat(Source::lazy(move || {
                if !upset.ends_everything() {
                    return Source::empty().boxed();
                }
                upset.due.notify_one();
                Source::never().boxed()
            })),
            AlsoTo => it.also_to(Sink::for_each(t.with(|_, _| ()))),
            WireTap => it.wire_tap(Flow::new().take(n * n).to(Sink::last_option())),
            SplitWhen => it.split_when(rarely).concat_substreams(move |it| it.map(same.clone())),
            SplitAfter => it.split_after(rarely).concat_substreams(move |it| it.map(same.clone())),
            PrefixAndTail => it.prefix_and_tail(size).concat_substreams(move |(head, tail)| {
                Source::from_iter(all(head)).concat(tail)
            }),
            Diamond => Graph::build_once(|g| {
                let (input, [left, right]) = g.broadcast(["left", "right"]);
                let ((first, second), output) = g.zip_with(Keep::left);
                g.add(left.buffer(size, Overflow::Backpressure).to(first));
                g.add(right.map(same).to(second));
                (input, output, ())
            }).unwrap(),
            // Each element waits for the one before it to come round.
            Loop => Graph::build_once(|g| {
                let ((input, again), pairs) = g.zip_with(Keep::left);
                let (fork, [output, back]) = g.broadcast(["output", "back"]);
                g.add(pairs.map(same).to(fork));
                g.add(back.prepend(Source::single(filler)).to(again));
                (input, output, ())
            }).unwrap(),
            MergeLoop => it.map(same).via(laps(Flow::new().boxed())),
            SlowLoop => it.map(same).via(laps(Flow::new().delay(tick).boxed())),
            Restart => it.via(Flow::restart(Backoff::new(tick, tick), Flow::new)).map(same),
            // The first attempt at each element fails.
            Retry => it.map(same).flat_map_concat(|x| {
                let has_failed = Arc::new(AtomicBool::new(false));
                let attempt = move |x| if has_failed.swap(true, Relaxed) { Ok(x) } else { Err("refused") };
                Source::single(x).try_map(attempt).retry(1)
            }),
            FanOut => {
                let side = || Sink::for_each(t.with(|_, _| ()));
                it.also_to(Sink::combine(Sink::broadcast([side(), side()]), Sink::balance([side(), side()])))
            },
            Pool => Graph::build_once(|g| {
                let ((input, workers), (results, output)) = (g.balance(3), g.merge(3));
                for (worker, result) in workers.into_iter().zip(results) {
                    g.add(worker.async_boundary(size).map(same.clone()).to(result));
                }
                (input, output, ())
            }).unwrap(),
            Unordered => it.map_async_unordered(size, move |x| dawdle(x).map(same.clone())),
            FlatMapMerge => it.grouped(size).flat_map_merge(size, move |group| {
                Source::from_iter(all(group)).map(same.clone())
            }),
            FlatMapAsync => it.grouped(size * size).flat_map_merge(size, move |group| {
                Source::from_iter(all(group)).map(same.clone()).async_boundary(size)
            }),
            GroupBy => it.group_by(size, key).merge_substreams(move |it| it.1.map(same.clone())),
            GroupByAsync => it.group_by(size, key).merge_substreams(move |(_, group)| {
                group.async_boundary(size).map(same.clone())
            }),
            Debounce => it.debounce(tick),
            Conflate => it.conflate(t.joining(|_, last| last)),
            DropHead => it.buffer(size, Overflow::DropHead),
            SwitchMap => it.grouped(size).switch_map(move |group| Source::from_iter(all(group))),
            DivertTo => it.divert_to(Sink::ignore(), rarely),
            TakeWithin => it.take_within(tick),
            Deadline => it.completion_timeout(tick),
            AlsoToFew => it.also_to(Flow::new().take(n * n).to(Sink::ignore())),
            Switch => upset.switch.flow(),
        }
    }
}

/// Sends each element round up to two times.
fn laps(way_back: BoxFlow<(Item, u64), (Item, u64)>) -> BoxFlow<Item, Item> {
    let graph = Graph::build_once(|g| {
        let ([new, again], all) = g.merge(["new", "again"]);
        let (sort, [done, back]) =
            g.partition(["done", "back"], |it: &(Item, u64)| usize::from(it.1 > 0));
        g.add(all.to(sort));
        g.add(back.map(|(x, laps)| (x, laps - 1)).via(way_back).to(again));
        let enter = Flow::new().map(|x: Item| (x.0 % 3, x)).map(|(laps, x)| (x, laps));
        (enter.to(new), done.map(|it| it.0), ())
    });
    graph.unwrap().boxed()
}
