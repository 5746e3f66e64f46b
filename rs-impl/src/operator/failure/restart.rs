use std::{convert::Infallible, time::Duration};

use rs_api::{BoxPublisher, Error, Publisher, Subscriber};

use super::backoff::{Attempts, Backoff};
use crate::{
    Completion, Flow, FlowDef, Operators, Sink, SinkDef, Source,
    blueprint::{Before, Ready, Then, picture::Label},
    engine::{
        Alarm, Context, Emitting, Home, Identity, Inlet, Logic, Scope, Staged, Step, is_recoverable,
    },
    operator::nested::{self, Nested},
    sink::{Last, last, required},
    source::{Never, silent},
};

impl<T: Send + 'static> Source<T> {
    /// Runs the stream that `make` gives, and after each failure, once `backoff` has waited, a new
    /// one. Each restart is logged as a warning. It runs on a Tokio task.
    ///
    /// - **Emits** when the current stream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when a stream does.
    /// - **Fails** when `backoff` gives up, with the last failure.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let mut attempt = 0;
    /// let connect = move || {
    ///     attempt += 1;
    ///     Source::single(attempt).try_map(|n| if n < 3 { Err("refused") } else { Ok(n) })
    /// };
    /// let source = Source::restart(Backoff::new(Duration::from_secs(1), Duration::from_secs(30)), connect);
    /// assert_eq!(source.run_collect::<Vec<_>>().await?, [3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("RestartSource", "retryWhen"))]
    pub fn restart<P, F>(
        backoff: Backoff,
        make: F,
    ) -> Source<T, Then<Never<Infallible>, Staged<Restart<F, Infallible, T>>>>
    where
        P: Publisher<Item = T> + Send + 'static,
        F: FnMut() -> P + Send + 'static,
    {
        let start = |make: &mut F, _, _: &Scope| BoxPublisher::new(make());
        silent(Label::UNSEEN, None)
            .then(Label::seeding("restart"), Staged(Restart { backoff, make, start }))
    }
}

impl<I: Send + 'static> Flow<I> {
    /// Like [`Source::restart`], for a flow. Elements wait while there is none. Those that are
    /// inside it when it fails are lost: for a flow of inline operators, that is the one that
    /// failed.
    ///
    /// A failure of upstream is not restarted, nor is one that comes after the flow has been told
    /// of upstream's end.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let parse = || Flow::<&str>::new().try_map(str::parse::<u8>);
    /// let flow = Flow::restart(Backoff::new(Duration::from_secs(1), Duration::from_secs(30)), parse);
    /// assert_eq!(Source::from_iter(["1", "x", "3"]).via(flow).run_collect::<Vec<_>>().await?, [1, 3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "RestartFlow")]
    pub fn restart<O, D, F>(
        backoff: Backoff,
        make: F,
    ) -> Flow<I, O, Then<Ready<Identity>, Staged<Restart<F, I, O>>>>
    where
        O: Send + 'static,
        D: FlowDef<I, Item = O>,
        F: FnMut() -> Flow<I, O, D> + Send + 'static,
    {
        let start = |make: &mut F, input, scope: &Scope| nested::through(input, make(), scope);
        Flow::new().then(Label::seeding("restart"), Staged(Restart { backoff, make, start }))
    }
}

impl<T: Send + 'static> Sink<T> {
    /// Like [`Flow::restart`], for a sink, which has failed when its result has. Materializes a
    /// [`Completion`] of the last sink's result.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let sum = || Sink::fold(0, |sum: u8, x: u8| sum.checked_add(x).expect("it fits"));
    /// let sink = Sink::restart(Backoff::new(Duration::from_secs(1), Duration::from_secs(30)), sum);
    /// assert_eq!(Source::from_iter([200, 200, 1, 2]).run_with(sink).await?, 3);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "RestartSink")]
    pub fn restart<R, D, F>(
        backoff: Backoff,
        make: F,
    ) -> Sink<T, Before<Staged<Restart<F, T, R>>, Last<R, R>>>
    where
        R: Send + 'static,
        D: SinkDef<T, Mat = Completion<R>>,
        F: FnMut() -> Sink<T, D> + Send + 'static,
    {
        let start = |make: &mut F, input, scope: &Scope| nested::into(input, make(), scope);
        Sink::from_def(Before(Staged(Restart { backoff, make, start }), last("restart", required)))
    }
}

pub struct Restart<F, I, O> {
    backoff: Backoff,
    make: F,
    start: fn(&mut F, Emitting<I>, &Scope) -> BoxPublisher<O>,
}

impl<F: Clone, I, O> Clone for Restart<F, I, O> {
    fn clone(&self) -> Self {
        Self { make: self.make.clone(), ..*self }
    }
}

impl<F: Send + 'static, I: Send + 'static, O: Send + 'static> Logic<I> for Restart<F, I, O> {
    type Item = O;
    /// The current run, or the wait for the next with how the last one ended.
    type State = (Option<Nested<I, O>>, Option<(Duration, Result<(), Error>)>, Attempts, Alarm);

    fn step(
        &mut self,
        (current, pause, attempts, alarm): &mut Self::State,
        input: &mut Inlet<I>,
        cx: &mut Context<'_, impl Subscriber<O>>,
    ) -> Result<Step, Error> {
        if let Some((delay, end)) = pause {
            // A graceful shutdown needs no further run, unless elements may be waiting for one.
            input.pull_up_to(cx, 0);
            if let Some(upstream) = input.end().filter(|_| cx.is_draining()) {
                return Ok(upstream.clone().and(end.clone()).into());
            }
            if !alarm.has_waited(cx, *delay) {
                return Ok(Step::Wait);
            }
            *pause = None;
            alarm.clear();
        }

        let run = current.get_or_insert_with(|| {
            attempts.start();
            // One at a time, so that a failure takes no others with it.
            Nested::start(cx, 1, |input, scope| (self.start)(&mut self.make, input, scope))
        });
        let step = run.step(input, cx);
        let end = match step {
            Step::Complete if self.backoff.on_completion => Ok(()),
            Step::Fail(ref error) if is_recoverable(error) => Err(error.clone()),
            _ => return Ok(step),
        };
        let Some(delay) = attempts.next_delay(&self.backoff).filter(|_| !run.was_told_of_the_end())
        else {
            return Ok(step);
        };
        let error = end.as_ref().err().map(tracing::field::display);
        tracing::warn!(parent: cx.scope().span(), error, ?delay, "a stream ended, and is restarted");
        (*current, *pause) = (None, Some((delay, end)));
        Ok(Step::Again)
    }

    fn home(&self) -> Home {
        Home::Task("restart")
    }
}
