use rs_api::Error;

use crate::engine::{Directive, Transform, Verdict};

pub struct StatefulMap<S, C, F, E> {
    state: Option<S>,
    create: C,
    f: F,
    finish: Option<E>,
}

impl<S, C, F, E> StatefulMap<S, C, F, E> {
    pub fn new((create, f, finish): (C, F, E)) -> Self {
        Self { state: None, create, f, finish: Some(finish) }
    }
}

impl<T, S: Send + 'static, U: Send + 'static, C, F, E> Transform<T> for StatefulMap<S, C, F, E>
where
    C: FnMut() -> S + Send + 'static,
    F: FnMut(&mut S, T) -> U + Send + 'static,
    E: FnOnce(S) -> Option<U> + Send + 'static,
{
    type Item = U;
    const IS_AT_HAND: bool = true;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<U>, Error> {
        Ok(Verdict::Emit((self.f)(self.state.get_or_insert_with(&mut self.create), item)))
    }

    #[inline]
    fn demand(&self, outputs: u64) -> u64 {
        outputs
    }

    fn finish(&mut self, _: &mut Result<(), Error>) -> Option<U> {
        self.finish.take()?(self.state.take().unwrap_or_else(&mut self.create))
    }

    fn failed(&mut self, directive: Directive) -> Option<U> {
        self.state.take_if(|_| directive == Directive::Restart);
        None
    }
}
