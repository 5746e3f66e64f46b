use rs_api::Error;

use crate::engine::{Adaptor, Inlet};

#[derive(Clone)]
pub struct Fold<A, F> {
    pub accumulator: Option<A>,
    pub f: F,
}

impl<T: Send + 'static, A: Send + 'static, F: FnMut(A, T) -> A + Send + 'static> Adaptor<T>
    for Fold<A, F>
{
    type Item = A;
    type State = ();

    #[inline]
    fn next(&mut self, (): &mut Self::State, input: &mut Inlet<T>) -> Result<Option<A>, Error> {
        self.accumulator = self.accumulator.take().map(|it| input.by_ref().fold(it, &mut self.f));
        Ok(self.accumulator.take_if(|_| input.is_complete()))
    }
}

#[derive(Clone)]
pub struct Reduce<F>(pub F);

impl<T: Send + 'static, F: FnMut(T, T) -> T + Send + 'static> Adaptor<T> for Reduce<F> {
    type Item = T;
    type State = Option<T>;

    #[inline]
    fn next(
        &mut self,
        accumulator: &mut Self::State,
        input: &mut Inlet<T>,
    ) -> Result<Option<T>, Error> {
        *accumulator = accumulator.take().into_iter().chain(&mut *input).reduce(&mut self.0);
        Ok(accumulator.take_if(|_| input.is_complete()))
    }
}
