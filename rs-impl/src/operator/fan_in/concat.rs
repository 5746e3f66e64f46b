use rs_api::{Error, Publisher};

use super::Joined;
use crate::{
    Source, SourceDef,
    engine::{Arbiter, Arbitrated, Progress, Transform, Verdict},
};

/// When the other stream is emitted.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    First,
    Last,
    IfEmpty,
}

pub struct Concat<P> {
    other: Option<P>,
    place: Place,
    /// Whether it is in a loop, and the other stream has gone first and ended.
    has_seeded_a_loop: bool,
}

pub type Concatenated<D> = Joined<D, Place, Arbitrated<Other<D>, Other<D>>>;
type Other<D> = Concat<<D as SourceDef>::Publisher>;

pub fn concatenated<D: SourceDef>(
    name: &'static str,
    other: Source<D::Item, D>,
    place: Place,
) -> Concatenated<D> {
    Joined::new(name, other, place, |other, place| {
        Arbitrated::of(Concat { other: Some(other), place, has_seeded_a_loop: false })
    })
}

impl<P: Publisher + Send + 'static> Transform<P::Item> for Concat<P> {
    type Item = P::Item;
    const SUPERVISED: bool = false;

    #[inline]
    fn apply(&mut self, item: P::Item) -> Result<Verdict<P::Item>, Error> {
        Ok(Verdict::Emit(item))
    }

    #[inline]
    fn demand(&self, outputs: u64) -> u64 {
        outputs
    }

    fn swap(&mut self, mut arbiter: impl Arbiter<P::Item>) -> Result<(), Error> {
        let (progress, is_complete) = (arbiter.progress(), matches!(arbiter.end(), Some(Ok(()))));
        let is_due = match self.place {
            Place::First => true,
            Place::Last => is_complete,
            Place::IfEmpty => is_complete && progress.emitted == 0,
        };
        if let Some(other) = self.other.take_if(|_| is_due) {
            arbiter.leaving().subscribe(other);
        } else if self.place == Place::First {
            self.has_seeded_a_loop = arbiter.scope().get().is_in_loop;
        }
        Ok(())
    }

    /// If a graceful shutdown has taken a loop's first element, nothing will ever come round.
    fn watch(&mut self, progress: Progress) -> Option<Result<(), Error>> {
        (self.has_seeded_a_loop && progress.is_draining && progress.emitted == 0).then_some(Ok(()))
    }
}
