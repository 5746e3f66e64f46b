use rs_api::{Error, Subscriber};

use super::{Last, last};
use crate::{
    Completion, Sink, SinkDef,
    blueprint::Before,
    engine::{Context, Home, Inlet, Logic, Staged, Step},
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
    pub fn lazy<R, D, F>(make: F) -> Sink<T, Before<Staged<Lazy<F>>, Last<R, Option<R>>>>
    where
        R: Send + 'static,
        D: SinkDef<T, Mat = Completion<R>>,
        F: FnOnce(&T) -> Sink<T, D> + Send + 'static,
    {
        Sink::from_def(Before(Staged(Lazy(Some(make))), last("lazy", Ok)))
    }
}

#[derive(Clone)]
pub struct Lazy<F>(Option<F>);

impl<T: Send + 'static, R: Send + 'static, D, F> Logic<T> for Lazy<F>
where
    D: SinkDef<T, Mat = Completion<R>>,
    F: FnOnce(&T) -> Sink<T, D> + Send + 'static,
{
    type Item = R;
    type State = Option<Nested<T, R>>;

    fn step(
        &mut self,
        sink: &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<R>>,
    ) -> Result<Step, Error> {
        if let Some(sink) = sink {
            return Ok(sink.step(input, cx));
        }
        input.pull_up_to(cx, 1);
        let Some(first) = input.peek() else { return Ok(input.outcome()) };
        *sink = self.0.take().map(|make| {
            Nested::start(cx, usize::MAX, |fed, scope| nested::into(fed, make(first), scope))
        });
        Ok(Step::Again)
    }

    fn home(&self) -> Home {
        Home::Task("Sink::lazy")
    }
}
