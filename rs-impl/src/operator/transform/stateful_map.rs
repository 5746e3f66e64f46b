use rs_api::Error;

use crate::engine::{Adaptor, Inlet};

#[derive(Clone)]
pub struct StatefulMap<C, F, E> {
    pub create: C,
    pub f: F,
    pub finish: Option<E>,
}

impl<T: Send + 'static, S: Send + 'static, U: Send + 'static, C, F, E> Adaptor<T>
    for StatefulMap<C, F, E>
where
    C: FnMut() -> S + Send + 'static,
    F: FnMut(&mut S, T) -> U + Send + 'static,
    E: FnOnce(S) -> Option<U> + Send + 'static,
{
    type Item = U;
    type State = Option<S>;
    const SUPERVISED: bool = true;

    #[inline]
    fn next(&mut self, state: &mut Self::State, input: &mut Inlet<T>) -> Result<Option<U>, Error> {
        if let Some(item) = input.next() {
            return Ok(Some((self.f)(state.get_or_insert_with(&mut self.create), item)));
        }
        let finish = self.finish.take_if(|_| input.is_drained());
        Ok(finish.and_then(|finish| finish(state.take().unwrap_or_else(&mut self.create))))
    }
}
