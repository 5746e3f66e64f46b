use std::marker::PhantomData;

use rs_api::{Error, Subscriber};

use crate::{
    Source, SourceDef,
    engine::{Context, Stage, Staged, Step},
};

impl<T: Send + 'static> Source<T> {
    /// Completes at once, with no demand.
    ///
    /// ```
    /// use rs_impl::prelude::*;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert!(Source::<u8>::empty().run_collect::<Vec<_>>().await?.is_empty());
    /// # Ok(()) }
    /// ```
    pub fn empty() -> Source<T, Ended<T>> {
        Source::from_def(Ended(Ok(()), PhantomData))
    }

    /// Fails at once, with no demand.
    ///
    /// ```
    /// use rs_impl::prelude::*;
    ///
    /// # #[tokio::main] async fn main() {
    /// let result = Source::<u8>::failed("no such file").run_collect::<Vec<_>>().await;
    /// assert_eq!(result.unwrap_err().to_string(), "no such file");
    /// # }
    /// ```
    #[doc(alias = "error")]
    pub fn failed(
        error: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Source<T, Ended<T>> {
        Source::from_def(Ended(Err(Error::new(error)), PhantomData))
    }
}

pub struct Ended<T>(Result<(), Error>, PhantomData<fn() -> T>);

impl<T> Clone for Ended<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T: Send + 'static> SourceDef for Ended<T> {
    type Item = T;
    type Mat = ();
    type Publisher = Staged<Self>;

    fn build(self) -> (Staged<Self>, ()) {
        (Staged(self), ())
    }
}

impl<T: Send + 'static> Stage for Ended<T> {
    type Item = T;

    fn step(&mut self, _: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        self.0.clone().map(|()| Step::Complete)
    }
}
