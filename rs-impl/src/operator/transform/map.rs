use rs_api::Error;

use crate::engine::{Transform, Verdict};

#[derive(Clone)]
pub struct Map<F>(pub F);

impl<T, U: Send + 'static, F: FnMut(T) -> U + Send + 'static> Transform<T> for Map<F> {
    type Item = U;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<U>, Error> {
        Ok(Verdict::Emit(self.0(item)))
    }
}

#[derive(Clone)]
pub struct TryMap<F>(pub F);

impl<T, U: Send + 'static, E, F> Transform<T> for TryMap<F>
where
    E: Into<Box<dyn std::error::Error + Send + Sync>>,
    F: FnMut(T) -> Result<U, E> + Send + 'static,
{
    type Item = U;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<U>, Error> {
        self.0(item).map(Verdict::Emit).map_err(Error::new)
    }
}

#[derive(Clone)]
pub struct Inspect<F>(pub F);

impl<T: Send + 'static, F: FnMut(&T) + Send + 'static> Transform<T> for Inspect<F> {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        self.0(&item);
        Ok(Verdict::Emit(item))
    }
}
