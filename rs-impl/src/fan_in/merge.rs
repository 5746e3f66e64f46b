use rs_api::{Error, Publisher, Subscriber};

use super::{
    FlatMapMerge, Other,
    zip::{can_compare, outcome_of_both},
};
use crate::{
    Operators, Source,
    blueprint::Then,
    engine::{Context, Inlet, Logic, Staged, Step},
    source::FromIter,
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
    ) -> Source<T, Then<FromIter<Vec<P>>, Staged<FlatMapMerge<fn(P) -> P>>>>
    where
        P: Publisher<Item = T> + Send + 'static,
    {
        let merge = FlatMapMerge::of_sources(std::convert::identity as _);
        Source::from_iter(Vec::from_iter(streams)).then(Staged(merge))
    }
}

#[derive(Clone)]
pub struct Merge<P>(pub Other<P>);

impl<P: Publisher + Send + 'static> Logic<P::Item> for Merge<P> {
    type Item = P::Item;
    /// The other stream, and whether it has the next turn.
    type State = (Option<Inlet<P::Item>>, bool);

    fn step(
        &mut self,
        (other, others_turn): &mut Self::State,
        input: &mut Inlet<P::Item>,
        cx: &mut Context<'_, impl Subscriber<P::Item>>,
    ) -> Result<Step, Error> {
        let other = self.0.inlet(other, cx);
        input.pull(cx);
        other.pull(cx);
        if let Some(error) = input.failure().or(other.failure()).cloned() {
            input.stop(error.clone());
            other.stop(error);
        }
        if other.len() > 0 && (*others_turn || input.len() == 0) {
            *others_turn &= !other.emit(cx);
        } else {
            *others_turn |= input.emit(cx);
        }
        Ok(if input.len() + other.len() > 0 { Step::Wait } else { outcome_of_both(input, other) })
    }
}

#[derive(Clone)]
pub struct MergeSorted<P>(pub Other<P>);

impl<P: Publisher<Item: Ord> + Send + 'static> Logic<P::Item> for MergeSorted<P> {
    type Item = P::Item;
    type State = Option<Inlet<P::Item>>;

    fn step(
        &mut self,
        other: &mut Self::State,
        input: &mut Inlet<P::Item>,
        cx: &mut Context<'_, impl Subscriber<P::Item>>,
    ) -> Result<Step, Error> {
        let other = self.0.inlet(other, cx);
        input.pull(cx);
        other.pull(cx);
        cx.emit_each(|| match (input.peek(), other.peek()) {
            _ if !can_compare(input, other) => None,
            (Some(left), Some(right)) if right < left => other.next(),
            _ => input.next().or_else(|| other.next()),
        });
        Ok(outcome_of_both(input, other))
    }
}
