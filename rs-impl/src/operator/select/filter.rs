use rs_api::Error;

use crate::engine::{Transform, Verdict};

#[derive(Clone)]
pub struct Filter<F>(pub F);

impl<T: Send + 'static, F: FnMut(&T) -> bool + Send + 'static> Transform<T> for Filter<F> {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        Ok(if self.0(&item) { Verdict::Emit(item) } else { Verdict::Skip })
    }
}

#[derive(Clone)]
pub struct FilterMap<F>(pub F);

impl<T, U: Send + 'static, F: FnMut(T) -> Option<U> + Send + 'static> Transform<T>
    for FilterMap<F>
{
    type Item = U;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<U>, Error> {
        Ok(self.0(item).map_or(Verdict::Skip, Verdict::Emit))
    }
}
