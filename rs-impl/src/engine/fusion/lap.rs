//! Takes the elements out of a stream's steps.

use rs_api::Error;

use super::Stepped;
use crate::engine::fold_by_find_map;

/// The elements of at most so many steps.
pub struct Lap<'a, S> {
    pub steps: &'a mut S,
    pub left: usize,
    pub end: &'a mut Option<Result<(), Error>>,
}

impl<T, S: Iterator<Item = Stepped<T>>> Iterator for Lap<'_, S> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.find_map(Some)
    }

    #[inline]
    fn find_map<B, F: FnMut(T) -> Option<B>>(&mut self, f: F) -> Option<B> {
        if self.left == 0 {
            return None;
        }
        match self.steps.find_map(body(&mut self.left, f)).transpose() {
            Ok(Some(found)) => found,
            end => {
                (*self.end, self.left) = (Some(end.map(drop)), 0);
                None
            }
        }
    }

    #[inline]
    fn fold<A, F: FnMut(A, T) -> A>(mut self, initial: A, f: F) -> A {
        fold_by_find_map(&mut self, initial, f)
    }
}

#[inline]
fn body<T, B>(
    left: &mut usize,
    mut f: impl FnMut(T) -> Option<B>,
) -> impl FnMut(Stepped<T>) -> Option<Stepped<B>> {
    move |step| {
        *left -= 1;
        match step.map(|element| element.and_then(&mut f)) {
            Ok(None) if *left > 0 => None,
            exit => Some(exit),
        }
    }
}
