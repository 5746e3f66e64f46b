//! The iterators through which a stage's elements reach its subscriber.

use std::mem;

use rs_api::Error;

use crate::engine::guarded;

/// An element that is at hand, and then those of a closure.
pub struct Each<'a, T, F> {
    pub first: Option<T>,
    pub next: &'a mut F,
}

impl<T, F: FnMut() -> Option<T>> Iterator for Each<'_, T, F> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        if self.first.is_some() { self.first.take() } else { (self.next)() }
    }
}

/// R2: finite, within demand, and never unwinding.
pub struct Bounded<'a, I> {
    pub items: &'a mut I,
    pub left: usize,
    /// What was left when the items ended.
    pub unused: usize,
    /// Borrowed, because a batch with something to drop would not be kept in registers.
    pub panic: &'a mut Option<Error>,
}

impl<I: Iterator> Iterator for Bounded<'_, I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        if self.left == 0 {
            return None;
        }
        match guarded(|| self.items.next()) {
            Ok(Some(item)) => {
                self.left -= 1;
                Some(item)
            }
            end => {
                self.unused = mem::take(&mut self.left);
                if let Err(panic) = end {
                    *self.panic = Some(panic);
                }
                None
            }
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.left))
    }
}

/// Like `&mut I`, whose `fold` is not inlined, which leaves the whole loop to work on memory.
pub struct Lent<'a, I>(pub &'a mut I);

impl<I: Iterator> Iterator for Lent<'_, I> {
    type Item = I::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}
