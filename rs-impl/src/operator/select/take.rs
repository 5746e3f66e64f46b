use rs_api::Error;

use crate::engine::{Transform, Verdict};

#[derive(Clone)]
pub struct Take {
    pub left: u64,
}

impl<T: Send + 'static> Transform<T> for Take {
    type Item = T;
    const CUTS: bool = true;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        self.left -= 1;
        Ok(if self.left == 0 { Verdict::Last(item) } else { Verdict::Emit(item) })
    }

    fn limit(&self) -> Option<u64> {
        Some(self.left)
    }
}

#[derive(Clone)]
pub struct TakeWhile<F>(pub F);

impl<T: Send + 'static, F: FnMut(&T) -> bool + Send + 'static> Transform<T> for TakeWhile<F> {
    type Item = T;
    const CUTS: bool = true;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        Ok(if self.0(&item) { Verdict::Emit(item) } else { Verdict::End(Ok(())) })
    }
}
