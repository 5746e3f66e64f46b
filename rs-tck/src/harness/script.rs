//! The harness: the runtime, fixtures and waits that a check's script uses.

use std::{
    cell::{Cell, RefCell},
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use rs_api::Error;
use tokio::runtime::{Builder, Handle};

use super::{Doubt, Recorder, threads::Threads};
use crate::{
    Fixture, Owner, Rule, Runtime, Verdict, fixture::LocalFuture, oracle::Breach,
    settings::Settings,
};

/// The worker threads of [`Runtime::MultiThread`].
pub(super) const WORKERS: usize = 2;

/// The attempt is over, and the recorder has its verdict.
pub struct Stopped;

pub type ScriptResult<T = ()> = Result<T, Stopped>;

pub struct Harness {
    pub recorder: Arc<Recorder>,
    pub settings: Arc<Settings>,
    pub(super) runtime: tokio::runtime::Runtime,
    /// Why the attempt cannot pass, though it may still fail.
    pub(super) doubt: Cell<Option<Doubt>>,
    /// What ends the round, last first.
    clean_ups: RefCell<Vec<LocalFuture<()>>>,
}

impl Harness {
    pub(super) fn new(recorder: Arc<Recorder>, settings: Arc<Settings>) -> std::io::Result<Self> {
        let mut builder = match settings.runtime {
            Runtime::MultiThread => Builder::new_multi_thread(),
            _ => Builder::new_current_thread(),
        };
        builder.start_paused(settings.runtime == Runtime::PausedClock);
        let hook = |call: fn(&Threads)| {
            let recorder = recorder.clone();
            move || call(&recorder.threads)
        };
        let in_thread = recorder.clone();
        let on_start = move || {
            in_thread.threads.register();
            // The hook lasts as long as the thread.
            mem::forget(in_thread.hook());
        };
        let runtime = builder
            .worker_threads(WORKERS)
            .thread_name(recorder.threads.name())
            // An idle thread of the blocking pool must not pass for one that the subject is using.
            .thread_keep_alive(Duration::from_millis(10))
            .on_thread_start(on_start)
            .on_thread_park(hook(Threads::on_park))
            .on_thread_unpark(hook(Threads::on_unpark))
            .enable_all()
            .build()?;
        recorder.threads.register();
        Ok(Self {
            recorder,
            settings,
            runtime,
            doubt: Cell::new(None),
            clean_ups: RefCell::default(),
        })
    }

    pub fn handle(&self) -> &Handle {
        self.runtime.handle()
    }

    /// How many threads run the runtime's tasks.
    pub fn workers(&self) -> usize {
        if self.settings.runtime == Runtime::MultiThread { WORKERS } else { 1 }
    }

    pub fn proceed(&self) -> ScriptResult {
        if self.recorder.is_over() { Err(Stopped) } else { Ok(()) }
    }

    pub fn skip<T>(&self, reason: &str) -> ScriptResult<T> {
        self.recorder.conclude(Verdict::NotChecked(reason.to_owned()));
        Err(Stopped)
    }

    pub fn fail<T>(&self, remark: &str, breach: Breach) -> ScriptResult<T> {
        self.recorder.fail_at(remark, breach);
        Err(Stopped)
    }

    /// Makes the subject with a user's factory. It is torn down at the end of the round.
    pub fn set_up<S>(
        &self,
        make: impl FnOnce() -> LocalFuture<Fixture<S>>,
    ) -> ScriptResult<(S, Arc<dyn Owner>)> {
        let Fixture { subject, owner, tear_down } =
            self.run_fixture("set-up", async { make().await })?;
        self.clean_ups.borrow_mut().extend(tear_down);
        Ok((subject, owner))
    }

    /// As `set_up`, for a subject whose owner the kit has no use for. That is part of the fixture.
    pub fn set_up_unowned<S>(
        &self,
        make: impl FnOnce() -> LocalFuture<Fixture<S>>,
    ) -> ScriptResult<S> {
        let (subject, owner) = self.set_up(make)?;
        self.at_end_of_round(move || drop(owner));
        Ok(subject)
    }

    /// Makes the subject with a user's closure.
    pub fn make<S>(&self, make: impl FnOnce() -> S) -> ScriptResult<S> {
        self.run_fixture("set-up", async { make() })
    }

    /// Calls a method of a subject that is polled. It may neither block nor panic.
    pub fn call<R>(&self, method: &'static str, call: impl FnOnce() -> R) -> ScriptResult<R> {
        let breach =
            move |outcome: &str| Breach::new(Rule::PollsReturn, format!("{method} {outcome}"));
        self.recorder.awaiting(Some(Arc::new(move || Ok(breach("did not return")))));
        let result = catch_unwind(AssertUnwindSafe(call));
        self.recorder.awaiting(None);
        self.proceed()?;
        result.or_else(|panic| {
            let panic = Error::from_panic(panic).to_string();
            self.fail(&panic, breach(&panic))
        })
    }

    /// Like `until`, but yields to the runtime's tasks first, even if `done` is already true.
    pub fn yield_until(
        &self,
        done: impl FnMut() -> bool,
        on_timeout: impl Fn() -> Breach + Send + Sync + 'static,
    ) -> ScriptResult {
        let idle = async {
            tokio::task::yield_now().await;
            self.recorder.until(done).await;
        };
        self.wait_for(idle, on_timeout)
    }

    /// Gives the runtime's tasks a turn.
    pub fn yield_now(&self) -> ScriptResult {
        let blocks = || Breach::new(Rule::PollsReturn, "a task of its blocks the runtime");
        self.yield_until(|| true, blocks)
    }

    /// Runs `job` on the other thread of a race.
    pub fn on_another_thread(&self, job: impl FnOnce() + Send + 'static) {
        self.recorder.race_thread.run(self.handle(), Box::new(job));
    }

    pub fn at_end_of_round(&self, clean_up: impl FnOnce() + 'static) {
        self.clean_ups.borrow_mut().push(Box::pin(async { clean_up() }));
    }

    pub fn end_round(&self) -> ScriptResult {
        self.recorder.retire_streams();
        for clean_up in self.clean_ups.take().into_iter().rev() {
            _ = self.run_fixture("tear-down", clean_up);
        }
        self.recorder.next_round();
        self.proceed()
    }

    fn run_fixture<T>(&self, part: &'static str, code: impl Future<Output = T>) -> ScriptResult<T> {
        self.recorder.awaiting(Some(Arc::new(move || Err(Doubt::Fixture(part)))));
        let result = catch_unwind(AssertUnwindSafe(|| self.runtime.block_on(code)));
        self.recorder.awaiting(None);
        self.recorder.advance();
        result.map_err(|panic| {
            let message = format!("the fixture's {part} {}", Error::from_panic(panic));
            self.recorder.conclude(Verdict::FixtureFailed(message));
            Stopped
        })
    }

    /// Waits for `future`, which may run a hook of the subject's. If that takes too long or
    /// panics, the verdict is `on_timeout`.
    pub fn wait_for<T>(
        &self,
        future: impl Future<Output = T>,
        on_timeout: impl Fn() -> Breach + Send + Sync + 'static,
    ) -> ScriptResult<T> {
        let on_timeout = Arc::new(on_timeout);
        let awaited = on_timeout.clone();
        self.recorder.awaiting(Some(Arc::new(move || Ok(awaited()))));
        let result = catch_unwind(AssertUnwindSafe(|| self.runtime.block_on(future)));
        self.recorder.awaiting(None);
        self.proceed()?;
        result.or_else(|panic| {
            self.fail(&format!("the owner's hook {}", Error::from_panic(panic)), on_timeout())
        })
    }

    /// Waits until `done`, which is called whenever the recorder is notified.
    pub fn until(
        &self,
        done: impl FnMut() -> bool,
        on_timeout: impl Fn() -> Breach + Send + Sync + 'static,
    ) -> ScriptResult {
        self.wait_for(self.recorder.until(done), on_timeout)
    }

    /// Like `until`. After a time-out, `diagnose` may try the subject further to find the cause.
    pub fn until_or_diagnose(
        &self,
        mut done: impl FnMut() -> bool,
        on_timeout: impl Fn() -> Breach + Send + Sync + 'static,
        diagnose: impl FnOnce(),
    ) -> ScriptResult {
        if done() {
            return self.proceed();
        }
        self.recorder.set_diagnoses(true);
        let waited = self.until(|| done() || self.recorder.has_verdict(), on_timeout);
        self.recorder.set_diagnoses(false);
        if waited.is_ok() && self.recorder.has_verdict() {
            diagnose();
            self.recorder.stop();
        }
        self.proceed()
    }
}
