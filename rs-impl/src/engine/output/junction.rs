//! Stages with any number of outputs.

use std::{
    convert::Infallible,
    pin::pin,
    sync::Arc,
    task::{self, Poll},
};

use rs_api::{Error, ErrorKind, Subscriber, Subscription};
use tokio::{sync::mpsc::UnboundedReceiver, task::unconstrained};

use crate::engine::{
    Closed, Context, Driver, Emitter, Feeder, Inlet, InletHandle, Loop, Outlet, Port, Scheduled,
    Scope, Stage, Step, Stop, Suspect, WindDown, sync::Mutex,
};

/// Like a [`Stage`], with [`Outlet`]s in place of its one output.
/// [`Graph::junction`](crate::Graph::junction) has an example.
///
/// It need only route elements. Its driver ends the outputs when it ends, stops it when they are
/// all closed, and fails it when one is cancelled with a cause. A completion waits until every
/// output has passed its elements on, so that a branch that fails on one still fails the others.
pub trait Junction: Send + 'static {
    /// Does a bounded amount of work, and does not block. An error or a panic fails every output.
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error>;

    /// Called before the drop, if it has failed.
    fn halted(&mut self, _cause: &Error) {}
}

/// How many elements may come round a loop after a graceful stop has ended its sources.
const LAST_LAPS: u64 = 100_000;

/// The ports of a junction that has not started.
#[derive(Default)]
pub struct Ports {
    pub inlets: Vec<InletHandle>,
    pub outlets: Vec<Arc<Port>>,
    /// The junction completes when any of these is closed.
    pub vital: Vec<Arc<Port>>,
    /// Likewise, unless its branch has failed and is recovered.
    pub side: Option<Arc<Port>>,
    /// The junction opens outlets as it runs, and so knows best when it is no longer wanted.
    pub has_further_outlets: bool,
    /// The sinks behind the first outlet, if they must finish before the others complete.
    pub awaited: Option<UnboundedReceiver<Error>>,
    pub closed: Arc<Mutex<Closed>>,
    pub in_loop: Option<Arc<Loop>>,
    /// Whether a graceful stop completes it, since it is in a loop that takes nothing in.
    pub is_source: bool,
    pub suspect: Option<Suspect>,
}

impl Ports {
    pub fn inlet<T: Send + 'static>(&mut self) -> (Feeder<T>, Inlet<T>) {
        let (feeder, inlet) = Inlet::new();
        self.inlets.push(inlet.handle());
        (feeder, inlet)
    }

    pub fn outlet<T: Send + 'static>(&mut self) -> (Outlet<T>, Emitter<T>) {
        let (outlet, emitter) = Outlet::new();
        outlet.port().report_to(self.closed.clone());
        self.outlets.push(outlet.port().clone());
        (outlet, emitter)
    }

    pub fn start(mut self, junction: Box<dyn Junction>, scope: &Scope) {
        let (driver, mut stop) = (Driver::new(scope.pinned(), &self.inlets), Stop::default());
        self.suspect.take().into_iter().for_each(|it| driver.control().mark_as_suspect(it));
        self.vital.iter().chain(&self.side).for_each(|port| port.mark_as_leading());
        for port in &self.outlets {
            driver.control().register_port(port);
            port.set_junction(Arc::downgrade(&driver) as _, &mut stop);
        }
        stop.run();
        let (attached_as, is_done, settled, last_laps) = Default::default();
        driver.start(
            Running { junction, ports: self, attached_as, is_done, settled, last_laps },
            Nobody,
        );
    }

    fn complete<S>(&mut self, cx: &mut Context<'_, S>) -> Step {
        cx.wait_outside();
        if let Some(of) = self.in_loop.as_ref().filter(|_| self.outlets.len() > 1) {
            self.outlets.iter().filter(|port| port.is_in_loop()).for_each(|port| port.end(Ok(())));
            match of.poll_end(cx.notifier()) {
                None => return Step::Wait,
                Some(Err(error)) => return Step::Fail(error),
                Some(Ok(())) => {}
            }
        }
        if let (Some(sinks), [first, others @ ..]) = (&mut self.awaited, &self.outlets[..])
            && !others.iter().all(|port| port.is_closed())
        {
            first.end(Ok(()));
            // Tokio's budget would put off a wake-up that only this stage can use.
            match pin!(unconstrained(sinks.recv()))
                .poll(&mut task::Context::from_waker(&cx.notifier()))
            {
                Poll::Pending => return Step::Wait,
                Poll::Ready(Some(error)) => return Step::Fail(error),
                Poll::Ready(None) => {}
            }
        }
        self.outlets.iter().for_each(|port| port.end(Ok(())));
        Step::Complete
    }

    fn is_unwanted(&self, closed: usize) -> bool {
        let has_only_these = !self.has_further_outlets && !self.outlets.is_empty();
        self.vital.iter().any(|port| port.is_closed())
            || self.side.as_ref().is_some_and(|port| port.is_closed() && !port.has_failed())
            || has_only_these && closed == self.outlets.len()
    }

    /// Whether to complete now would pass off a failure as a plain cancel. At the end of the input
    /// it would not, and the failure may be waiting for a sibling to end.
    fn awaits_a_handler(&self, undecided: usize) -> bool {
        undecided > 0 && (self.is_unwanted(0) || self.outlets.iter().all(|port| port.is_closed()))
    }

    fn closed(&self) -> (usize, Option<Error>, usize) {
        let Closed { count, cause, undecided, .. } = &*self.closed.lock();
        (*count, cause.clone(), *undecided)
    }
}

