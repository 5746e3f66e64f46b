//! An async method that gives the next element, and must lose none if its future is dropped.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;

use futures::{FutureExt, StreamExt, stream::Peekable};
use rs_tck::{Element, Feed, Later};
use tokio::task::yield_now;

use super::super::{RUNAWAY_LIMIT, Rules, Specimen};
use super::Wraps;
use Fault::*;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// Moves the unfinished work out of `self` to await it.
    TakesWorkOut,
    /// Takes its work out, and then waits for the next element to start on.
    StartsNextFirst,
    /// Waits for the element after, with this one in a local.
    LooksAhead,
    /// Gives other tasks a turn once in so many calls, with the element in a local.
    YieldsEvery(u64),
    PrefetchesAll,
}

pub struct Worker {
    fault: Option<Fault>,
    input: Peekable<Feed>,
    /// Kept here, so that the next call can go on with it.
    work: VecDeque<Later>,
}

impl Worker {
    pub async fn next(&mut self) -> Option<Element> {
        if self.work.is_empty() {
            self.work.push_back(self.input.next().await?.later());
        }
        while self.fault == Some(PrefetchesAll)
            && self.work.len() < RUNAWAY_LIMIT as usize
            && let Some(Some(element)) = self.input.next().now_or_never()
        {
            self.work.push_back(element.later());
        }
        if self.fault == Some(TakesWorkOut) {
            return Some(self.work.pop_front()?.await);
        }
        if self.fault == Some(StartsNextFirst) {
            let work = self.work.pop_front()?;
            self.work.extend(self.input.next().await.map(Element::later));
            return Some(work.await);
        }
        let element = self.work.front_mut()?.await;
        drop(self.work.pop_front());
        if self.fault == Some(LooksAhead) {
            Pin::new(&mut self.input).peek().await;
        }
        if matches!(self.fault, Some(YieldsEvery(n)) if element.index() % n == n - 1) {
            yield_now().await;
        }
        Some(element)
    }
}

pub fn methods() -> Vec<Wraps<Feed, Worker>> {
    let specimen = |name, rules: Rules, fault| -> Wraps<_, _> {
        let make = Arc::new(move |input: Feed| Worker {
            fault,
            input: input.peekable(),
            work: VecDeque::new(),
        });
        Specimen { name, rules, racy: false, make }
    };
    vec![
        specimen("method_keeps_its_work_in_its_owner", &[], None),
        specimen("method_takes_its_work_out", &["P3"], Some(TakesWorkOut)),
        specimen("method_starts_its_next_work_first", &["P3"], Some(StartsNextFirst)),
        specimen("method_looks_ahead_holding_its_element", &["P3"], Some(LooksAhead)),
        specimen("method_yields_holding_every_64th", &["P3"], Some(YieldsEvery(64))),
        specimen("method_yields_holding_each_element", &["P3"], Some(YieldsEvery(1))),
        specimen("method_prefetches_without_bound", &["P4"], Some(PrefetchesAll)),
    ]
}
