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
    /// The current iterator, and whether it has panicked and so must not be read again.
    type State = (Option<C::IntoIter>, bool);
    const SUPERVISED: bool = true;

    #[inline]
    fn next(
        &mut self,
        (current, is_broken): &mut Self::State,
        input: &mut Inlet<T>,
    ) -> Result<Option<C::Item>, Error> {
        loop {
            if let Some(items) = current.as_mut().filter(|_| !*is_broken) {
                *is_broken = true;
                let item = items.next();
                *is_broken = false;
                if item.is_some() {
                    return Ok(item);
                }
            }
            (*current, *is_broken) = (None, false);
            let Some(item) = input.next() else { return Ok(None) };
            *current = Some(self.0(item).into_iter());
        }
    }
}
