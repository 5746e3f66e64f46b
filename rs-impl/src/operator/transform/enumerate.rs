use rs_api::Error;

use crate::engine::{Transform, Verdict};

#[derive(Clone)]
pub struct Enumerate(pub u64);

impl<T: Send + 'static> Transform<T> for Enumerate {
    type Item = (u64, T);

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<(u64, T)>, Error> {
        self.0 += 1;
        Ok(Verdict::Emit((self.0 - 1, item)))
    }
}
