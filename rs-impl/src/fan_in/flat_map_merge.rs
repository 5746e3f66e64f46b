use rs_api::{Error, Publisher, Subscriber};

use crate::engine::{
    Context, Feeder, Home, Inlet, InletSet, Operator, READ_AHEAD, Stage, Step, start_flow,
};

#[derive(Clone)]
pub struct FlatMapMerge<F> {
    pub breadth: usize,
    pub f: F,
}

impl<T, F, P> Operator<T> for FlatMapMerge<F>
where
    T: Send + 'static,
    F: FnMut(T) -> P + Send + 'static,
    P: Publisher,
{
    type Item = P::Item;
    type Input<S: Subscriber<P::Item>> = Feeder<T>;

    fn wrap<S: Subscriber<P::Item>>(self, downstream: S) -> Feeder<T> {
        start_flow(downstream, Home::Caller, |outer| Merging {
            outer,
            inner: InletSet::new(),
            merge: self,
        })
    }
}

struct Merging<T, U, F> {
    outer: Inlet<T>,
    inner: InletSet<U>,
    merge: FlatMapMerge<F>,
}

impl<T, U, F, P> Stage for Merging<T, U, F>
where
    T: Send + 'static,
    U: Send + 'static,
    F: FnMut(T) -> P + Send + 'static,
    P: Publisher<Item = U>,
{
    type Item = U;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<U>>) -> Result<Step, Error> {
        self.inner.emit(cx);
        if let Some(error) = self.inner.failure() {
            self.outer.fail(error.clone());
        }

        self.outer.pull(cx, READ_AHEAD);
        let running = self.inner.len();
        while self.inner.len() < self.merge.breadth
            && let Some(publisher) = self.outer.next_with(&mut self.merge.f)
        {
            self.inner.subscribe(cx, publisher);
        }
        match self.inner.len() {
            0 => self.outer.outcome(),
            now if now > running => Ok(Step::Again),
            _ => Ok(Step::Wait),
        }
    }
}
