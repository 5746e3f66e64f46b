use std::mem;

use rs_api::Error;

use crate::engine::{Adaptor, Inlet};

#[derive(Clone)]
pub struct Intersperse<T>(pub T);

impl<T: Clone + Send + 'static> Adaptor<T> for Intersperse<T> {
    type Item = T;
    type State = bool;

    #[inline]
    fn next(
        &mut self,
        separator_is_next: &mut Self::State,
        input: &mut Inlet<T>,
    ) -> Result<Option<T>, Error> {
        Ok(match input.len() {
            0 => None,
            _ if mem::replace(separator_is_next, !*separator_is_next) => Some(self.0.clone()),
            _ => input.next(),
        })
    }
}
