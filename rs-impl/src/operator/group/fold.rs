use rs_api::Error;

use crate::engine::{Transform, Verdict};

#[derive(Clone)]
pub struct Fold<A, F> {
    pub accumulator: Option<A>,
    pub f: F,
}

impl<T, A: Send + 'static, F: FnMut(A, T) -> A + Send + 'static> Transform<T> for Fold<A, F> {
    type Item = A;
    const IS_AT_HAND: bool = true;
    const SUPERVISED: bool = false;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<A>, Error> {
        self.accumulator = self.accumulator.take().map(|so_far| (self.f)(so_far, item));
        Ok(Verdict::Skip)
    }

    fn demand(&self, _: u64) -> u64 {
        u64::MAX
    }

    fn finish(&mut self, end: &mut Result<(), Error>) -> Option<A> {
        self.accumulator.take_if(|_| end.is_ok())
    }
}

pub struct Reduce<T, F> {
    pub accumulator: Option<T>,
    pub f: F,
}

impl<T: Send + 'static, F: FnMut(T, T) -> T + Send + 'static> Transform<T> for Reduce<T, F> {
    type Item = T;
    const IS_AT_HAND: bool = true;
    const SUPERVISED: bool = false;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        self.accumulator = Some(match self.accumulator.take() {
            Some(so_far) => (self.f)(so_far, item),
            None => item,
        });
        Ok(Verdict::Skip)
    }

    fn demand(&self, _: u64) -> u64 {
        u64::MAX
    }

    fn finish(&mut self, end: &mut Result<(), Error>) -> Option<T> {
        self.accumulator.take_if(|_| end.is_ok())
    }
}
