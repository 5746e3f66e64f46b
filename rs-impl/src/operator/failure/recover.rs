use rs_api::{Error, Publisher, Subscriber};

use crate::{
    Operators, Source, SourceDef,
    blueprint::Then,
    engine::{Context, Ending, Inlet, Logic, Scope, Staged, Step, TerminationHook, is_recoverable},
};

impl<T: Send + 'static, D: SourceDef<Item = T> + Clone> Source<T, D> {
    /// After a failure, runs this source again from its start, at once, up to `times` times. Then
    /// the last failure is passed on. The materialized value is that of the first run. To wait
    /// between the runs, see [`restart`](Source::restart).
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let flaky = Source::single(1).concat(Source::failed("lost"));
    /// assert_eq!(flaky.retry(2).recover(|_| Some(0)).run_collect::<Vec<_>>().await?, [1, 1, 1, 0]);
    /// # Ok(()) }
    /// ```
    pub fn retry(self, times: u64) -> Source<T, Then<D, Staged<RecoverWith<Again<Self>>>>> {
        let fallback = Again(self.clone());
        self.then("retry", Staged(RecoverWith { attempts: times, fallback }))
    }
}

#[derive(Clone)]
pub struct MapError<F>(pub F);

impl<E: Into<Box<dyn std::error::Error + Send + Sync>>, F: FnOnce(Error) -> E + Send + 'static>
    TerminationHook for MapError<F>
{
    type Guard = ();

    fn end(self, ending: &mut Ending, scope: &Scope) {
        if let Ending::Failed(error) = ending
            && is_recoverable(error)
        {
            *error = scope.blame(Error::new(self.0(error.clone())));
        }
    }
}

/// The failure of a drained input, if it may be handled.
fn failure<T: Send + 'static>(input: &Inlet<T>) -> Option<&Error> {
    input.end()?.as_ref().err().filter(|error| is_recoverable(error))
}

fn log_recovery(scope: &Scope, error: &Error) {
    tracing::warn!(parent: scope.span(), %error, "a stream failed, and is recovered");
}

#[derive(Clone)]
pub struct Recover<F>(pub Option<F>);

impl<T: Send + 'static, F: FnOnce(&Error) -> Option<T> + Send + 'static> Logic<T> for Recover<F> {
    type Item = T;
    type State = Option<T>;

    fn step(
        &mut self,
        last: &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        input.relay(cx);
        if let Some(error) = failure(input)
            && let Some(f) = self.0.take()
        {
            *last = f(error).inspect(|_| log_recovery(cx.scope(), error));
        }
        Ok(match last {
            None => input.outcome(),
            Some(_) => {
                if cx.emit_held(last) {
                    Step::Complete
                } else {
                    Step::Wait
                }
            }
        })
    }
}

pub trait Fallback: Send + 'static {
    type Stream: Publisher;

    fn after(&mut self, error: &Error) -> Option<Self::Stream>;
}

impl<P: Publisher, F: FnMut(&Error) -> Option<P> + Send + 'static> Fallback for F {
    type Stream = P;

    fn after(&mut self, error: &Error) -> Option<P> {
        self(error)
    }
}

#[derive(Clone)]
pub struct Again<P>(P);

impl<P: Publisher + Clone + Send + 'static> Fallback for Again<P> {
    type Stream = P;

    fn after(&mut self, _: &Error) -> Option<P> {
        Some(self.0.clone())
    }
}

#[derive(Clone)]
pub struct RecoverWith<F> {
    pub attempts: u64,
    pub fallback: F,
}

impl<T: Send + 'static, F: Fallback<Stream: Publisher<Item = T>>> Logic<T> for RecoverWith<F> {
    type Item = T;
    type State = ();

    fn step(
        &mut self,
        (): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        input.relay(cx);
        // In a graceful shutdown the fallback would complete at once, and so hide the failure.
        if self.attempts > 0
            && !cx.is_draining()
            && let Some(error) = failure(input)
            && let Some(next) = self.fallback.after(error)
        {
            log_recovery(cx.scope(), error);
            self.attempts -= 1;
            *input = Inlet::open(cx, next);
            return Ok(Step::Again);
        }
        Ok(input.outcome())
    }
}
