use rs_api::{Error, Subscriber};

use super::future_set::FutureSet;
use crate::engine::{Context, Directive, Home, Inlet, Logic, Step, guarded};

#[derive(Clone)]
pub struct FoldAsync<A, F> {
    /// While a future runs, a scan keeps a copy here and a fold nothing.
    accumulator: Option<A>,
    /// The result that waits for demand.
    upcoming: Option<A>,
    /// For a scan: the initial value, and how to copy one.
    scan: Option<(A, fn(&A) -> A)>,
    f: F,
}

impl<A, F> FoldAsync<A, F> {
    pub fn folding(initial: A, f: F) -> Self {
        Self { accumulator: Some(initial), upcoming: None, scan: None, f }
    }

    pub fn scanning(initial: A, f: F) -> Self
    where
        A: Clone,
    {
        let first = Some(initial.clone());
        Self { accumulator: first.clone(), upcoming: first, scan: Some((initial, A::clone)), f }
    }

    fn copy(&self) -> Option<A> {
        Some(self.scan.as_ref()?.1(self.accumulator.as_ref()?))
    }
}

impl<T: Send + 'static, A: Send + 'static, F, Fut> Logic<T> for FoldAsync<A, F>
where
    F: FnMut(A, T) -> Fut + Send + 'static,
    Fut: Future<Output = A> + Send + 'static,
{
    type Item = A;
    type State = FutureSet<Fut>;

    fn step(
        &mut self,
        running: &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<A>>,
    ) -> Result<Step, Error> {
        input.pull(cx);
        running.collect_wake_ups();
        let mut finished = running.next_finished().map(|(_, finished)| finished);
        if cx.emit_held(&mut self.upcoming)
            && finished.is_none()
            && running.len() == 0
            && let Some(item) = input.next()
            && let Some(accumulator) = self.copy().or_else(|| self.accumulator.take())
        {
            let future = guarded(|| (self.f)(accumulator, item));
            finished =
                future.map_or_else(|panic| Some(Err(panic)), |it| running.start(cx.waker(), 0, it));
        }

        match finished {
            Some(Ok(result)) => {
                self.accumulator = Some(result);
                self.upcoming = self.copy();
            }
            Some(Err(panic)) => {
                let Some((initial, copy)) = &self.scan else { return Err(panic) };
                if cx.scope().supervise(panic)? == Directive::Restart {
                    self.accumulator = Some(copy(initial));
                    self.upcoming = self.copy();
                }
            }
            None if running.len() > 0 || self.upcoming.is_some() => return Ok(input.wait()),
            None if self.scan.is_none() && input.is_complete() => {
                return Ok(if cx.emit_held(&mut self.accumulator) {
                    Step::Complete
                } else {
                    Step::Wait
                });
            }
            None => return Ok(input.outcome()),
        }
        Ok(Step::Again)
    }

    fn home(&self) -> Home {
        Home::Task(if self.scan.is_some() { "scan_async" } else { "fold_async" })
    }
}
