use std::mem;

use rs_api::Error;

use crate::engine::{Directive, MAX_BATCH, Transform, Verdict};

pub struct Grouped<T> {
    pub size: usize,
    pub group: Vec<T>,
}

impl<T: Send + 'static> Transform<T> for Grouped<T> {
    type Item = Vec<T>;
    const IS_AT_HAND: bool = true;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<Vec<T>>, Error> {
        if self.group.is_empty() {
            // Most groups get full, unless their size is only a bound.
            self.group.reserve_exact(self.size.min(MAX_BATCH));
        }
        self.group.push(item);
        let is_full = self.group.len() == self.size;
        Ok(if is_full { Verdict::Emit(mem::take(&mut self.group)) } else { Verdict::Skip })
    }

    #[inline]
    fn demand(&self, groups: u64) -> u64 {
        groups.saturating_mul(self.size as u64) - self.group.len() as u64
    }

    fn finish(&mut self, _: &mut Result<(), Error>) -> Option<Vec<T>> {
        close(&mut self.group)
    }
}

pub struct Weighted<T, F> {
    limit: u64,
    weigh: F,
    group: Vec<T>,
    weight: u64,
}

impl<T, F> Weighted<T, F> {
    pub fn new((limit, weigh): (u64, F)) -> Self {
        Self { limit, weigh, group: Vec::new(), weight: 0 }
    }
}

impl<T: Send + 'static, F: FnMut(&T) -> u64 + Send + 'static> Transform<T> for Weighted<T, F> {
    type Item = Vec<T>;
    const IS_AT_HAND: bool = true;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<Vec<T>>, Error> {
        self.weight = self.weight.saturating_add((self.weigh)(&item));
        self.group.push(item);
        if self.weight < self.limit {
            return Ok(Verdict::Skip);
        }
        self.weight = 0;
        Ok(Verdict::Emit(mem::take(&mut self.group)))
    }

    #[inline]
    fn demand(&self, groups: u64) -> u64 {
        groups
    }

    fn finish(&mut self, _: &mut Result<(), Error>) -> Option<Vec<T>> {
        close(&mut self.group)
    }

    /// The elements before the one that failed are not lost.
    fn failed(&mut self, _: Directive) -> Option<Vec<T>> {
        self.weight = 0;
        close(&mut self.group)
    }
}

fn close<T>(group: &mut Vec<T>) -> Option<Vec<T>> {
    Some(mem::take(group)).filter(|group| !group.is_empty())
}
