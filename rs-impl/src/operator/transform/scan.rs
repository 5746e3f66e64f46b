use std::mem;

use rs_api::Error;

use crate::engine::{Directive, Transform, Verdict};

#[derive(Clone)]
pub struct Scan<A, F> {
    initial: A,
    last: A,
    is_emitted: bool,
    f: F,
}

impl<A: Clone, F> Scan<A, F> {
    pub fn new(initial: A, f: F) -> Self {
        Self { last: initial.clone(), initial, is_emitted: false, f }
    }
}

impl<T, A: Clone + Send + 'static, F: FnMut(A, T) -> A + Send + 'static> Transform<T>
    for Scan<A, F>
{
    type Item = A;
    const IS_AT_HAND: bool = true;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<A>, Error> {
        // `f` gets a copy, so that the stream can resume after a panic.
        self.last = (self.f)(self.last.clone(), item);
        Ok(Verdict::Emit(self.last.clone()))
    }

    #[inline]
    fn demand(&self, outputs: u64) -> u64 {
        outputs
    }

    #[inline]
    fn more(&mut self) -> Result<Option<A>, Error> {
        Ok((!mem::replace(&mut self.is_emitted, true)).then(|| self.last.clone()))
    }

    fn failed(&mut self, directive: Directive) -> Option<A> {
        if directive == Directive::Restart {
            (self.last, self.is_emitted) = (self.initial.clone(), false);
        }
        None
    }
}
