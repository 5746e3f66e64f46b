use std::mem;

use rs_api::Error;

use crate::engine::{Adaptor, Inlet};

#[derive(Clone)]
pub struct Sliding {
    pub size: usize,
    pub step: usize,
    /// The elements between two windows that do not touch.
    pub to_skip: usize,
    /// The window has an element that no earlier one had.
    pub has_new_element: bool,
}

impl<T: Clone + Send + 'static> Adaptor<T> for Sliding {
    type Item = Vec<T>;
    type State = Vec<T>;

    #[inline]
    fn next(
        &mut self,
        window: &mut Self::State,
        input: &mut Inlet<T>,
    ) -> Result<Option<Vec<T>>, Error> {
        self.to_skip -= input.by_ref().take(self.to_skip).count();
        self.has_new_element |= input.len() > 0;
        input.fill(window, self.size);
        if !self.has_new_element || window.len() < self.size && !input.is_drained() {
            return Ok(None);
        }
        (self.has_new_element, self.to_skip) = (false, self.step.saturating_sub(self.size));
        let overlap = window.get(self.step..).unwrap_or_default().to_vec();
        Ok(Some(mem::replace(window, overlap)))
    }
}
