use crate::engine::{Transform, Verdict};

#[derive(Clone)]
pub struct Take {
    pub left: u64,
}

impl<T: Send + 'static> Transform<T> for Take {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Verdict<T> {
        self.left -= 1;
        if self.left == 0 { Verdict::Last(item) } else { Verdict::Emit(item) }
    }

    fn limit(&self) -> Option<u64> {
        Some(self.left)
    }
}
