use rs_api::{Error, Publisher, Subscriber};

use super::Other;
use crate::engine::{Context, Inlet, Logic, Step};

pub type Pair<L, R> = fn(L, R) -> (L, R);

#[derive(Clone)]
pub struct Zip<P, F> {
    pub other: Other<P>,
    pub f: F,
}

impl<T: Send + 'static, U: Send + 'static, P, F> Logic<T> for Zip<P, F>
where
    P: Publisher + Send + 'static,
    F: FnMut(T, P::Item) -> U + Send + 'static,
{
    type Item = U;
    type State = Option<Inlet<P::Item>>;

    fn step(
        &mut self,
        other: &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<U>>,
    ) -> Result<Step, Error> {
        let other = self.other.inlet(other, cx);
        input.pull(cx);
        other.pull(cx);
        let count = input.len().min(other.len());
        cx.emit(&mut input.by_ref().zip(&mut *other).take(count).map(|(a, b)| (self.f)(a, b)));
        Ok(match (input.end(), other.end()) {
            (Some(end), _) | (_, Some(end)) => end.clone().into(),
            _ => input.wait().or(other.wait()),
        })
    }
}

#[derive(Clone)]
pub struct ZipAll<P, L, R> {
    pub other: Other<P>,
    pub left: L,
    pub right: R,
}

impl<L: Clone + Send + 'static, P> Logic<L> for ZipAll<P, L, P::Item>
where
    P: Publisher<Item: Clone> + Send + 'static,
{
    type Item = (L, P::Item);
    type State = Option<Inlet<P::Item>>;

    fn step(
        &mut self,
        other: &mut Self::State,
        input: &mut Inlet<L>,
        cx: &mut Context<'_, impl Subscriber<Self::Item>>,
    ) -> Result<Step, Error> {
        let other = self.other.inlet(other, cx);
        input.pull(cx);
        other.pull(cx);
        cx.emit_each(|| {
            can_compare(input, other).then(|| {
                let left = input.next().unwrap_or_else(|| self.left.clone());
                (left, other.next().unwrap_or_else(|| self.right.clone()))
            })
        });
        Ok(outcome_of_both(input, other))
    }
}

#[derive(Clone)]
pub struct ZipLatest<P>(pub Other<P>);

impl<L: Clone + Send + 'static, P> Logic<L> for ZipLatest<P>
where
    P: Publisher<Item: Clone> + Send + 'static,
{
    type Item = (L, P::Item);
    /// The other stream, the last pair, and whether the other stream has the next turn.
    type State = (Option<Inlet<P::Item>>, Option<Self::Item>, bool);

    fn step(
        &mut self,
        (other, last, others_turn): &mut Self::State,
        input: &mut Inlet<L>,
        cx: &mut Context<'_, impl Subscriber<Self::Item>>,
    ) -> Result<Step, Error> {
        let other = self.0.inlet(other, cx);
        input.pull(cx);
        other.pull(cx);
        cx.emit_each(|| {
            match &mut *last {
                None if input.len() == 0 || other.len() == 0 => return None,
                None => *last = input.next().zip(other.next()),
                Some((_, right)) if other.len() > 0 && (*others_turn || input.len() == 0) => {
                    (*right, *others_turn) = (other.next()?, false);
                }
                Some((left, _)) => (*left, *others_turn) = (input.next()?, true),
            }
            last.clone()
        });
        let never_pairs = last.is_none() && (input.is_complete() || other.is_complete());
        Ok(match outcome_of_both(input, other) {
            Step::Wait | Step::Again if never_pairs => Step::Complete,
            step => step,
        })
    }
}

/// Whether each has an element or has completed, and one has an element.
pub fn can_compare<L: Send + 'static, R: Send + 'static>(
    left: &Inlet<L>,
    right: &Inlet<R>,
) -> bool {
    match (left.len() > 0, right.len() > 0) {
        (true, true) => true,
        (true, false) => right.is_complete(),
        (false, true) => left.is_complete(),
        (false, false) => false,
    }
}

/// Fails with either, and completes with both.
pub fn outcome_of_both<L: Send + 'static, R: Send + 'static>(
    left: &Inlet<L>,
    right: &Inlet<R>,
) -> Step {
    match (left.end(), right.end()) {
        (Some(Err(error)), _) | (_, Some(Err(error))) => Step::Fail(error.clone()),
        (Some(_), Some(_)) => Step::Complete,
        _ => left.wait().or(right.wait()),
    }
}
