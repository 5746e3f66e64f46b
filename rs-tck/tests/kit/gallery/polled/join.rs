//! A future that joins any number of fallible futures, and gives their outputs in order.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::{io, mem};

use futures::{FutureExt, future::FusedFuture};
use rs_tck::{Element, TryLater};

use super::super::{Rules, Specimen};
use super::Wraps;
use Fault::*;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    WaitsWithNoInputs,
    /// Looks at no more than 1,024 inputs in a poll, and does not ask for another.
    BudgetWithoutWake,
    KeepsFirstWaker,
    PollsFinishedInputs,
    OrderOfCompletion,
    SkipsErrors,
    LeaksOutputsIfCancelled,
    LeaksOutputsOnError,
    TerminatedOnceStarted,
}

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    OneAtATime,
}

pub struct Join {
    fault: Option<Fault>,
    quirk: Option<Quirk>,
    /// Each input, and whether it has finished.
    inputs: Vec<(TryLater, bool)>,
    outputs: Vec<(usize, Element)>,
    first_waker: Option<Waker>,
    done: bool,
}

impl Future for Join {
    type Output = io::Result<Vec<Element>>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.get_mut();
        let has = |fault| this.fault == Some(fault);
        let first = this.first_waker.get_or_insert_with(|| cx.waker().clone());
        let cx = &mut Context::from_waker(if has(KeepsFirstWaker) { first } else { cx.waker() });
        let budget = if has(BudgetWithoutWake) { 1024 } else { usize::MAX };
        let inputs = this.inputs.iter_mut().enumerate();
        let unfinished = inputs.filter(|(_, (_, finished))| !finished || has(PollsFinishedInputs));
        for (index, (input, finished)) in unfinished.take(budget) {
            let polled = input.poll_unpin(cx);
            *finished |= polled.is_ready();
            match polled {
                Poll::Ready(Ok(element)) => this.outputs.push((index, element)),
                Poll::Ready(Err(_)) if has(SkipsErrors) => {}
                Poll::Ready(Err(error)) => {
                    this.done = true;
                    return Poll::Ready(Err(error));
                }
                Poll::Pending if this.quirk == Some(Quirk::OneAtATime) => break,
                Poll::Pending => {}
            }
        }
        let waits = this.inputs.is_empty() && has(WaitsWithNoInputs);
        if waits || this.inputs.iter().any(|(_, finished)| !finished) {
            return Poll::Pending;
        }
        if !has(OrderOfCompletion) {
            this.outputs.sort_by_key(|(index, _)| *index);
        }
        this.done = true;
        Poll::Ready(Ok(this.outputs.drain(..).map(|(_, element)| element).collect()))
    }
}

impl FusedFuture for Join {
    fn is_terminated(&self) -> bool {
        self.done || self.fault == Some(TerminatedOnceStarted) && !self.outputs.is_empty()
    }
}

impl Drop for Join {
    fn drop(&mut self) {
        let leak = if self.done { LeaksOutputsOnError } else { LeaksOutputsIfCancelled };
        if self.fault == Some(leak) {
            mem::forget(mem::take(&mut self.outputs));
        }
    }
}

pub fn joins() -> Vec<Wraps<Vec<TryLater>, Join>> {
    let specimen = |name, rules: Rules, fault, quirk| -> Wraps<Vec<_>, _> {
        let make = move |inputs: Vec<_>| {
            let inputs = inputs.into_iter().map(|input| (input, false)).collect();
            Join { fault, quirk, inputs, outputs: Vec::new(), first_waker: None, done: false }
        };
        Specimen { name, rules, racy: false, make: Arc::new(make) }
    };
    let faulty = |name, rules: Rules, fault| specimen(name, rules, Some(fault), None);
    vec![
        specimen("plain_join", &[], None, None),
        specimen("join_awaits_one_at_a_time", &[], None, Some(Quirk::OneAtATime)),
        faulty("join_of_nothing_never_finishes", &["P1", "1.5"], WaitsWithNoInputs),
        faulty("join_stops_after_1024_inputs", &["P1"], BudgetWithoutWake),
        faulty("join_keeps_its_first_waker", &["P2"], KeepsFirstWaker),
        faulty("join_polls_finished_inputs", &["2.4"], PollsFinishedInputs),
        faulty("join_gives_the_order_of_completion", &["R4"], OrderOfCompletion),
        faulty("join_skips_errors", &["4.2"], SkipsErrors),
        faulty("join_leaks_its_outputs_if_cancelled", &["P5"], LeaksOutputsIfCancelled),
        faulty("join_leaks_its_outputs_on_an_error", &["P5"], LeaksOutputsOnError),
        faulty("join_is_terminated_with_its_first_output", &["P7"], TerminatedOnceStarted),
    ]
}
