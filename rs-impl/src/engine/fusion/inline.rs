//! A transform that gives at most one output for each input, behind a stream that is at hand.

use super::{Stepped, discard};
use crate::engine::{Scope, Transform, Verdict, guarded};

pub struct FusedInline<U, X> {
    /// Gone once the transform has ended the stream.
    upstream: Option<U>,
    transform: X,
}

impl<I, U: Iterator<Item = Stepped<I>>, X: Transform<I>> FusedInline<U, X> {
    #[inline]
    pub fn new(upstream: U, mut transform: X) -> Self {
        transform.start(&Scope::default());
        let mut upstream = Some(upstream);
        _ = discard(upstream.take_if(|_| transform.limit() == Some(0)));
        Self { upstream, transform }
    }
}

impl<I, U: Iterator<Item = Stepped<I>>, X: Transform<I>> Iterator for FusedInline<U, X> {
    type Item = Stepped<X::Item>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.find_map(Some)
    }

    #[inline]
    fn find_map<B, F: FnMut(Self::Item) -> Option<B>>(&mut self, f: F) -> Option<B> {
        let mut is_over = false;
        let found = self.upstream.as_mut()?.find_map(body(&mut self.transform, &mut is_over, f));
        if is_over {
            _ = discard(self.upstream.take());
        }
        found?
    }
}

/// `Some` leaves the loop, with what `f` has found, if anything.
#[inline]
fn body<I, X: Transform<I>, B>(
    transform: &mut X,
    is_over: &mut bool,
    mut f: impl FnMut(Stepped<X::Item>) -> Option<B>,
) -> impl FnMut(Stepped<I>) -> Option<Option<B>> {
    move |step| {
        let (step, is_last) = match step {
            Ok(Some(item)) => match guarded(|| transform.apply(item)).flatten() {
                Ok(Verdict::Emit(output)) => (Ok(Some(output)), false),
                Ok(Verdict::Skip | Verdict::Swap) => (Ok(None), false),
                Ok(Verdict::Last(output)) => (Ok(Some(output)), true),
                Ok(Verdict::End(end)) => (end.map(|()| None), true),
                Err(error) => (Err(error), true),
            },
            Ok(None) => (Ok(None), false),
            Err(error) => (Err(error), false),
        };
        let found = f(step);
        if is_last {
            *is_over = true;
        }
        (found.is_some() || is_last).then_some(found)
    }
}
