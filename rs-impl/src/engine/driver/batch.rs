//! The iterators through which a stage's elements reach its subscriber.

use std::mem;

use rs_api::Error;

use crate::engine::{Control, guarded, reentry};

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

/// How much a step may emit.
pub struct Allowed<'a> {
    pub control: &'a Control,
    /// The demand when the step began.
    pub demand: u64,
    /// The most, whatever is requested during the step.
    pub batch_limit: usize,
}

impl Allowed<'_> {
    /// What is left after `emitted`, with what the subscriber has requested inside the step.
    #[inline]
    pub fn after(&self, emitted: usize) -> usize {
        let demand = self.demand.saturating_add(reentry::requested());
        let total = if self.control.is_halted() { 0 } else { demand.min(self.batch_limit as u64) };
        (total as usize).saturating_sub(emitted)
    }
}

/// R2: finite, within demand, and never unwinding. It goes on with demand that is made inside it.
pub struct Bounded<'a, I> {
    pub items: &'a mut I,
    pub allowed: &'a Allowed<'a>,
    pub left: usize,
    /// What the step will have emitted once `left` is used up.
    pub granted: usize,
    pub ran_out: bool,
    /// Borrowed, because a batch with something to drop would not be kept in registers.
    pub panic: &'a mut Option<Error>,
}

impl<I: Iterator> Bounded<'_, I> {
    /// Whether an element may follow.
    #[inline]
    fn has_room(&mut self) -> bool {
        if self.left == 0 && !self.ran_out {
            self.left = self.allowed.after(self.granted);
            self.granted += self.left;
        }
        self.left > 0
    }

    #[inline]
    fn take_one(&mut self) -> Option<I::Item> {
        match guarded(|| self.items.next()) {
            Ok(Some(item)) => {
                self.left -= 1;
                Some(item)
            }
            end => {
                self.granted -= mem::take(&mut self.left);
                self.ran_out = true;
                if let Err(panic) = end {
                    *self.panic = Some(panic);
                }
                None
            }
        }
    }
}

impl<I: Iterator> Iterator for Bounded<'_, I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        if self.has_room() { self.take_one() } else { None }
    }

    /// The inner loop does not look for more demand, which keeps it as short as a plain one.
    #[inline]
    fn find_map<B, F: FnMut(I::Item) -> Option<B>>(&mut self, mut f: F) -> Option<B> {
        while self.has_room() {
            while self.left > 0 {
                if let Some(found) = f(self.take_one()?) {
                    return Some(found);
                }
            }
        }
        None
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

    #[inline(always)]
    fn find_map<B, F: FnMut(I::Item) -> Option<B>>(&mut self, f: F) -> Option<B> {
        self.0.find_map(f)
    }

    #[inline]
    fn fold<A, F: FnMut(A, I::Item) -> A>(self, initial: A, f: F) -> A {
        fold_by_find_map(self.0, initial, f)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

/// Our batches have their loops in `find_map`, the stable stand-in for `try_fold`.
#[inline]
pub fn fold_by_find_map<I: Iterator, A>(
    items: &mut I,
    initial: A,
    f: impl FnMut(A, I::Item) -> A,
) -> A {
    let mut accumulator = Some(initial);
    items.find_map(folding(&mut accumulator, f));
    accumulator.expect("every call puts it back")
}

/// The closure is made out here, so that its type does not name the iterator's.
#[inline]
fn folding<A, T>(
    accumulator: &mut Option<A>,
    mut f: impl FnMut(A, T) -> A,
) -> impl FnMut(T) -> Option<()> {
    move |item| {
        *accumulator = accumulator.take().map(|so_far| f(so_far, item));
        None
    }
}
