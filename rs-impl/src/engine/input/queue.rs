//! A queue that is filled and emptied in batches.

use std::mem;

/// Two stacks. A loop over one is half the work of a loop over a `VecDeque`, which must wrap.
pub struct Queue<T> {
    front: Front<T>,
    /// The newest elements, in order.
    back: Vec<T>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { front: Front::default(), back: Vec::new() }
    }
}

impl<T> Queue<T> {
    pub fn peek(&self) -> Option<&T> {
        self.front.0.last().or(self.back.first())
    }

    pub fn len(&self) -> usize {
        self.front.0.len() + self.back.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn push(&mut self, item: T) {
        self.back.push(item);
    }

    pub(crate) fn append(&mut self, items: &mut Vec<T>) {
        transfer(items, &mut self.back);
    }

    /// Moves up to `most` of the oldest elements, and at least one unless the queue is empty.
    #[inline]
    pub(crate) fn move_front(&mut self, to: &mut Vec<T>, most: usize) {
        let Front(front) = self.front();
        to.extend(front.drain(front.len().saturating_sub(most)..).rev());
    }

    /// The oldest elements, to be taken in order. There is at least one unless the queue is empty.
    #[inline]
    pub(crate) fn front(&mut self) -> &mut Front<T> {
        if self.front.0.is_empty() {
            self.turn_over();
        }
        &mut self.front
    }

    /// Lends out the oldest elements. They are moved, so that the compiler can keep them in
    /// registers.
    #[inline(always)]
    pub(crate) fn with_front<R>(&mut self, take: impl FnOnce(&mut Front<T>) -> R) -> R {
        let mut front = mem::take(self.front());
        let result = take(&mut front);
        self.front = front;
        result
    }

    /// Out of line, so that taking one element stays small enough to inline.
    #[cold]
    fn turn_over(&mut self) {
        mem::swap(&mut self.front.0, &mut self.back);
        self.front.0.reverse();
    }
}

/// Moves all of `from` to the back of `to`, without copying if `to` is empty.
pub fn transfer<T>(from: &mut Vec<T>, to: &mut Vec<T>) {
    if to.is_empty() { mem::swap(from, to) } else { to.append(from) }
}

/// The oldest elements, the next one last.
pub struct Front<T>(Vec<T>);

impl<T> Default for Front<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Iterator for Front<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.0.pop()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<T> ExactSizeIterator for Front<T> {}
