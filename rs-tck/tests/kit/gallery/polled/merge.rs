//! A merge that gives each input a waker of its own, and polls only those in its ready queue.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use futures::{Stream, StreamExt, task::AtomicWaker};
use rs_tck::{Element, Feed};

use super::super::{Rules, Specimen, lock, race::Gap};
use super::{Wraps, yield_now};
use Fault::*;

/// How many inputs one poll tries before it yields.
const BUDGET: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    WaitsWithNoInputs,
    EndsWithFirstInput,
    /// As if the ready set were the bits of a `u64`.
    IndexWrapsAt64,
    BudgetWithoutWake,
    /// An input stays in the queue while it is polled, so a wake-up in that time is ignored.
    DequeuesAfterPoll,
    /// Takes an input that is back in the queue after giving an item for one that it need not poll.
    ForgetsInputWokenWithItem,
    RegistersAfterDraining,
    WakesBeforeQueueing,
    /// Reads the queue and then resets it, under two locks.
    ClearsQueueAfterCheck,
}

#[derive(Default)]
struct Ready {
    fault: Option<Fault>,
    queue: Mutex<VecDeque<usize>>,
    task: AtomicWaker,
    gap: Gap,
}

impl Ready {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    /// Returns false if the input was in the queue already.
    fn push(&self, index: usize) -> bool {
        let mut queue = lock(&self.queue);
        let new = !queue.contains(&index);
        queue.extend(new.then_some(index));
        new
    }

    fn remove(&self, index: usize) {
        lock(&self.queue).retain(|it| *it != index);
    }
}

struct InputWaker(Arc<Ready>, usize);

impl Wake for InputWaker {
    fn wake(self: Arc<Self>) {
        let Self(ready, index) = &*self;
        if ready.has(WakesBeforeQueueing) {
            ready.task.wake();
            ready.push(*index);
        } else if ready.push(if ready.has(IndexWrapsAt64) { index % 64 } else { *index }) {
            ready.task.wake();
        }
    }
}

pub struct Merge {
    ready: Arc<Ready>,
    /// `None` for an input that has ended.
    inputs: Vec<Option<(Feed, Waker)>>,
    live: usize,
}

impl Merge {
    fn new(inputs: Vec<Feed>, fault: Option<Fault>) -> Self {
        let live = inputs.len();
        let queue = Mutex::new((0..live).collect());
        let ready = Arc::new(Ready { fault, queue, ..Ready::default() });
        let waker = |index| Waker::from(Arc::new(InputWaker(ready.clone(), index)));
        let inputs = inputs.into_iter().zip(0..).map(|(it, i)| Some((it, waker(i)))).collect();
        Self { ready, inputs, live }
    }

    fn poll_input(&mut self, index: usize) -> Option<Element> {
        let ready = &self.ready;
        if !ready.has(DequeuesAfterPoll) {
            ready.remove(index);
        }
        let input = self.inputs[index].as_mut();
        let polled = input.map(|(it, waker)| it.poll_next_unpin(&mut Context::from_waker(waker)));
        if ready.has(DequeuesAfterPoll) {
            ready.remove(index);
        }
        match polled? {
            Poll::Ready(Some(element)) => {
                // It may have more, and has not promised a wake-up.
                if !ready.push(index) && ready.has(ForgetsInputWokenWithItem) {
                    ready.remove(index);
                }
                return Some(element);
            }
            Poll::Ready(None) => {
                self.inputs[index] = None;
                self.live = if ready.has(EndsWithFirstInput) { 0 } else { self.live - 1 };
            }
            Poll::Pending => {}
        }
        None
    }
}

impl Stream for Merge {
    type Item = Element;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Element>> {
        let ready = self.ready.clone();
        if !ready.has(RegistersAfterDraining) {
            ready.task.register(cx.waker());
        }
        for _ in 0..BUDGET {
            if self.live == 0 && !(self.inputs.is_empty() && ready.has(WaitsWithNoInputs)) {
                return Poll::Ready(None);
            }
            let Some(index) = lock(&ready.queue).front().copied() else {
                if ready.has(RegistersAfterDraining) {
                    // Cloned first: `register` makes up for a wake-up that comes while it clones.
                    let waker = cx.waker().clone();
                    ready.task.register(&waker);
                }
                if ready.has(ClearsQueueAfterCheck) {
                    ready.gap.widen();
                    lock(&ready.queue).clear();
                }
                return Poll::Pending;
            };
            if let Some(element) = self.poll_input(index) {
                return Poll::Ready(Some(element));
            }
        }
        if ready.has(BudgetWithoutWake) { Poll::Pending } else { yield_now(cx) }
    }
}

pub fn merges() -> Vec<Wraps<Vec<Feed>, Merge>> {
    let specimen = |name, rules: Rules, fault| -> Wraps<_, _> {
        Specimen { name, rules, racy: false, make: Arc::new(move |it| Merge::new(it, fault)) }
    };
    let faulty = |name, rules: Rules, fault| specimen(name, rules, Some(fault));
    vec![
        specimen("plain_merge", &[], None),
        faulty("merge_of_nothing_never_ends", &["1.5", "P1"], WaitsWithNoInputs),
        faulty("merge_ends_with_its_first_input", &["R4"], EndsWithFirstInput),
        faulty("merge_confuses_inputs_beyond_64", &["P1"], IndexWrapsAt64),
        faulty("merge_yields_without_a_wake_after_100_inputs", &["P1"], BudgetWithoutWake),
        faulty("merge_ignores_a_wake_during_a_poll", &["P1"], DequeuesAfterPoll),
        faulty("merge_forgets_an_input_woken_with_an_item", &["P1"], ForgetsInputWokenWithItem),
        faulty("merge_registers_after_draining", &["P1"], RegistersAfterDraining),
        faulty("merge_wakes_before_it_queues", &["P1"], WakesBeforeQueueing),
        faulty("merge_clears_its_queue_after_its_check", &["P1"], ClearsQueueAfterCheck).racy(),
    ]
}
