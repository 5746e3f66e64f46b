use rs_api::Error;

use crate::engine::{Transform, Verdict};

/// The last element.
#[derive(Clone)]
pub struct Dedup<T>(pub Option<T>);

impl<T: Clone + PartialEq + Send + 'static> Transform<T> for Dedup<T> {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        if self.0.as_ref() == Some(&item) {
            return Ok(Verdict::Skip);
        }
        self.0 = Some(item.clone());
        Ok(Verdict::Emit(item))
    }
}
