use std::mem;

use rs_api::{Error, Publisher, Subscriber};

use super::{Inner, Merged, merged};
use crate::{
    Operators, Source,
    blueprint::{Then, picture::Label},
    engine::{Context, Inlet, InletSet, Stage, Step, Streams},
    source::{FromIter, iterating},
};

impl<T: Send + 'static> Source<T> {
    /// [Merges](crate::CombineOps::merge) any number of streams. With none, it completes at once.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let all = Source::merge_all([1, 2, 3].map(Source::single));
    /// assert_eq!(all.run_fold(0, |sum, x| sum + x).await?, 6);
    /// # Ok(()) }
    /// ```
    #[doc(alias("mergeAll", "select_all", "combine"))]
    pub fn merge_all<P>(
        streams: impl IntoIterator<Item = P>,
    ) -> Source<T, Then<FromIter<Vec<P>>, Merged<P, fn(P) -> P, T>>>
    where
        P: Publisher<Item = T> + Send + 'static,
    {
        let merge = merged(Inner::Sources, usize::MAX, std::convert::identity as _);
        iterating(Label::UNSEEN, Vec::from_iter(streams)).then("merge_all", merge)
    }
}

/// Which input goes next, of those that have elements.
pub enum Order {
    /// Each in turn emits what it has.
    Fair,
    /// The first, and otherwise as `Fair`.
    FirstPreferred,
    /// Each in turn emits so many.
    Shares(Vec<usize>),
}

pub struct Merge<T> {
    order: Order,
    /// Until the first step.
    unseated: Vec<Inlet<T>>,
    inlets: InletSet<T>,
    /// The inputs that close a loop.
    feedback: Vec<usize>,
}

impl<T> Merge<T> {
    pub fn new(order: Order, unseated: Vec<Inlet<T>>) -> Self {
        Self { order, unseated, inlets: InletSet::of(Streams::Lasting), feedback: Vec::new() }
    }
}

impl<T: Send + 'static> Stage for Merge<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let Self { order, unseated, inlets, feedback } = self;
        if !unseated.is_empty() {
            feedback.extend((0..unseated.len()).filter(|&index| unseated[index].is_feedback()));
            inlets.adopt(cx, mem::take(unseated));
        }
        inlets.poll_ready_set(cx);

        // A loop that took in new elements while it is crowded would fill up and stall.
        let crowded = feedback.iter().copied().find(|&index| inlets.get(index).is_crowded());
        match (crowded, order) {
            (Some(index), _) => inlets.emit_from(cx, index),
            (_, Order::FirstPreferred) if inlets.get(0).len() > 0 => inlets.emit_from(cx, 0),
            (_, Order::Shares(shares)) => inlets.emit_in_turns(cx, shares),
            _ => inlets.emit_in_turns(cx, &[]),
        }

        Ok(match inlets.len() {
            0 => inlets.failure().cloned().map_or(Step::Complete, Step::Fail),
            _ => Step::Wait,
        })
    }
}
