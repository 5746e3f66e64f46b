use rs_api::{Error, Subscriber};

use super::{Last, last};
use crate::{
    Completion, Sink, SinkDef,
    blueprint::Before,
    engine::{Context, Home, Inlet, Stage, Staged, Step},
    operator::nested::{self, Nested},
};

impl<T: Send + 'static> Sink<T> {
    /// Makes its sink when the first element has come, which `make` may look at. Materializes a
    /// [`Completion`] of that sink's result, or of `None` if the stream is empty. It runs on a
    /// Tokio task.
    ///
    /// - **Backpressures** when that sink does.
    /// - **Cancels** when that sink does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let sink = Sink::lazy(|first: &u8| Sink::fold(*first * 100, |sum, x| sum + x));
    /// assert_eq!(Source::from_iter([1, 2]).run_with(sink).await?, Some(103));
    /// # Ok(()) }
    /// ```
    #[doc(alias = "lazySink")]
    pub fn lazy<R, D, F>(
        make: F,
    ) -> Sink<T, Before<Staged<T, F, Lazy<T, R, F>>, Last<R, Option<R>>>>
    where
        R: Send + 'static,
        D: SinkDef<T, Mat = Completion<R>>,
        F: FnOnce(&T) -> Sink<T, D> + Send + 'static,
    {
        let lazy = Staged(make, |make, input| Lazy { input, make: Some(make), sink: None });
        Sink::from_def(Before(lazy, last("lazy", Ok)))
    }
}

pub struct Lazy<T, R, F> {
    input: Inlet<T>,
    make: Option<F>,
    sink: Option<Nested<T, R>>,
}

impl<T: Send + 'static, R: Send + 'static, D, F> Stage for Lazy<T, R, F>
where
    D: SinkDef<T, Mat = Completion<R>>,
    F: FnOnce(&T) -> Sink<T, D> + Send + 'static,
{
    type Item = R;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<R>>) -> Result<Step, Error> {
        let Self { input, make, sink } = self;
        if let Some(sink) = sink {
            return Ok(sink.step(input, cx));
        }
        input.pull_up_to(cx, 1);
        let Some(first) = input.peek() else { return Ok(input.outcome()) };
        *sink = make
            .take()
            .map(|make| Nested::start(cx, |fed, scope| nested::into(fed, make(first), scope)));
        Ok(Step::Again)
    }

    fn home(&self) -> Home {
        Home::Task("Sink::lazy")
    }
}
