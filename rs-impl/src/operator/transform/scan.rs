use rs_api::Error;

use crate::engine::{Adaptor, Inlet};

#[derive(Clone)]
pub struct Scan<A, F> {
    pub initial: A,
    pub f: F,
}

impl<T, A: Clone + Send + 'static, F: FnMut(A, T) -> A + Send + 'static> Adaptor<T> for Scan<A, F> {
    type Item = A;
    /// The last result.
    type State = Option<A>;
    const SUPERVISED: bool = true;

    #[inline]
    fn next(&mut self, last: &mut Self::State, input: &mut Inlet<T>) -> Result<Option<A>, Error> {
        let Some(last) = last else { return Ok(Some(last.insert(self.initial.clone()).clone())) };
        Ok(input.next().map(|item| {
            // `f` gets a copy, so that the stream can resume after a panic.
            *last = (self.f)(last.clone(), item);
            last.clone()
        }))
    }
}
