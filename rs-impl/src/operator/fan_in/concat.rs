use rs_api::{Error, Publisher};

use super::Joined;
use crate::{
    Source, SourceDef,
    engine::{Arbiter, Arbitrated, Transform, Verdict},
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
}

pub type Concatenated<D> = Joined<D, Place, Arbitrated<Other<D>, Other<D>>>;
type Other<D> = Concat<<D as SourceDef>::Publisher>;

pub fn concatenated<D: SourceDef>(
    name: &'static str,
    other: Source<D::Item, D>,
    place: Place,
) -> Concatenated<D> {
    Joined::new(name, other, place, |other, place| {
        Arbitrated::of(Concat { other: Some(other), place })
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
        // What enters a loop would be lost without its first element, so a stop lets that come.
        let seeds = self.place == Place::First && arbiter.scope().get().in_loop.is_some();
        match self.other.take_if(|_| is_due) {
            Some(other) if seeds => arbiter.subscribe_inner(other),
            Some(other) => arbiter.leaving().subscribe(other),
            None => {}
        }
        Ok(())
    }
}
