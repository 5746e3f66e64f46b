use std::{convert::identity, future::ready, iter, time::Duration};

use rs_impl::prelude::*;
use tracing::Level;

/// One operator, set up to pass its elements on unchanged. A new operator gets a row below.
pub struct Case<T = u64> {
    pub name: &'static str,
    pub flow: BoxCloneFlow<T, T>,
    /// The most elements that it keeps beyond those that downstream has requested.
    pub holds: u64,
    /// It takes elements that downstream has not requested.
    pub prefetches: bool,
    /// The most requested elements that may wait in it, on their way from one stage to the next.
    pub hands_over: u64,
    pub needs_tokio: bool,
    /// It has an element of its own before the first of upstream's, which the row filters out.
    pub leads: bool,
    /// A decider can have it go on after its closure has panicked.
    pub supervised: bool,
}

pub trait Item: Clone + Ord + std::fmt::Debug + Send + 'static {}
impl<T: Clone + Ord + std::fmt::Debug + Send + 'static> Item for T {}

/// What the documentation allows an operator that joins or hands over streams.
const PREFETCH: u64 = 256;
const BATCH: u64 = 1_024;
const BUFFER: u64 = 64;
const NEVER: Duration = Duration::MAX;

pub fn every_operator() -> Vec<Case> {
    every_operator_of()
}

pub fn every_operator_of<T: Item>() -> Vec<Case<T>> {
    [plain(), timed(), joining(), branching(), closures(|_| {})].into_iter().flatten().collect()
}

/// The operators that run a user's code. Each calls `look` from there, once for each element.
pub fn every_closure(look: fn(&u64)) -> Vec<Case> {
    closures(look)
}

fn plain<T: Item>() -> Vec<Case<T>> {
    let flow = Flow::<T>::new;
    let once = Backoff::new(NEVER, NEVER).max_restarts(0);
    vec![
        Case::new("identity", flow()),
        Case::new("take", flow().take(u64::MAX)),
        Case::new("skip", flow().skip(0)),
        Case::new("skip_while", flow().skip_while(|_| false)),
        Case::new("limit", flow().limit(u64::MAX)),
        Case::new("dedup", flow().enumerate().dedup().map(|(_, item)| item)).holding(1),
        Case::new("log", flow().log("table").log_level(Level::TRACE)),
        Case::new("map_error", flow().map_error(identity)),
        Case::new("KillSwitch", KillSwitch::single()),
        Case::new("watch_termination", flow().watch_termination(Keep::none)),
        Case::new("from_processor", Flow::from_processor(flow())).handing_over(BATCH),
        Case::new("recover", flow().recover(|_| None)),
        Case::new("recover_with", flow().recover_with(1, |_| None::<BoxSource<T>>)),
        Case::new("intersperse", flow().map(Some).intersperse(None).filter_map(identity))
            .holding(1),
        Case::new("grouped", flow().grouped(1).map(only)),
        Case::new("sliding", flow().sliding(1, 1).map(only)),
        Case::new("buffer", flow().buffer(16, Overflow::Backpressure)).prefetching(16),
        Case::new("batch", flow().batch(1, identity, Keep::left))
            .prefetching(1)
            .handing_over(PREFETCH),
        Case::new("async_boundary", flow().async_boundary(16)).prefetching(16).on_tokio(),
        Case::new("on_blocking_pool", flow().on_blocking_pool()).prefetching(2 * BUFFER).on_tokio(),
        Case::new("restart", Flow::restart(once, flow)).handing_over(PREFETCH).on_tokio(),
    ]
}

fn timed<T: Item>() -> Vec<Case<T>> {
    let flow = Flow::<T>::new;
    let on_tokio = [
        Case::new("grouped_within", flow().grouped_within(1, NEVER).map(only)).prefetching(1),
        Case::new("throttle", flow().throttle(u64::MAX, Duration::from_nanos(1))),
        Case::new("delay", flow().delay(Duration::ZERO)).prefetching(BUFFER),
        Case::new("initial_delay", flow().initial_delay(Duration::ZERO)),
        Case::new("take_within", flow().take_within(NEVER)),
        Case::new("keep_alive", flow().keep_alive(NEVER, || unreachable!())).prefetching(1),
        Case::new("initial_timeout", flow().initial_timeout(NEVER)),
        Case::new("idle_timeout", flow().idle_timeout(NEVER)),
        Case::new("completion_timeout", flow().completion_timeout(NEVER)),
        Case::new("backpressure_timeout", flow().backpressure_timeout(NEVER)),
    ];
    let inline = Case::new("skip_within", flow().skip_within(Duration::ZERO));
    on_tokio.map(Case::on_tokio).into_iter().chain([inline]).collect()
}

fn joining<T: Item>() -> Vec<Case<T>> {
    let (flow, none) = (Flow::<T>::new, Source::<T>::empty);
    let zip_all = flow().map(Some).zip_all(Source::empty(), None, ()).filter_map(|pair| pair.0);
    let zip_latest = flow().zip_latest(Source::single(())).map(|pair| pair.0);
    vec![
        Case::new("concat", flow().concat(none())),
        Case::new("prepend", flow().prepend(none())),
        Case::new("or_else", flow().or_else(none())),
        Case::new("interleave", flow().interleave(none(), 2)).prefetching(PREFETCH),
        Case::new("merge", flow().merge(none())).prefetching(PREFETCH),
        Case::new("merge_sorted", flow().merge_sorted(none())).prefetching(PREFETCH),
        Case::new("zip_all", zip_all).prefetching(PREFETCH),
        Case::new("zip_latest", zip_latest).prefetching(1 + PREFETCH),
    ]
}

