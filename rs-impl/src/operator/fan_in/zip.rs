use rs_api::{Error, Subscriber};

use crate::engine::{Context, Inlet, Partner, Stage, Step, stopped_in_mid_data};

/// Makes one element of two.
pub trait Zipper<L, R>: Send + 'static {
    type Item: Send + 'static;

    fn zip(&mut self, left: L, right: R) -> Self::Item;
}

impl<L, R, U: Send + 'static, F: FnMut(L, R) -> U + Send + 'static> Zipper<L, R> for F {
    type Item = U;

    #[inline]
    fn zip(&mut self, left: L, right: R) -> U {
        self(left, right)
    }
}

/// A closure has no name, and a function pointer would cost a call for each element.
#[derive(Clone)]
pub struct Pair;

impl<L: Send + 'static, R: Send + 'static> Zipper<L, R> for Pair {
    type Item = (L, R);

    #[inline]
    fn zip(&mut self, left: L, right: R) -> (L, R) {
        (left, right)
    }
}

pub struct Zip<L, R, Z>(pub Z, pub Inlet<L>, pub Inlet<R>);

impl<L, R: Send + 'static, Z> Zip<L, R, Z> {
    /// After a graceful stop, the right side goes on for as long as the left has elements.
    pub fn led_by_the_left(zipper: Z, left: Inlet<L>, right: Inlet<R>) -> Self {
        Self(zipper, left, right.into_partner(Partner::IfSelfSufficient))
    }
}

impl<L: Send + 'static, R: Send + 'static, Z: Zipper<L, R>> Stage for Zip<L, R, Z> {
    type Item = Z::Item;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Z::Item>>) -> Result<Step, Error> {
        let Self(zipper, left, right) = self;
        left.pull(cx);
        right.pull(cx);
        left.with_front(|lefts| {
            right.with_front(|rights| {
                let count = lefts.len().min(rights.len());
                cx.emit(&mut lefts.zip(rights).take(count).map(|(a, b)| zipper.zip(a, b)))
            })
        });
        Ok(match (left.end(), right.end()) {
            (Some(Err(error)), _) | (_, Some(Err(error))) => Step::Fail(error.clone()),
            (Some(_), _) | (_, Some(_)) => Step::Complete,
            _ => left.wait().or(right.wait()),
        })
    }
}

/// What stands in for the elements of each input, and the inputs.
pub struct ZipAll<L, R>(pub (L, R), pub Inlet<L>, pub Inlet<R>);

impl<L: Clone + Send + 'static, R: Clone + Send + 'static> Stage for ZipAll<L, R> {
    type Item = (L, R);

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<(L, R)>>) -> Result<Step, Error> {
        let Self(fillers, left, right) = self;
        left.pull(cx);
        right.pull(cx);
        // An input that a stop has cut short may have had more, so a filler would be made up.
        let is_cut = left.is_complete() && left.was_stopped() && right.len() > 0
            || right.is_complete() && right.was_stopped() && left.len() > 0;
        if is_cut {
            return Err(stopped_in_mid_data());
        }
        let is_whole = [!left.was_stopped(), !right.was_stopped()];
        cx.emit_each(|| {
            let may_pair = (is_whole[0] || left.len() > 0) && (is_whole[1] || right.len() > 0);
            (may_pair && can_compare(left, right)).then(|| {
                let first = left.next().unwrap_or_else(|| fillers.0.clone());
                (first, right.next().unwrap_or_else(|| fillers.1.clone()))
            })
        });
        Ok(outcome_of_both(left, right))
    }
}

pub struct ZipLatest<L, R> {
    left: Inlet<L>,
    right: Inlet<R>,
    last: Option<(L, R)>,
    rights_turn: bool,
}

impl<L, R: Send + 'static> ZipLatest<L, R> {
    pub fn new((): (), left: Inlet<L>, right: Inlet<R>) -> Self {
        Self { left, right: right.into_partner(Partner::IfFinite), last: None, rights_turn: false }
    }
}

impl<L: Clone + Send + 'static, R: Clone + Send + 'static> Stage for ZipLatest<L, R> {
    type Item = (L, R);

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<(L, R)>>) -> Result<Step, Error> {
        let Self { left, right, last, rights_turn } = self;
        left.pull(cx);
        right.pull(cx);
        cx.emit_each(|| {
            match &mut *last {
                None if left.len() == 0 || right.len() == 0 => return None,
                None => *last = left.next().zip(right.next()),
                Some((_, second)) if right.len() > 0 && (*rights_turn || left.len() == 0) => {
                    (*second, *rights_turn) = (right.next()?, false);
                }
                Some((first, _)) => (*first, *rights_turn) = (left.next()?, true),
            }
            last.clone()
        });
        let never_pairs = last.is_none() && (left.is_complete() || right.is_complete());
        Ok(match outcome_of_both(left, right) {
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
