//! Sources with no elements.

use std::marker::PhantomData;

use rs_api::{Error, Subscriber};

use crate::{
    Source,
    blueprint::{Plan, picture::Label},
    engine::{Context, Driven, Length, Stage, Step, Steps, WindDown},
};

/// The end, if there is to be one.
type End = Option<Result<(), Error>>;

pub type Never<T, const ENDS: bool> = Plan<End, Driven<Silent<T, ENDS>>>;

fn silent<T, const ENDS: bool>(label: impl Into<Label>, end: End) -> Source<T, Never<T, ENDS>> {
    Source::from_def(Plan::new(label, end, |end| (Driven(Silent(end, PhantomData)), ())))
}

impl<T: Send + 'static> Source<T> {
    /// Completes at once, with no demand.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert!(Source::<u8>::empty().run_collect::<Vec<_>>().await?.is_empty());
    /// # Ok(()) }
    /// ```
    pub fn empty() -> Source<T, Never<T, true>> {
        silent("empty", Some(Ok(())))
    }

    /// Fails at once, with no demand.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::<u8>::failed("no such file").run_collect::<Vec<_>>().await.unwrap_err().to_string(), "no such file");
    /// # Ok(()) }
    /// ```
    #[doc(alias = "error")]
    pub fn failed(
        error: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Source<T, Never<T, true>> {
        silent("failed", Some(Err(Error::new(error))))
    }

    /// Never emits, and never ends.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// assert!(Source::<u8>::never().take_within(Duration::from_secs(1)).run_collect::<Vec<_>>().await?.is_empty());
    /// # Ok(()) }
    /// ```
    #[doc(alias = "pending")]
    pub fn never() -> Source<T, Never<T, false>> {
        silent("never", None)
    }
}

pub struct Silent<T, const ENDS: bool>(End, PhantomData<fn() -> T>);

impl<T: Send + 'static, const ENDS: bool> Stage for Silent<T, ENDS> {
    type Item = T;
    const IS_AT_HAND: bool = ENDS;

    #[inline]
    fn into_steps(self) -> impl Steps<T> {
        self.0.and_then(Result::err).map(Err).into_iter()
    }

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let Some(end) = self.0.clone() else {
            // R3: the waker keeps the stream alive if its subscriber drops the subscription.
            cx.waker();
            return Ok(Step::Wait);
        };
        end.map(|()| Step::Complete)
    }

    fn length(&self) -> Length {
        Length::Endless
    }

    fn wind_down(&mut self, _: &Result<(), Error>) -> WindDown {
        if self.0.is_none() { WindDown::Complete } else { WindDown::Ignore }
    }
}
