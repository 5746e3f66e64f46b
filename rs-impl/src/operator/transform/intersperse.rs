use rs_api::Error;

use crate::engine::{Transform, Verdict};

pub struct Intersperse<T> {
    separator: T,
    has_started: bool,
    /// The element that follows the separator just emitted.
    held: Option<T>,
}

impl<T> Intersperse<T> {
    pub fn new(separator: T) -> Self {
        Self { separator, has_started: false, held: None }
    }
}

impl<T: Clone + Send + 'static> Transform<T> for Intersperse<T> {
    type Item = T;
    const IS_AT_HAND: bool = true;
    const SUPERVISED: bool = false;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        if !std::mem::replace(&mut self.has_started, true) {
            return Ok(Verdict::Emit(item));
        }
        self.held = Some(item);
        Ok(Verdict::Emit(self.separator.clone()))
    }

    #[inline]
    fn demand(&self, outputs: u64) -> u64 {
        (outputs / 2).max(1)
    }

    #[inline]
    fn more(&mut self) -> Result<Option<T>, Error> {
        Ok(self.held.take())
    }
}
