//! Operators that handle failures.

mod backoff;
mod handling;
mod recover;
mod restart_flow;
mod restart_source;

use rs_api::{Error, Publisher};

pub use backoff::Backoff;
use handling::Handling;
use recover::{MapError, Recover, Recovering, recovering};

use crate::{Operators, engine::Hooked};

impl<B: Operators> FailureOps for B {}

/// The [`Operators`] that handle a failure from upstream. Each failure that is recovered from is
/// logged as a warning. Invalid demand and a materializer's abort pass untouched.
///
/// A branch of a junction or a substream that recovers only leaves, and its siblings go on. What it
/// had been sent and had not yet worked on is lost with it.
///
/// To go on after one element has failed, see [`supervised`](crate::Attributes::supervised). To
/// start again, see [`Source::retry`](crate::Source::retry) and
/// [`Source::restart`](crate::Source::restart).
pub trait FailureOps: Operators {
    /// Replaces the error of a failure.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, with the error from `f`.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let source = Source::<u8>::failed("refused").map_error(|error| format!("no prices: {error}"));
    /// assert_eq!(source.run_collect::<Vec<_>>().await.unwrap_err().to_string(), "no prices: refused");
    /// # Ok(()) }
    /// ```
    #[doc(alias("mapError", "map_err", "onErrorMap"))]
    fn map_error<E, F>(self, f: F) -> Self::With<Self::Item, Hooked<MapError<F>>>
    where
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
        F: FnOnce(Error) -> E + Send + 'static,
    {
        self.then("map_error", Hooked(MapError(f)))
    }

    /// Turns a failure into one last element, if `f` gives one.
    ///
    /// - **Emits** when upstream does, or has failed.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does, or after the last element.
    /// - **Fails** when upstream does and `f` gives `None`.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let numbers = Source::from_iter(["1", "x", "3"]).try_map(str::parse::<i8>);
    /// assert_eq!(numbers.recover(|_| Some(-1)).run_collect::<Vec<_>>().await?, [1, -1]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "onErrorReturn")]
    fn recover<F>(self, f: F) -> Self::With<Self::Item, Handling<F, Recover<F>>>
    where
        F: FnOnce(&Error) -> Option<Self::Item> + Send + 'static,
    {
        self.then("recover", Handling::new(f, |f, recovery| Recover(Some(f), recovery)))
    }

    /// After a failure, goes on with the stream that `f` gives, if any. If that one fails, `f` is
    /// asked again, up to `attempts` times in all.
    ///
    /// - **Emits** when the current stream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when the current stream does.
    /// - **Fails** when the current stream does, and `f` gives `None` or the attempts are used up.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let primary = Source::single(1).concat(Source::failed("lost"));
    /// let numbers = primary.recover_with(1, |_| Some(Source::from_iter([8, 9])));
    /// assert_eq!(numbers.run_collect::<Vec<_>>().await?, [1, 8, 9]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("recoverWith", "recoverWithRetries", "onErrorResume"))]
    fn recover_with<P, F>(self, attempts: u64, f: F) -> Self::With<Self::Item, Recovering<F>>
    where
        P: Publisher<Item = Self::Item>,
        F: FnMut(&Error) -> Option<P> + Send + 'static,
    {
        self.then("recover_with", recovering(attempts, f))
    }
}
