//! Compares a subject's items with those that are due.

use std::{
    collections::HashSet,
    task::{Context, Poll, ready},
};

use super::{Output, Reader};
use crate::{
    Rule,
    oracle::Breach,
    polling::items::{Item, Items},
};

pub struct InOrder {
    items: Box<dyn Items>,
    taken: u64,
    due: Option<u64>,
    /// The elements so far, if any order will do.
    seen: Option<HashSet<u64>>,
}

impl InOrder {
    pub fn new(items: Box<dyn Items>, due: Option<u64>) -> Self {
        Self { items, taken: 0, due, seen: None }
    }

    pub fn or_any_order_if(self, is_unordered: bool) -> Self {
        Self { seen: is_unordered.then(HashSet::new), ..self }
    }

    fn judge(&mut self, item: &Item) -> Option<Breach> {
        let index = self.taken;
        self.taken += 1;
        if self.due.is_some_and(|due| index >= due) {
            let surplus = format!("it has more than its {index} elements");
            return Some(Breach::new(Rule::ExactlyOnce, surplus).also(Rule::SignalsCompletion));
        }
        let mismatch = match (&mut self.seen, item) {
            (Some(seen), Item::Element(element)) => {
                (!seen.insert(*element)).then(|| format!("Element({element}) arrived twice"))
            }
            _ => item.mismatch(index),
        };
        mismatch.map(|mismatch| Breach::new(Rule::ExactlyOnce, mismatch))
    }
}

impl Reader for InOrder {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Output> {
        Poll::Ready(match ready!(self.items.poll(cx)) {
            Some(Ok(item)) => self.judge(&item).map_or(Output::Some, Output::Wrong),
            Some(Err(failure)) => Output::Failure(failure),
            None => Output::End,
        })
    }

    fn taken(&self) -> u64 {
        self.taken
    }

    fn due(&self) -> Option<u64> {
        self.due
    }

    fn abandon(&mut self) {
        self.items.abandon();
    }

    fn operate(&mut self) {
        self.items.operate();
    }

    fn hint(&self) -> Option<(usize, Option<usize>)> {
        self.items.hint()
    }

    fn is_terminated(&self) -> bool {
        self.items.is_terminated()
    }
}
