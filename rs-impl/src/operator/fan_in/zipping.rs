//! A zip as an operator: a stage, or else two streams at hand that are read in turn.

use rs_api::Subscriber;

use super::{
    Joined,
    zip::{Zip, Zipper},
};
use crate::{
    Source, SourceDef,
    blueprint::picture::{Label, Role},
    engine::{
        Feeder, Inlet, Operator, Scope, ScopedPublisher, Staged, Stepped, Steps, discard, guarded,
    },
};

pub type Zipped<D, Z> = Joined<D, Z, Zipping<<D as SourceDef>::Publisher, Z>>;

pub fn zipped<D: SourceDef, Z>(
    name: &'static str,
    right: Source<D::Item, D>,
    zipper: Z,
) -> Zipped<D, Z> {
    Joined::new(Label::new(name, Role::Zips), right, zipper, Zipping)
}

pub struct Zipping<P, Z>(P, Z);

impl<L: Send + 'static, P: ScopedPublisher, Z: Zipper<L, P::Item>> Operator<L> for Zipping<P, Z> {
    type Item = Z::Item;
    type Input<S: Subscriber<Z::Item>> = Feeder<L>;
    const IS_AT_HAND: bool = P::IS_AT_HAND;

    fn wrap<S: Subscriber<Z::Item>>(self, downstream: S, scope: &Scope) -> Feeder<L> {
        let parts = (Inlet::from_publisher(self.0), self.1);
        Staged(parts, |(right, zipper), left| Zip::led_by_the_left(zipper, left, right))
            .wrap(downstream, scope)
    }

    #[inline]
    fn fuse<U: Steps<L>>(self, left: U) -> impl Steps<Z::Item> {
        InTurn { lefts: Some(left), rights: Some(self.0.into_steps()), held: None, zipper: self.1 }
    }
}

struct InTurn<U, V, L, Z> {
    lefts: Option<U>,
    rights: Option<V>,
    /// An element of the left input, whose partner has not come yet.
    held: Option<L>,
    zipper: Z,
}

impl<L, R, U, V, Z: Zipper<L, R>> Iterator for InTurn<U, V, L, Z>
where
    U: Iterator<Item = Stepped<L>>,
    V: Iterator<Item = Stepped<R>>,
{
    type Item = Stepped<Z::Item>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (lefts, rights) = (self.lefts.as_mut()?, self.rights.as_mut()?);
        let end = match self.held.take().map(|held| Ok(Some(held))).or_else(|| lefts.next()) {
            Some(Ok(Some(left))) => match rights.next() {
                Some(Ok(Some(right))) => return Some(pair(&mut self.zipper, left, right)),
                Some(Ok(None)) => {
                    self.held = Some(left);
                    return Some(Ok(None));
                }
                end => end.transpose().and(discard(self.rights.take())),
            },
            Some(Ok(None)) => return Some(Ok(None)),
            Some(Err(error)) => Err(error),
            // As in the stage, a failure that is next in one input wins over the end of the other.
            None => discard(self.lefts.take()).and_then(|()| rights.next().transpose()).map(drop),
        };
        end.err().map(Err)
    }
}

/// One at a time, since a panic during another would abort.
impl<U, V, L, Z> Drop for InTurn<U, V, L, Z> {
    #[inline]
    fn drop(&mut self) {
        _ = (discard(self.lefts.take()), discard(self.rights.take()));
    }
}

#[inline]
fn pair<L, R, Z: Zipper<L, R>>(zipper: &mut Z, left: L, right: R) -> Stepped<Z::Item> {
    guarded(|| Some(zipper.zip(left, right)))
}
