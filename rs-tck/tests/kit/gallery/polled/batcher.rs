//! An adaptor that holds elements until it has a batch or its time is up, and then gives them one
//! by one.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures::{FutureExt, Stream, StreamExt};
use rs_tck::{Element, Feed};
use tokio::time::{Instant, Sleep, sleep, sleep_until};

use super::super::{RUNAWAY_LIMIT, Rules, Specimen};
use super::{Wraps, yield_now};
use Fault::*;

const SIZE: usize = 8;
const WAIT: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// Compares the deadline with the clock, which arranges no wake-up.
    TimerNeverPolled,
    TimerWithNoopWaker,
    TimerKeepsFirstWaker,
    TopUpWithNoopWaker,
    /// `top_up` makes a new timer, which does not know the waker.
    TopUpReplacesTimer,
    SpinsWhileEmpty,
    RecordsIdlePolls,
}

pub struct Batcher {
    fault: Option<Fault>,
    /// `None` once it has ended.
    input: Option<Feed>,
    batch: VecDeque<Element>,
    /// The batch is closed, and is being given out.
    due: bool,
    /// Runs from the first element of a batch.
    timer: Option<Pin<Box<Sleep>>>,
    waker: Waker,
    timer_waker: Option<Waker>,
    idle_polls: Vec<Instant>,
}

impl Batcher {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    /// Takes what the input has ready, outside a poll.
    pub fn top_up(&mut self) {
        let noop = self.has(TopUpWithNoopWaker);
        if self.fill(&if noop { Waker::noop().clone() } else { self.waker.clone() }) {
            self.waker.wake_by_ref();
        }
        if self.has(TopUpReplacesTimer) {
            self.timer = self.timer.take().map(|old| Box::pin(sleep_until(old.deadline())));
        }
    }

    /// Returns whether the input gave anything, or ended.
    fn fill(&mut self, waker: &Waker) -> bool {
        let mut changed = false;
        while !self.due
            && let Some(input) = &mut self.input
            && let Poll::Ready(next) = input.poll_next_unpin(&mut Context::from_waker(waker))
        {
            match next {
                Some(element) => self.batch.push_back(element),
                None => self.input = None,
            }
            self.due = self.batch.len() == SIZE || self.input.is_none();
            changed = true;
        }
        changed
    }

    fn is_time_up(&mut self, cx: &Context<'_>) -> bool {
        let timer = self.timer.get_or_insert_with(|| Box::pin(sleep(WAIT)));
        let waker = match self.fault {
            Some(TimerNeverPolled) => return timer.deadline() <= Instant::now(),
            Some(TimerWithNoopWaker) => Waker::noop(),
            Some(TimerKeepsFirstWaker) => self.timer_waker.get_or_insert(cx.waker().clone()),
            _ => cx.waker(),
        };
        timer.poll_unpin(&mut Context::from_waker(waker)).is_ready()
    }
}

impl Stream for Batcher {
    type Item = Element;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Element>> {
        self.waker.clone_from(cx.waker());
        self.fill(cx.waker());
        if self.due || !self.batch.is_empty() && self.is_time_up(cx) {
            let next = self.batch.pop_front();
            self.due = !self.batch.is_empty() || self.input.is_none();
            (self.timer, self.timer_waker) = (None, None);
            return Poll::Ready(next);
        }
        if self.has(RecordsIdlePolls) && self.idle_polls.len() < RUNAWAY_LIMIT as usize {
            self.idle_polls.push(Instant::now());
        }
        if self.has(SpinsWhileEmpty) && self.batch.is_empty() {
            return yield_now(cx);
        }
        Poll::Pending
    }
}

pub fn batchers() -> Vec<Wraps<Feed, Batcher>> {
    let specimen = |name, rules: Rules, fault| -> Wraps<_, _> {
        let make = move |input| Batcher {
            fault,
            input: Some(input),
            batch: VecDeque::new(),
            due: false,
            timer: None,
            waker: Waker::noop().clone(),
            timer_waker: None,
            idle_polls: Vec::new(),
        };
        Specimen { name, rules, racy: false, make: Arc::new(make) }
    };
    let faulty = |name, rules: Rules, fault| specimen(name, rules, Some(fault));
    vec![
        specimen("plain_batcher", &[], None),
        faulty("batcher_never_polls_its_timer", &["P12", "P1"], TimerNeverPolled),
        faulty("batcher_polls_its_timer_with_a_noop_waker", &["P12", "P1"], TimerWithNoopWaker),
        faulty("batcher_timer_keeps_its_first_waker", &["P2", "P12"], TimerKeepsFirstWaker),
        faulty("batcher_method_polls_with_a_noop_waker", &["P1", "P2"], TopUpWithNoopWaker),
        faulty("batcher_method_replaces_its_timer", &["P1", "P12"], TopUpReplacesTimer),
        faulty("batcher_spins_while_empty", &["P10"], SpinsWhileEmpty),
        faulty("batcher_records_every_idle_poll", &["P11"], RecordsIdlePolls),
    ]
}