struct Running {
    junction: Box<dyn Junction>,
    ports: Ports,
    /// What `is_done` was when the outputs were last listened to.
    attached_as: Option<bool>,
    /// It only waits for its outputs to pass their elements on.
    is_done: bool,
    /// So many of the first outputs have done that.
    settled: usize,
    /// How many elements had been sent when a stop left it only with what comes round a loop.
    last_laps: Option<u64>,
}

impl Running {
    /// Fails a loop that does not come to its end after a graceful stop.
    fn count_last_laps(&mut self) -> Result<(), Error> {
        let Ports { inlets, outlets, .. } = &self.ports;
        let is_closed = |inlet: &InletHandle| inlet.is_feedback() || inlet.is_drained();
        if inlets.iter().any(|inlet| inlet.is_feedback()) && inlets.iter().all(is_closed) {
            let sent = outlets.iter().map(|port| port.total_sent()).sum();
            if sent - *self.last_laps.get_or_insert(sent) > LAST_LAPS {
                let message =
                    format!("a loop was stopped, and still went on after {LAST_LAPS} elements");
                return Err(Error::with_kind(ErrorKind::Stopped, message));
            }
        }
        Ok(())
    }
}

impl Stage for Running {
    type Item = Infallible;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Infallible>>) -> Result<Step, Error> {
        let Ports { inlets, outlets, .. } = &self.ports;
        let is_done = self.is_done;
        if self.attached_as.replace(is_done) != Some(is_done) {
            // At the start, and again once the junction no longer looks at wakers of its own.
            outlets.iter().for_each(|port| port.listen(cx.notifier()));
        }
        let (count, cause, _) = self.ports.closed();
        if let Some(cause) = cause {
            return Ok(Step::Fail(cause));
        }
        let is_source = inlets.is_empty() || self.ports.is_source;
        self.is_done |= self.ports.is_unwanted(count) || is_source && cx.is_draining();
        while self.is_done && outlets.get(self.settled).is_some_and(|port| port.is_settled()) {
            self.settled += 1;
        }
        if self.is_done && self.settled == outlets.len() {
            // A port is closed a moment before it reports that, and no failure may slip through.
            let (_, cause, undecided) = self.ports.closed();
            let cause = cause.or_else(|| outlets.iter().find_map(|port| port.cause()));
            if cause.is_none() && self.ports.awaits_a_handler(undecided) {
                cx.wait_outside();
                return Ok(Step::Wait);
            }
            return Ok(cause.map_or_else(|| self.ports.complete(cx), Step::Fail));
        }
        if self.is_done {
            return Ok(if is_done { Step::Wait } else { Step::Again });
        }
        if self.ports.in_loop.is_some() && cx.is_draining() {
            self.count_last_laps()?;
        }
        let step = cx.redirect(&mut (), 0, |cx| self.junction.step(cx)).0?;
        self.is_done = matches!(step, Step::Complete);
        // A junction with wakers of its own may have used up the wake-up of a port that just closed.
        let has_news = matches!(step, Step::Wait) && self.ports.closed.lock().count != count;
        Ok(if self.is_done || has_news { Step::Again } else { step })
    }

    /// The step does it, because the outputs must pass their elements on first.
    fn wind_down(&mut self, _: &Result<(), Error>) -> WindDown {
        WindDown::Drain
    }

    fn name() -> Option<String> {
        None
    }

    fn halted(&mut self, cause: &Error) {
        self.ports.outlets.iter().for_each(|port| port.end(Err(cause.clone())));
        self.junction.halted(cause);
    }
}

/// A stage whose output is an outlet.
pub struct Through<G: Stage>(pub G, pub Outlet<G::Item>);

impl<G: Stage> Junction for Through<G> {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        self.1.lend(cx, |cx| self.0.step(cx))
    }
}

/// A junction has told its outlets how it ended, so this has nothing to do.
struct Nobody;

impl Subscriber<Infallible> for Nobody {
    /// With demand, the driver is never taken to wait for this.
    fn on_subscribe(&mut self, driver: Arc<dyn Subscription>) {
        driver.request(1);
    }

    fn on_next(&mut self, never: Infallible) {
        match never {}
    }

    fn on_error(self, _: Error) {}

    fn on_complete(self) {}
}
