use rs_api::{Error, Publisher};

use super::handling::{Handling, Recovery};
use crate::{
    Operators, Source, SourceDef,
    blueprint::Then,
    engine::{
        Arbiter, Ending, Scope, Steps, TerminationHook, Transform, Verdict, is_fatal,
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
        self.then("retry", recovering(times, fallback))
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

pub struct Recover<F>(pub Option<F>, pub Recovery);

impl<T: Send + 'static, F: FnOnce(&Error) -> Option<T> + Send + 'static> Transform<T>
    for Recover<F>
{
    type Item = T;
    const IS_AT_HAND: bool = true;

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
        let Some(last) = self.0.take()?(&error) else {
            self.1.give_up(end);
            return None;
        };
        log_recovery(&error);
        self.1.recovered();
        *end = Ok(());
        Some(last)
    }

    fn ended(&mut self, ending: &Ending) {
        self.1.ended(ending);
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

pub type Recovering<F> = Handling<(u64, F), RecoverWith<F>>;

pub fn recovering<F>(attempts: u64, fallback: F) -> Recovering<F> {
    Handling::new((attempts, fallback), |(attempts, fallback), recovery| RecoverWith {
        attempts,
        fallback,
        recovery,
    })
}

pub struct RecoverWith<F> {
    attempts: u64,
    fallback: F,
    recovery: Recovery,
}

impl<F: Fallback> RecoverWith<F> {
    /// The stream that takes the place of a failure.
    #[inline]
    fn recover(&mut self, end: Option<&mut Result<(), Error>>) -> Option<F::Stream> {
        let end = end.filter(|_| self.attempts > 0)?;
        let error = end.clone().err().filter(is_recoverable)?;
        let next = self.fallback.after(&error)?;
        log_recovery(&error);
        (*end, self.attempts) = (Ok(()), self.attempts - 1);
        self.recovery.recovered();
        Some(next)
    }
}

impl<T: Send + 'static, F: Fallback<Stream: Publisher<Item = T>>> Transform<T> for RecoverWith<F> {
    type Item = T;
    const SUPERVISED: bool = false;
    const IS_AT_HAND: bool = F::Stream::IS_AT_HAND;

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
        if !arbiter.progress().stops.is_draining
            && let Some(next) = self.recover(arbiter.end())
        {
            let is_done = self.attempts == 0 && self.recovery.retire();
            if is_done { arbiter.leaving() } else { arbiter }.subscribe(next);
        }
        Ok(())
    }

    #[inline]
    fn at_hand(
        &mut self,
        end: Option<&mut Result<(), Error>>,
        _: bool,
    ) -> Option<impl Steps<T> + use<T, F>> {
        self.recover(end).map(Publisher::into_steps)
    }

    fn finish(&mut self, end: &mut Result<(), Error>) -> Option<T> {
        self.recovery.give_up(end);
        None
    }

    fn ended(&mut self, ending: &Ending) {
        self.recovery.ended(ending);
    }
}
