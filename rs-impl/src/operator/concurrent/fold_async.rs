use rs_api::{Error, Subscriber};

use super::future_set::FutureSet;
use crate::engine::{Context, Directive, Home, Inlet, Stage, Staged, Step, guarded};

pub type Folding<T, A, F, Fut> = Staged<T, Accumulator<A, F>, FoldAsync<T, A, F, Fut>>;

pub struct FoldAsync<T, A, F, Fut> {
    input: Inlet<T>,
    fold: Accumulator<A, F>,
    running: FutureSet<Fut>,
}

#[derive(Clone)]
pub struct Accumulator<A, F> {
    /// While a future runs, a scan keeps a copy here and a fold nothing.
    accumulator: Option<A>,
    /// The result that waits for demand.
    upcoming: Option<A>,
    /// For a scan: the initial value, and how to copy one.
    scan: Option<(A, fn(&A) -> A)>,
    f: F,
}

impl<A, F> Accumulator<A, F> {
    pub fn staged<T, Fut>(self) -> Folding<T, A, F, Fut> {
        Staged(self, |fold, input| FoldAsync { input, fold, running: FutureSet::default() })
    }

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

impl<T: Send + 'static, A: Send + 'static, F, Fut> Stage for FoldAsync<T, A, F, Fut>
where
    F: FnMut(A, T) -> Fut + Send + 'static,
    Fut: Future<Output = A> + Send + 'static,
{
    type Item = A;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<A>>) -> Result<Step, Error> {
        let Self { input, fold, running } = self;
        let is_free = cx.emit_held(&mut fold.upcoming) && running.len() == 0;
        input.pull_up_to(cx, is_free.into());
        running.collect_wake_ups();
        let mut finished = running.next_finished().map(|(_, finished)| finished);
        if is_free
            && let Some(item) = input.next()
            && let Some(accumulator) = fold.copy().or_else(|| fold.accumulator.take())
        {
            let future = guarded(|| (fold.f)(accumulator, item));
            finished =
                future.map_or_else(|panic| Some(Err(panic)), |it| running.start(cx.waker(), 0, it));
        }

        match finished {
            Some(Ok(result)) => {
                fold.accumulator = Some(result);
                fold.upcoming = fold.copy();
            }
            Some(Err(panic)) => {
                let Some((initial, copy)) = &fold.scan else { return Err(panic) };
                if cx.scope().supervise(panic)? == Directive::Restart {
                    fold.accumulator = Some(copy(initial));
                    fold.upcoming = fold.copy();
                }
            }
            None if running.len() > 0 || fold.upcoming.is_some() => return Ok(input.wait()),
            None if fold.scan.is_none() && input.is_complete() => {
                return Ok(if cx.emit_held(&mut fold.accumulator) {
                    Step::Complete
                } else {
                    Step::Wait
                });
            }
            None => return Ok(input.outcome()),
        }
        Ok(Step::Again)
    }

    fn is_at_rest(&self) -> bool {
        self.running.len() == 0
    }

    fn home(&self) -> Home {
        Home::Task(if self.fold.scan.is_some() { "scan_async" } else { "fold_async" })
    }
}
