use rs_api::{Error, Subscriber};

use crate::engine::{Context, Inlet, Logic, Step};

#[derive(Clone)]
pub struct Batch<S, F> {
    pub max: u64,
    pub seed: S,
    pub add: F,
}

impl<T: Send + 'static, A: Send + 'static, S, F> Logic<T> for Batch<S, F>
where
    S: FnMut(T) -> A + Send + 'static,
    F: FnMut(A, T) -> A + Send + 'static,
{
    type Item = A;
    /// The batch, and how many elements went into it.
    type State = (Option<A>, u64);

    fn step(
        &mut self,
        (batch, count): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<A>>,
    ) -> Result<Step, Error> {
        input.pull(cx);
        if cx.demand() == 0 {
            while (batch.is_none() || *count < self.max)
                && let Some(item) = input.next()
            {
                // A panic takes the batch with it, so it is not supervised.
                *batch = Some(match batch.take() {
                    Some(batch) => (self.add)(batch, item),
                    None => {
                        *count = 0;
                        (self.seed)(item)
                    }
                });
                *count += 1;
            }
        } else if batch.is_some() {
            cx.emit_held(batch);
        } else if input.len() > 0 {
            cx.emit(&mut input.by_ref().map(&mut self.seed));
        }
        Ok(if batch.is_none() { input.outcome() } else { input.wait() })
    }
}
