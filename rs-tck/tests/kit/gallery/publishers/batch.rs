//! A lazy batch, which claims demand for each element as it yields it (R2).

use rs_api::{BoxSubscriber, Subscriber};
use rs_tck::Element;

use super::{
    LayerFault, Quirk,
    emitter::{LimitedSource, Read},
};
use crate::gallery::{RUNAWAY_LIMIT, end::End};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// A whole batch costs one unit of demand.
    CostsOne,
    /// All the demand is claimed for one batch, and what does not fit in it is lost.
    ForfeitsDemand,
    /// The batch is `items.take(demand)`: unbounded demand makes it endless, and deaf to a cancel.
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
    input: &mut LimitedSource,
    subscriber: &mut BoxSubscriber<Element>,
) -> Option<End> {
    let fault = match input.design.layer_fault {
        Some(LayerFault::Batch(fault)) => Some(fault),
        _ => None,
    };
    let room = match fault {
        Some(Fault::ForfeitsDemand) => input.shared.demand().claim_all().min(size - 1),
        Some(Fault::Endless) => input.shared.demand().claim_all(),
        _ => size - 1,
    };
    if input.design.quirk == Some(Quirk::EmptyBatches) {
        subscriber.on_next_batch(std::iter::empty());
    }
    let mut batch = Batch { input, first: Some(first), room, end: None, fault };
    subscriber.on_next_batch(&mut batch);
    batch.end
}

struct Batch<'a> {
    input: &'a mut LimitedSource,
    first: Option<Element>,
    /// How many more elements may follow the first.
    room: u64,
    end: Option<End>,
    fault: Option<Fault>,
}

impl Batch<'_> {
    fn step(&mut self) -> Read {
        match self.fault {
            Some(Fault::CostsOne | Fault::ForfeitsDemand) => self.input.read(),
            Some(Fault::Endless) => {
                if self.input.shared.demand().stop().is_some() {
                    self.room = self.room.min(RUNAWAY_LIMIT);
                }
                self.input.read()
            }
            Some(Fault::NextWaits) => {
                self.input.shared.wait();
                self.input.step()
            }
            _ => self.input.step(),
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
            (Read::Element(element), _) => return Some(element),
            (Read::Wait, Some(Fault::ReadsOneTooMany)) => drop(self.input.read()),
            (Read::Wait, Some(Fault::ShortMeansLast)) => self.end = Some(End::Completed),
            (Read::Wait, _) => {}
            (Read::End(End::Failed(error)), Some(Fault::NextPanics)) => panic!("{error}"),
            (Read::End(End::Failed(_)), Some(Fault::FailureCompletes)) => {
                self.end = Some(End::Completed);
            }
            (Read::End(end), _) => self.end = Some(end),
        }
        self.room = 0;
        None
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.input.design.quirk != Some(Quirk::WrongSizeHint) {
            return (0, None);
        }
        let most = self.room as usize + usize::from(self.first.is_some());
        (most, Some(most))
    }
}
