use std::mem;

use rs_api::Error;

use crate::engine::{Adaptor, Inlet, guarded};

#[derive(Clone)]
pub struct Grouped {
    pub size: usize,
}

impl<T: Send + 'static> Adaptor<T> for Grouped {
    type Item = Vec<T>;
    type State = Vec<T>;

    #[inline]
    fn next(
        &mut self,
        group: &mut Self::State,
        input: &mut Inlet<T>,
    ) -> Result<Option<Vec<T>>, Error> {
        input.fill(group, self.size);
        let closed = group.len() == self.size || input.is_drained() && !group.is_empty();
        Ok(closed.then(|| mem::take(group)))
    }
}

#[derive(Clone)]
pub struct Weighted<F> {
    pub weight: u64,
    pub weigh: F,
    /// It waits behind the group of the elements before it.
    pub panic: Option<Error>,
}

impl<T: Send + 'static, F: FnMut(&T) -> u64 + Send + 'static> Adaptor<T> for Weighted<F> {
    type Item = Vec<T>;
    type State = (Vec<T>, u64);
    const SUPERVISED: bool = true;

    #[inline]
    fn next(
        &mut self,
        (group, weight): &mut Self::State,
        input: &mut Inlet<T>,
    ) -> Result<Option<Vec<T>>, Error> {
        while *weight < self.weight
            && self.panic.is_none()
            && let Some(item) = input.next()
        {
            match guarded(|| (self.weigh)(&item)) {
                Ok(more) => {
                    *weight = weight.saturating_add(more);
                    group.push(item);
                }
                Err(panic) => self.panic = Some(panic),
            }
        }
        if !group.is_empty()
            && (*weight >= self.weight || self.panic.is_some() || input.is_drained())
        {
            *weight = 0;
            return Ok(Some(mem::take(group)));
        }
        self.panic.take().map_or(Ok(None), Err)
    }
}