fn branching<T: Item>() -> Vec<Case<T>> {
    let flow = Flow::<T>::new;
    let diamond = Graph::build(|g| {
        let (input, [left, right]) = g.broadcast(["left", "right"]);
        let ((first, second), output) = g.zip_with(Keep::left);
        g.add(left.to(first));
        g.add(right.map(drop).to(second));
        (input, output, ())
    });
    let pool = Graph::build(|g| {
        let ((input, [worker]), ([result], output)) = (g.balance(["one"]), g.merge(["one"]));
        g.add(worker.to(result));
        (input, output, ())
    });
    vec![
        Case::new("also_to", flow().also_to(Sink::ignore())).handing_over(PREFETCH),
        Case::new("wire_tap", flow().wire_tap(Sink::ignore())).handing_over(PREFETCH),
        Case::new("broadcast and zip", diamond.unwrap()).prefetching(2 * BUFFER + PREFETCH),
        Case::new("balance and merge", pool.unwrap()).prefetching(PREFETCH),
    ]
}

fn closures<T: Item>(look: fn(&T)) -> Vec<Case<T>> {
    let flow = Flow::<T>::new;
    let rejects = move |item: &T| {
        look(item);
        false
    };
    let pass = move |item| {
        look(&item);
        item
    };
    let keep = move |item: &T| {
        look(item);
        true
    };
    let weigh = move |item: &T| u64::from(keep(item));
    let later = move |item| async move { pass(item) };
    let scan = flow().scan(None, move |_, item| Some(pass(item)));
    let scan_async = flow().scan_async(None, move |_, item| async move { Some(pass(item)) });
    let stateful = flow().stateful_map(|| (), move |(), item| pass(item), |()| None);
    let throttle = flow().throttle_with(Rate::new(u64::MAX, Duration::from_nanos(1)), weigh);
    let outer = flow().flat_map_merge(1, move |item| Source::single(pass(item)));
    let inner = flow().flat_map_concat(move |item| Source::from_iter(iter::once(item).map(pass)));
    let zip = flow().zip_with(Source::repeat(()), move |item, ()| pass(item));
    let calls = [
        Case::new("map_async", flow().map_async(4, move |item| ready(pass(item)))),
        Case::new("map_async's future", flow().map_async(4, later)),
        Case::new(
            "try_map_async",
            flow().try_map_async(4, move |it| ready(Ok::<_, Error>(pass(it)))),
        ),
        Case::new("map_async_unordered", flow().map_async_unordered(4, later)),
        Case::new("map_async_by_key", flow().map_async_by_key(4, |_| (), later)),
        Case::new("map_async_by_key's key", flow().map_async_by_key(4, keep, ready)),
        Case::new("map_blocking", flow().map_blocking(4, pass)),
        Case::new("scan_async", scan_async.filter_map(identity)).leading(),
    ];
    let mut cases = vec![
        Case::new("map", flow().map(pass)),
        Case::new("try_map", flow().try_map(move |item| Ok::<_, Error>(pass(item)))),
        Case::new("inspect", flow().inspect(look)),
        Case::new("filter", flow().filter(keep)),
        Case::new("filter_map", flow().filter_map(move |item| Some(pass(item)))),
        Case::new("take_while", flow().take_while(keep)),
        Case::new("map_concat", flow().map_concat(move |item| [pass(item)])),
        Case::new("map_concat's iterator", flow().map_concat(move |it| iter::once(it).map(pass))),
        Case::new("scan", scan.filter_map(identity)).holding(1).leading(),
        Case::new("stateful_map", stateful),
        Case::new("grouped_weighted", flow().grouped_weighted(1, weigh).map(only)),
        Case::new("throttle's cost", throttle).on_tokio(),
        Case::new("expand", flow().expand(move |item| [pass(item)])).prefetching(2),
        Case::new("flat_map_merge", outer).prefetching(1),
        Case::new("flat_map_concat's stream", inner).unsupervised(),
        Case::new("zip_with", zip).prefetching(PREFETCH).unsupervised(),
        Case::new("divert_to", flow().divert_to(Sink::ignore(), rejects)).prefetching(1 + PREFETCH),
        Case::new("group_by", flow().group_by(1, rejects).merge_substreams(|it| it.1))
            .prefetching(1 + 3 * PREFETCH),
        Case::new("split_when", flow().split_when(rejects).concat_substreams(identity))
            .prefetching(1 + 3 * PREFETCH),
    ];
    cases.extend(calls.map(|case| case.prefetching(4).on_tokio()));
    cases
}

fn only<T>(mut group: Vec<T>) -> T {
    group.remove(0)
}

impl<T: Send + 'static> Case<T> {
    fn new(name: &'static str, flow: Flow<T, T, impl FlowDef<T, Item = T> + Clone>) -> Self {
        Self {
            name,
            flow: flow.map_mat(drop).boxed_clone(),
            holds: 0,
            hands_over: 0,
            prefetches: false,
            needs_tokio: false,
            leads: false,
            supervised: true,
        }
    }

    /// Whether a timer may end its stream, or add to it.
    pub fn has_a_deadline(&self) -> bool {
        self.name.ends_with("_timeout") || ["take_within", "keep_alive"].contains(&self.name)
    }

    fn holding(self, holds: u64) -> Self {
        Self { holds, ..self }
    }

    fn prefetching(self, holds: u64) -> Self {
        Self { holds, prefetches: true, ..self }
    }

    fn handing_over(self, hands_over: u64) -> Self {
        Self { hands_over, ..self }
    }

    fn on_tokio(self) -> Self {
        Self { needs_tokio: true, ..self }
    }

    fn leading(self) -> Self {
        Self { leads: true, ..self }
    }

    fn unsupervised(self) -> Self {
        Self { supervised: false, ..self }
    }
}
