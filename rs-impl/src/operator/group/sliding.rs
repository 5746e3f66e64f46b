use std::mem;

use rs_api::Error;

use crate::engine::{MAX_BATCH, Transform, Verdict};

pub struct Sliding<T> {
    size: usize,
    step: usize,
    window: Vec<T>,
    /// The elements between two windows that do not touch.
    to_skip: usize,
    /// The window has an element that no earlier one had.
    has_new_element: bool,
}

impl<T> Sliding<T> {
    pub fn new((size, step): (usize, usize)) -> Self {
        Self { size, step, window: Vec::new(), to_skip: 0, has_new_element: false }
    }
}

impl<T: Clone + Send + 'static> Transform<T> for Sliding<T> {
    type Item = Vec<T>;
    const IS_AT_HAND: bool = true;
    const SUPERVISED: bool = false;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<Vec<T>>, Error> {
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return Ok(Verdict::Skip);
        }
        self.window.push(item);
        self.has_new_element = self.window.len() < self.size;
        if self.has_new_element {
            return Ok(Verdict::Skip);
        }
        self.to_skip = self.step.saturating_sub(self.size);
        let mut next = Vec::with_capacity(self.size.min(MAX_BATCH));
        next.extend_from_slice(self.window.get(self.step..).unwrap_or_default());
        Ok(Verdict::Emit(mem::replace(&mut self.window, next)))
    }

    #[inline]
    fn demand(&self, windows: u64) -> u64 {
        let first = self.to_skip.saturating_add(self.size - self.window.len());
        (windows - 1).saturating_mul(self.step as u64).saturating_add(first as u64)
    }

    fn finish(&mut self, _: &mut Result<(), Error>) -> Option<Vec<T>> {
        self.has_new_element.then(|| mem::take(&mut self.window))
    }
}
