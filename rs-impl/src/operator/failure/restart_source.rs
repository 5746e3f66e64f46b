use std::sync::Arc;

use rs_api::{Error, Publisher};
use tokio::time::Instant;

use super::{
    backoff::{Attempts, Backoff},
    handling::{Handling, Recovery},
};
use crate::{
    Source,
    blueprint::{Ready, picture::Label},
    engine::{Arbiter, Ending, Next, Schedulable, Scope, Transform, Verdict, guarded},
    operator::time::Timer,
    stage::after,
};

impl<T: Send + 'static> Source<T> {
    /// Runs the stream that `make` gives, and after each failure, once `backoff` has waited, a new
    /// one. Each restart is logged as a warning. It needs a Tokio runtime.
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
    ) -> Source<T, Ready<Handling<(Backoff, F), Restart<F>>>>
    where
        P: Publisher<Item = T> + Send + 'static,
        F: FnMut() -> P + Send + 'static,
    {
        let restart = Handling::new((backoff, make), |(backoff, make), recovery| {
            let (attempts, timer) = (Attempts::new(backoff), Timer::default());
            Restart { attempts, make, recovery, timer, has_started: false, resumes: None }
        });
        Source::from_def(Ready(Label::seeding("restart"), restart))
    }
}

pub struct Restart<F> {
    attempts: Attempts,
    make: F,
    recovery: Recovery,
    timer: Timer,
    has_started: bool,
    /// When the next run starts, during the wait for it.
    resumes: Option<Instant>,
}

impl<P: Publisher, F: FnMut() -> P + Send + 'static> Transform<()> for Restart<F> {
    type Item = P::Item;
    const SUPERVISED: bool = false;

    fn apply(&mut self, (): ()) -> Result<Verdict<P::Item>, Error> {
        Ok(Verdict::Skip)
    }

    fn swap(&mut self, mut arbiter: impl Arbiter<P::Item>) -> Result<(), Error> {
        let (now, stops) = (self.timer.now(), arbiter.progress().stops);
        let is_draining =
            stops.is_draining || stops.cuts_the_endless && self.attempts.has_no_limit();
        let Some(end) = arbiter.end() else { return Ok(()) };
        if std::mem::replace(&mut self.has_started, true) {
            let restart = || self.attempts.next_delay(end, now).map(|delay| after(now, delay));
            // A graceful shutdown needs no further run.
            let resumes = (!is_draining).then(|| self.resumes.take().or_else(restart));
            let Some(resumes) = resumes.flatten() else { return Ok(()) };
            self.recovery.recovered();
            if !self.timer.has_reached(now, resumes) {
                self.resumes = Some(resumes);
                arbiter.then(Next::Wait);
                return Ok(());
            }
        }
        self.attempts.start(now);
        *end = Ok(());
        match guarded(&mut self.make) {
            Ok(stream) => arbiter.subscribe(stream),
            Err(panic) => arbiter.subscribe(Source::failed(panic)),
        }
        Ok(())
    }

    fn finish(&mut self, end: &mut Result<(), Error>) -> Option<P::Item> {
        self.recovery.give_up(end);
        None
    }

    fn ended(&mut self, ending: &Ending) {
        self.recovery.ended(ending);
    }

    fn attach(&mut self, scope: &Scope, arbiter: Arc<dyn Schedulable>) -> Result<(), Error> {
        self.timer.start("restart", scope, arbiter)
    }
}
