//! Reads the input, a page at a time.

use std::{
    collections::VecDeque,
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
};

use rs_api::Error;
use rs_tck::Element;

use crate::gallery::{Items, end::End};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// A failure ends the input as completion does.
    FailureCompletes,
    /// A failure is forgotten once any element has been read.
    LateFailureCompletes,
    /// A failure that cuts a page short is taken for the short last page.
    FailureInPageCompletes,
    /// Completion is reported while the last page is still unread.
    CompletionOvertakes,
    /// The element read to see whether the input is empty is thrown away.
    DropsFirst,
    /// The element that finds the page full is thrown away.
    DropsAtPageEnd,
    /// Each page starts with the last element of the one before.
    RepeatsAtPageEnd,
    /// A page is read from the back, like a stack.
    ReadsBackwards,
    /// When the position in a ring of 256 wraps, two elements change places.
    SwapsAtWrap,
    /// The position is a `u16`, and its wrapping to 0 is taken for the end.
    PositionWraps,
    /// The unread part of a page is never dropped.
    LeaksPage,
    /// A copy of the latest element, kept for a retry, is never dropped after a failure.
    LeaksOnFailure,
}

pub struct Source {
    items: Items,
    size: usize,
    page: VecDeque<Element>,
    /// What follows the page, once the input has ended.
    end: Option<End>,
    latest: Option<Element>,
    position: u64,
    fault: Option<Fault>,
}

impl Source {
    pub fn new(items: Items, size: usize, fault: Option<Fault>) -> Self {
        Self { items, size, page: VecDeque::new(), end: None, latest: None, position: 0, fault }
    }

    pub fn next(&mut self) -> Result<Element, End> {
        if let Some(end) = self.end() {
            return Err(end);
        }
        let index = match self.fault {
            Some(Fault::ReadsBackwards) => self.page.len() - 1,
            Some(Fault::SwapsAtWrap) if self.position % 256 == 255 => 1.min(self.page.len() - 1),
            _ => 0,
        };
        let element = self.page.remove(index).expect("a live source has an element");
        if matches!(self.fault, Some(Fault::RepeatsAtPageEnd | Fault::LeaksOnFailure)) {
            self.latest = Some(element.clone());
        }
        self.position += 1;
        Ok(element)
    }

    /// The end, if no element comes before it.
    pub fn end(&mut self) -> Option<End> {
        if self.page.is_empty() && self.end.is_none() {
            self.fill();
        }
        match (self.fault, &self.end) {
            (Some(Fault::CompletionOvertakes), Some(End::Completed)) if self.position > 0 => {
                Some(End::Completed)
            }
            (Some(Fault::PositionWraps), _) if self.position == 1 << 16 => Some(End::Completed),
            _ => self.end.clone().filter(|_| self.page.is_empty()),
        }
    }

    /// How many elements have been taken.
    pub fn position(&self) -> u64 {
        self.position
    }

    fn fill(&mut self) {
        match self.fault {
            Some(Fault::DropsFirst) if self.position == 0 => drop(self.read()),
            Some(Fault::DropsAtPageEnd) if self.position > 0 => drop(self.read()),
            Some(Fault::RepeatsAtPageEnd) => self.page.extend(self.latest.take()),
            _ => {}
        }
        while self.page.len() < self.size && self.end.is_none() {
            let element = self.read();
            self.page.extend(element);
        }
    }

    fn read(&mut self) -> Option<Element> {
        // R2: this may run inside a batch, whose `next` must not unwind.
        let next = catch_unwind(AssertUnwindSafe(|| self.items.next()))
            .unwrap_or_else(|panic| Some(Err(Error::from_panic(panic))));
        self.end = Some(match next {
            Some(Ok(element)) => return Some(element),
            None => End::Completed,
            Some(Err(error)) => match self.fault {
                Some(Fault::FailureCompletes) => End::Completed,
                Some(Fault::LateFailureCompletes) if self.position > 0 => End::Completed,
                Some(Fault::FailureInPageCompletes) if !self.page.is_empty() => End::Completed,
                _ => End::Failed(error),
            },
        });
        None
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        match (self.fault, &self.end) {
            (Some(Fault::LeaksPage), _) => self.page.drain(..).for_each(mem::forget),
            (Some(Fault::LeaksOnFailure), Some(End::Failed(_))) => mem::forget(self.latest.take()),
            _ => {}
        }
    }
}
