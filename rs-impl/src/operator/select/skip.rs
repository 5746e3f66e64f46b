use rs_api::Error;

use crate::engine::{Transform, Verdict};

#[derive(Clone)]
pub struct Skip {
    pub left: u64,
}

impl<T: Send + 'static> Transform<T> for Skip {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        if self.left == 0 {
            return Ok(Verdict::Emit(item));
        }
        self.left -= 1;
        Ok(Verdict::Skip)
    }
}

/// The test, until an element has failed it.
#[derive(Clone)]
pub struct SkipWhile<F>(pub Option<F>);

impl<T: Send + 'static, F: FnMut(&T) -> bool + Send + 'static> Transform<T> for SkipWhile<F> {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        self.0.take_if(|skip| !skip(&item));
        Ok(if self.0.is_some() { Verdict::Skip } else { Verdict::Emit(item) })
    }
}
