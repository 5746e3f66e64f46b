use rs_api::Error;

use crate::engine::{Directive, Length, Progress, Transform, Verdict};

pub struct MapConcat<F, It> {
    pub f: F,
    pub current: Option<It>,
}

impl<T, C, F> Transform<T> for MapConcat<F, C::IntoIter>
where
    F: FnMut(T) -> C + Send + 'static,
    C: IntoIterator<Item: Send + 'static, IntoIter: Send + 'static>,
{
    type Item = C::Item;
    const IS_AT_HAND: bool = true;
    const EXPANDS: bool = true;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<C::Item>, Error> {
        self.current = Some((self.f)(item).into_iter());
        Ok(Verdict::Skip)
    }

    #[inline]
    fn more(&mut self) -> Result<Option<C::Item>, Error> {
        let output = self.current.as_mut().and_then(Iterator::next);
        self.current.take_if(|_| output.is_none());
        Ok(output)
    }

    fn watch(&mut self, progress: Progress) -> Option<Result<(), Error>> {
        let is_endless = |items: &mut C::IntoIter| Length::of(items.size_hint()) == Length::Endless;
        self.current.take_if(|items| progress.stops.cuts_the_endless && is_endless(items));
        None
    }

    fn failed(&mut self, _: Directive) -> Option<C::Item> {
        self.current = None;
        None
    }
}
