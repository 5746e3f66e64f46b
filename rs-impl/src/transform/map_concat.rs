use rs_api::Error;

use crate::engine::{Adaptor, Inlet};

#[derive(Clone)]
pub struct MapConcat<F>(pub F);

impl<T, C, F> Adaptor<T> for MapConcat<F>
where
    F: FnMut(T) -> C + Send + 'static,
    C: IntoIterator<Item: Send + 'static, IntoIter: Send + 'static>,
{
    type Item = C::Item;
    type State = Option<C::IntoIter>;
    const SUPERVISED: bool = true;

    #[inline]
    fn next(
        &mut self,
        current: &mut Self::State,
        input: &mut Inlet<T>,
    ) -> Result<Option<C::Item>, Error> {
        loop {
            // Taken out, so that an iterator that panics is not read again.
            if let Some(mut items) = current.take()
                && let Some(item) = items.next()
            {
                *current = Some(items);
                return Ok(Some(item));
            }
            let Some(item) = input.next() else { return Ok(None) };
            *current = Some(self.0(item).into_iter());
        }
    }
}
