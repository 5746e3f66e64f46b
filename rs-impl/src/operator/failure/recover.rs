use rs_api::{Error, Publisher};

use crate::{
    Operators, Source, SourceDef,
    blueprint::Then,
    engine::{
        Arbiter, Arbitrated, Ending, Scope, TerminationHook, Transform, Verdict, is_fatal,
        is_recoverable,
    },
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
    pub fn retry(self, times: u64) -> Source<T, Then<D, Recovering<Again<Self>>>> {
        let fallback = Again(self.clone());
        self.then("retry", Arbitrated::of(RecoverWith { attempts: times, fallback }))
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

/// The arbiter has entered the section's span.
fn log_recovery(error: &Error) {
    tracing::warn!(%error, "a stream failed, and is recovered");
}

#[derive(Clone)]
pub struct Recover<F>(pub Option<F>);

impl<T: Send + 'static, F: FnOnce(&Error) -> Option<T> + Send + 'static> Transform<T>
    for Recover<F>
{
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        Ok(Verdict::Emit(item))
    }

    #[inline]
    fn demand(&self, outputs: u64) -> u64 {
        outputs
    }

    fn finish(&mut self, end: &mut Result<(), Error>) -> Option<T> {
        let error = end.clone().err().filter(|error| !is_fatal(error))?;
        let last = self.0.take()?(&error)?;
        log_recovery(&error);
        *end = Ok(());
        Some(last)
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

pub type Recovering<F> = Arbitrated<RecoverWith<F>, RecoverWith<F>>;

#[derive(Clone)]
pub struct RecoverWith<F> {
    pub attempts: u64,
    pub fallback: F,
}

impl<T: Send + 'static, F: Fallback<Stream: Publisher<Item = T>>> Transform<T> for RecoverWith<F> {
    type Item = T;
    const SUPERVISED: bool = false;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        Ok(Verdict::Emit(item))
    }

    #[inline]
    fn demand(&self, outputs: u64) -> u64 {
        outputs
    }

    fn swap(&mut self, mut arbiter: impl Arbiter<T>) -> Result<(), Error> {
        // In a graceful shutdown the fallback would complete at once, and so hide the failure.
        if self.attempts > 0
            && !arbiter.progress().stops.is_draining
            && let Some(end) = arbiter.end()
            && let Some(error) = end.clone().err().filter(is_recoverable)
            && let Some(next) = self.fallback.after(&error)
        {
            log_recovery(&error);
            (*end, self.attempts) = (Ok(()), self.attempts - 1);
            if self.attempts == 0 { arbiter.leaving() } else { arbiter }.subscribe(next);
        }
        Ok(())
    }
}
