use rs_api::{Error, Publisher};

use super::Joined;
use crate::{
    Source, SourceDef,
    engine::{Arbiter, Arbitrated, Steps, Transform, Verdict},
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

impl<P> Concat<P> {
    #[inline]
    fn due(&mut self, end: Option<&mut Result<(), Error>>, has_emitted: bool) -> Option<P> {
        let is_complete = matches!(end, Some(Ok(())));
        self.other.take_if(|_| match self.place {
            Place::First => true,
            Place::Last => is_complete,
            Place::IfEmpty => is_complete && !has_emitted,
        })
    }
}

impl<P: Publisher + Send + 'static> Transform<P::Item> for Concat<P> {
    type Item = P::Item;
    const SUPERVISED: bool = false;
    const IS_AT_HAND: bool = P::IS_AT_HAND;

    #[inline]
    fn apply(&mut self, item: P::Item) -> Result<Verdict<P::Item>, Error> {
        Ok(Verdict::Emit(item))
    }

    #[inline]
    fn demand(&self, outputs: u64) -> u64 {
        outputs
    }

    fn swap(&mut self, mut arbiter: impl Arbiter<P::Item>) -> Result<(), Error> {
        let has_emitted = arbiter.progress().emitted > 0;
        // What enters a loop would be lost without its first element, so a stop lets that come.
        let seeds = self.place == Place::First && arbiter.scope().get().in_loop.is_some();
        match self.due(arbiter.end(), has_emitted) {
            Some(other) if seeds => arbiter.subscribe_inner(other),
            Some(other) => arbiter.leaving().subscribe(other),
            None => {}
        }
        Ok(())
    }

    #[inline]
    fn at_hand(
        &mut self,
        end: Option<&mut Result<(), Error>>,
        has_emitted: bool,
    ) -> Option<impl Steps<P::Item> + use<P>> {
        self.due(end, has_emitted).map(P::into_steps)
    }
}
