use std::time::Duration;

use rs_api::{BoxPublisher, Error, Subscriber};
use tokio::time::Instant;

use super::{
    backoff::{Attempts, Backoff},
    handling::give_up,
};
use crate::{
    Completion, Flow, FlowDef, Operators, Sink, SinkDef,
    blueprint::{Before, Ready, Then, part::Identity, picture::Label},
    engine::{Context, Emitter, Home, Inlet, Scope, Stage, Staged, Step},
    operator::nested::{self, Nested},
    sink::{Last, last, required},
    stage::Alarm,
};

impl<I: Send + 'static> Flow<I> {
    /// Like [`Source::restart`](crate::Source::restart), for a flow. Elements wait while there is
    /// none. Those that are inside it when it fails are lost: for a flow that works on one at a
    /// time, that is the one that failed.
    ///
    /// A failure of upstream is not restarted, nor is one that comes after the flow has been told
    /// of upstream's end. It is told when it asks for another element, or has answered the last.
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
    ) -> Flow<I, O, Then<Ready<Identity>, Restarting<F, I, O>>>
    where
        O: Send + 'static,
        D: FlowDef<I, Item = O>,
        F: FnMut() -> Flow<I, O, D> + Send + 'static,
    {
        let start = |make: &mut F, input, _: &Scope| nested::through(input, make());
        Flow::new().then(Label::seeding("restart"), restarting(backoff, make, start, give_up))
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
    ) -> Sink<T, Before<Restarting<F, T, R>, Last<R, R>>>
    where
        R: Send + 'static,
        D: SinkDef<T, Mat = Completion<R>>,
        F: FnMut() -> Sink<T, D> + Send + 'static,
    {
        let start = |make: &mut F, input, scope: &Scope| nested::into(input, make(), scope);
        // A sink that has given up has no result to go on with.
        let restarting = restarting(backoff, make, start, |error, _| Err(error));
        Sink::from_def(Before(restarting, last("restart", required)))
    }
}

type Start<F, I, O> = fn(&mut F, Emitter<I>, &Scope) -> BoxPublisher<O>;
type GiveUp = fn(Error, &Scope) -> Result<(), Error>;
type Restarting<F, I, O> = Staged<I, (Backoff, F, Start<F, I, O>, GiveUp), Restart<F, I, O>>;

fn restarting<F, I, O>(
    backoff: Backoff,
    make: F,
    start: Start<F, I, O>,
    give_up: GiveUp,
) -> Restarting<F, I, O> {
    Staged((backoff, make, start, give_up), |(backoff, make, start, give_up), input| {
        let (attempts, alarm) = (Attempts::new(backoff), Alarm::default());
        Restart { input, attempts, make, start, give_up, current: None, pause: None, alarm }
    })
}

pub struct Restart<F, I, O> {
    input: Inlet<I>,
    attempts: Attempts,
    make: F,
    start: Start<F, I, O>,
    give_up: GiveUp,
    current: Option<Nested<I, O>>,
    /// The wait for the next run, with how the last one ended.
    pause: Option<(Duration, Result<(), Error>)>,
    alarm: Alarm,
}

impl<F: Send + 'static, I: Send + 'static, O: Send + 'static> Stage for Restart<F, I, O> {
    type Item = O;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<O>>) -> Result<Step, Error> {
        let Self { input, attempts, make, start, give_up, current, pause, alarm } = self;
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
            attempts.start(Instant::now());
            Nested::restartable(cx, |input, scope| start(make, input, scope))
        });
        let end = match run.step(input, cx) {
            Step::Complete => Ok(()),
            Step::Fail(error) => Err(error),
            step => return Ok(step),
        };
        let delay = (!run.was_told_of_the_end()).then(|| attempts.next_delay(&end, Instant::now()));
        let Some(delay) = delay.flatten() else {
            return Ok(match end {
                Err(error) if input.failure().is_none() => give_up(error, cx.scope()).into(),
                end => end.into(),
            });
        };
        (*current, *pause) = (None, Some((delay, end)));
        Ok(Step::Again)
    }

    fn home(&self) -> Home {
        Home::Task("restart")
    }
}
