//! A subscriber and a publisher for scenarios of your own.

mod publisher;
mod subscriber;

use std::{
    fmt::Display,
    panic::Location,
    sync::{Mutex, MutexGuard},
    thread,
    time::{Duration, Instant},
};

use tokio::{sync::Notify, task::spawn_blocking, time::timeout};

pub use publisher::TestPublisher;
pub use subscriber::TestSubscriber;

use crate::{
    harness::lock,
    oracle::{Breach, Event, Oracle, Scenario, Trace},
    rule::Party,
    settings::Settings,
};

/// The user's line. A future cannot keep `#[track_caller]`, so the message carries it.
type Caller = &'static Location<'static>;

/// What a probe shares with its end of the stream.
struct ProbeCore<S> {
    state: Mutex<ProbeState<S>>,
    changed: Notify,
    /// The other end. The probe's own may break rules on purpose.
    judged: Party,
    created: Caller,
}

struct ProbeState<S> {
    oracle: Oracle,
    trace: Trace,
    /// The first one, until it has been reported.
    breach: Option<Breach>,
    own: S,
}

fn default_timeout() -> Duration {
    Settings::new("").with_environment().timeout()
}

impl<S> ProbeCore<S> {
    #[track_caller]
    fn new(judged: Party, own: S) -> Self {
        let (oracle, trace) = (Oracle::new(Scenario::UNKNOWN), Trace::default());
        let state = Mutex::new(ProbeState { oracle, trace, breach: None, own });
        Self { state, changed: Notify::new(), judged, created: Location::caller() }
    }

    fn state(&self) -> MutexGuard<'_, ProbeState<S>> {
        lock(&self.state)
    }

    /// Judges `event` and makes `change`, as one step.
    fn record<R>(&self, event: Event, change: impl FnOnce(&mut S) -> R) -> R {
        let mut state = self.state();
        let breach = state.oracle.observe(&event).err().filter(|_| event.party() == self.judged);
        state.breach = state.breach.take().or(breach);
        state.trace.push("", event);
        self.changed.notify_one();
        change(&mut state.own)
    }

    /// `None` if nothing is found in time. Panics if the other end has broken a rule.
    async fn find<R>(
        &self,
        caller: Caller,
        limit: Duration,
        mut look: impl FnMut(&mut ProbeState<S>) -> Option<R>,
    ) -> Option<R> {
        let mut look = || {
            self.report_breach(caller);
            look(&mut self.state())
        };
        let search = async {
            loop {
                match look() {
                    Some(found) => return found,
                    None => self.changed.notified().await,
                }
            }
        };
        timeout(limit, search).await.ok()
    }

    async fn expect<R>(
        &self,
        caller: Caller,
        limit: Duration,
        what: &str,
        mut look: impl FnMut(&mut ProbeState<S>) -> Option<R>,
    ) -> R {
        let start = Instant::now();
        let mut found = self.find(caller, limit, &mut look).await;
        // A paused clock does not wait for other threads. It stands still during a blocking task.
        while found.is_none() && start.elapsed() < limit.min(default_timeout()) {
            _ = spawn_blocking(|| thread::sleep(Duration::from_millis(1))).await;
            found = self.find(caller, Duration::ZERO, &mut look).await;
        }
        found.unwrap_or_else(|| {
            self.fail(caller, format!("expected {what}, and none came within {limit:?}"))
        })
    }

    fn report_breach(&self, caller: Caller) {
        let breach = self.state().breach.take();
        if let Some(breach) = breach.filter(|_| !thread::panicking()) {
            self.fail(caller, breach);
        }
    }

    fn fail(&self, caller: Caller, message: impl Display) -> ! {
        let trace = self.state().trace.lines().join("\n   |  ");
        panic!("{message}\n  --> {caller}\n   |  {trace}\n");
    }
}
