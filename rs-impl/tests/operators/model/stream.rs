//! What the model takes and gives.

use proptest::{collection::vec, prelude::*, sample::select};
use rs_impl::prelude::*;

use super::token::{Item, Token};
use crate::support::{Status, failed};

/// A whole stream: its elements, and how it ends.
#[derive(Clone, Debug)]
pub struct Stream {
    pub items: Vec<u64>,
    pub end: Status,
}

pub fn stream(longest: usize) -> impl Strategy<Value = Stream> {
    let end = select(vec![Status::Completed, Status::Completed, failed("broken")]);
    (vec(0..100_u64, 0..longest), end).prop_map(|(items, end)| Stream { items, end })
}

impl Stream {
    pub fn source(&self, token: &Token) -> BoxCloneSource<Item> {
        let items = Vec::from_iter(self.items.iter().map(|&x| token.item(x)));
        let items = Source::from_iter(items.into_iter().map(token.with(|_, x| x)));
        match self.fails() {
            true => items.concat(Source::failed("broken")).boxed_clone(),
            false => items.boxed_clone(),
        }
    }

    pub fn fails(&self) -> bool {
        self.end != Status::Completed
    }

    pub fn then(mut self, next: &Self) -> Self {
        if !self.fails() {
            self.items.extend(&next.items);
            self.end = next.end.clone();
        }
        self
    }

    /// Ends it so in place of the element at `index`, if it has one.
    pub fn cut(mut self, index: Option<usize>, end: Status) -> Self {
        if let Some(index) = index.filter(|&index| index < self.items.len()) {
            self.items.truncate(index);
            self.end = end;
        }
        self
    }
}
