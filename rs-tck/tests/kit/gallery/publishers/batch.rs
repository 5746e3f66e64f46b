//! A lazy batch, which claims demand for each element as it yields it (R2).

use rs_api::{BoxSubscriber, Subscriber};
use rs_tck::Element;

use super::{
    Flaw, Quirk,
    pump::{Step, Tap},
};
use crate::gallery::{FUSE, end::End};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// A whole batch costs one unit of demand.
    CostsOne,
    /// All the demand is claimed for one batch, and what does not fit in it is lost.
    ForfeitsDemand,
    /// The batch is `feed.take(demand)`: unbounded demand makes it endless, and deaf to a cancel.
    Endless,
    /// `next` unwraps a failure.
    NextPanics,
    /// `next` waits for demand, to fill the batch.
    NextWaits,
    /// A failure ends the batch through `map_while(Result::ok)`, and passes for completion.
    FailureCompletes,
    /// `take_while` reads an element before it finds that there is no demand for it.
    ReadsOneTooMany,
    /// A batch that is not full is taken for the last.
    ShortMeansLast,
}

/// Sends a batch that starts with `first`, and returns the end if the batch came upon it.
pub fn deliver(
    first: Element,
    size: u64,
    tap: &mut Tap,
    subscriber: &mut BoxSubscriber<Element>,
) -> Option<End> {
    let fault = match tap.design.flaw {
        Some(Flaw::Batch(fault)) => Some(fault),
        _ => None,
    };
    let room = match fault {
        Some(Fault::ForfeitsDemand) => tap.shared.ledger().claim_all().min(size - 1),
        Some(Fault::Endless) => tap.shared.ledger().claim_all(),
        _ => size - 1,
    };
    if tap.design.quirk == Some(Quirk::EmptyBatches) {
        subscriber.on_next_batch(std::iter::empty());
    }
    let mut batch = Batch { tap, first: Some(first), room, end: None, fault };
    subscriber.on_next_batch(&mut batch);
    batch.end
}

struct Batch<'a> {
    tap: &'a mut Tap,
    first: Option<Element>,
    /// How many more elements may follow the first.
    room: u64,
    end: Option<End>,
    fault: Option<Fault>,
}

impl Batch<'_> {
    fn step(&mut self) -> Step {
        match self.fault {
            Some(Fault::CostsOne | Fault::ForfeitsDemand) => self.tap.read(),
            Some(Fault::Endless) => {
                if self.tap.shared.ledger().stop().is_some() {
                    self.room = self.room.min(FUSE);
                }
                self.tap.read()
            }
            Some(Fault::NextWaits) => {
                self.tap.shared.wait();
                self.tap.step()
            }
            _ => self.tap.step(),
        }
    }
}

impl Iterator for Batch<'_> {
    type Item = Element;

    fn next(&mut self) -> Option<Element> {
        if self.first.is_some() || self.room == 0 {
            return self.first.take();
        }
        self.room -= 1;
        match (self.step(), self.fault) {
            (Step::Element(element), _) => return Some(element),
            (Step::Wait, Some(Fault::ReadsOneTooMany)) => drop(self.tap.read()),
            (Step::Wait, Some(Fault::ShortMeansLast)) => self.end = Some(End::Completed),
            (Step::Wait, _) => {}
            (Step::End(End::Failed(error)), Some(Fault::NextPanics)) => panic!("{error}"),
            (Step::End(End::Failed(_)), Some(Fault::FailureCompletes)) => {
                self.end = Some(End::Completed);
            }
            (Step::End(end), _) => self.end = Some(end),
        }
        self.room = 0;
        None
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.tap.design.quirk != Some(Quirk::WrongSizeHint) {
            return (0, None);
        }
        let most = self.room as usize + usize::from(self.first.is_some());
        (most, Some(most))
    }
}
