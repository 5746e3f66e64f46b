use crate::engine::{Transform, Verdict};

#[derive(Clone)]
pub struct Map<F>(pub F);

impl<T, U: Send + 'static, F: FnMut(T) -> U + Send + 'static> Transform<T> for Map<F> {
    type Item = U;

    #[inline]
    fn apply(&mut self, item: T) -> Verdict<U> {
        Verdict::Emit(self.0(item))
    }
}
