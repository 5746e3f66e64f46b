use rs_api::{Error, Subscriber};

use crate::engine::{Context, Inlet, Stage, Staged, Step};

pub type Batching<T, A, S, F> = Staged<T, (u64, S, F), Batch<T, A, S, F>>;

pub struct Batch<T, A, S, F> {
    input: Inlet<T>,
    max: u64,
    seed: S,
    add: F,
    batch: Option<A>,
    /// How many elements went into it.
    count: u64,
}

impl<T, A, S, F> Batch<T, A, S, F> {
    pub fn new((max, seed, add): (u64, S, F), input: Inlet<T>) -> Self {
        Self { input, max, seed, add, batch: None, count: 0 }
    }
}

impl<T: Send + 'static, A: Send + 'static, S, F> Stage for Batch<T, A, S, F>
where
    S: FnMut(T) -> A + Send + 'static,
    F: FnMut(A, T) -> A + Send + 'static,
{
    type Item = A;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<A>>) -> Result<Step, Error> {
        let Self { input, batch, count, .. } = self;
        let room = self.max - if batch.is_some() { *count } else { 0 };
        input.pull_at_most(cx, usize::try_from(room).unwrap_or(usize::MAX).max(cx.demand()));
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
