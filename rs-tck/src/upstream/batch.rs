//! Batches of every size, with size hints of every quality.

use rs_api::{BoxSubscriber, Subscriber};

use super::Upstream;
use crate::{
    Element, Rule,
    oracle::{Breach, Event, Signal},
};

type Hint = fn(usize) -> (usize, Option<usize>);

/// The lengths of these two lists have no common factor, so each size meets each hint.
const SIZES: [u64; 9] = [64, 3, 0, 1, 1_500, 2, 17, 0, 300];
const HINTS: [Hint; 4] = [
    |_| (0, None),
    |left| (left, Some(left)),
    |left| (left + 5, Some(left + 5)),
    |left| (left / 2, Some(left / 2)),
];

struct BatchIter<'a> {
    upstream: &'a Upstream,
    left: u64,
    hint: Hint,
    exhausted: bool,
}

impl Upstream {
    /// False if the subscriber panicked.
    pub(super) fn send_batch(
        &self,
        subscriber: &mut BoxSubscriber<Element>,
        number: usize,
        in_request: bool,
    ) -> bool {
        let (left, hint) = (SIZES[number % SIZES.len()], HINTS[number % HINTS.len()]);
        let mut batch = BatchIter { upstream: self, left, hint, exhausted: false };
        let send = || subscriber.on_next_batch(&mut batch);
        let returned = self.signal(Signal::Batch, Event::Batch, in_request, send);
        if !batch.exhausted && !self.log.oracle().cancelled {
            let message = "on_next_batch returned before the batch's `None`, with no cancel";
            self.log.recorder.fail_at("it returned", Breach::new(Rule::Batches, message));
        }
        returned
    }
}

impl Iterator for BatchIter<'_> {
    type Item = Element;

    fn next(&mut self) -> Option<Element> {
        let Self { upstream, .. } = *self;
        if self.exhausted {
            // A batch that a failure has ended may well have more behind it.
            let breach = Breach::new(Rule::Batches, "a batch was read again after its `None`");
            upstream.log.recorder.fail_at("`next` after `None`", breach);
        }
        let during_next = upstream.state().during_next.take();
        during_next.into_iter().for_each(|during_next| during_next());
        upstream.log.recorder.point("a batch's `next`");
        let state = upstream.state();
        let oracle = upstream.log.oracle();
        let element = state
            .source_if_due(&oracle)
            .filter(|_| self.left > 0)
            .map(|it| it.get(oracle.delivered));
        if element.is_some() {
            self.left -= 1;
            upstream.log.record(Event::Next);
        } else {
            (self.left, self.exhausted) = (0, true);
        }
        element
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let (length, oracle) = (self.upstream.state().length, self.upstream.log.oracle());
        let available = length.min(oracle.requested).saturating_sub(oracle.delivered);
        (self.hint)(self.left.min(available) as usize)
    }
}
