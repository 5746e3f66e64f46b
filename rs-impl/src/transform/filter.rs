use crate::engine::{Transform, Verdict};

#[derive(Clone)]
pub struct Filter<F>(pub F);

impl<T: Send + 'static, F: FnMut(&T) -> bool + Send + 'static> Transform<T> for Filter<F> {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Verdict<T> {
        if self.0(&item) { Verdict::Emit(item) } else { Verdict::Skip }
    }
}
