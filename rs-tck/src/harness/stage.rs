//! What a script has to work with.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use rs_api::Error;
use tokio::runtime::{Builder, Handle};

use super::Scene;
use crate::{
    Fixture, Owner, Rule, Runtime, Verdict, fixture::LocalFuture, oracle::Breach,
    settings::Settings,
};

/// The attempt is over, and the scene has its verdict.
pub struct Halt;

pub type Played<T = ()> = Result<T, Halt>;

pub struct Stage {
    pub scene: Arc<Scene>,
    pub settings: Arc<Settings>,
    pub(super) runtime: tokio::runtime::Runtime,
    /// What ends the round, last first.
    clean_ups: RefCell<Vec<LocalFuture<()>>>,
}

impl Stage {
    pub(super) fn new(scene: Arc<Scene>, settings: Arc<Settings>) -> std::io::Result<Self> {
        let mut builder = match settings.runtime {
            Runtime::MultiThread => Builder::new_multi_thread(),
            _ => Builder::new_current_thread(),
        };
        builder.start_paused(settings.runtime == Runtime::PausedClock);
        let runtime = builder.worker_threads(2).thread_name("rs-tck").enable_all().build()?;
        Ok(Self { scene, settings, runtime, clean_ups: RefCell::default() })
    }

    pub fn handle(&self) -> &Handle {
        self.runtime.handle()
    }

    pub fn proceed(&self) -> Played {
        if self.scene.is_over() { Err(Halt) } else { Ok(()) }
    }

    pub fn skip<T>(&self, reason: &str) -> Played<T> {
        self.scene.conclude(Verdict::NotChecked(reason.to_owned()));
        Err(Halt)
    }

    pub fn fail<T>(&self, remark: &str, breach: Breach) -> Played<T> {
        self.scene.fail_at(remark, breach);
        Err(Halt)
    }

    /// Makes the subject with a user's factory. It is torn down at the end of the round.
    pub fn set_up<S>(
        &self,
        make: impl FnOnce() -> LocalFuture<Fixture<S>>,
    ) -> Played<(S, Arc<dyn Owner>)> {
        let Fixture { subject, owner, tear_down } =
            self.run_fixture("set-up", async { make().await })?;
        self.clean_ups.borrow_mut().extend(tear_down);
        Ok((subject, owner))
    }

    /// Makes the subject with a user's closure.
    pub fn make<S>(&self, make: impl FnOnce() -> S) -> Played<S> {
        self.run_fixture("set-up", async { make() })
    }

    /// Calls a method of a subject that is polled. It may neither block nor panic.
    pub fn call<R>(&self, method: &'static str, call: impl FnOnce() -> R) -> Played<R> {
        let breach = move |fate: &str| Breach::new(Rule::PollsReturn, format!("{method} {fate}"));
        self.scene.awaiting(Some(Arc::new(move || Ok(breach("did not return")))));
        let result = catch_unwind(AssertUnwindSafe(call));
        self.scene.awaiting(None);
        self.proceed()?;
        result.or_else(|panic| {
            let panic = Error::from_panic(panic).to_string();
            self.fail(&panic, breach(&panic))
        })
    }

    /// Like `until`, and lets the runtime's tasks have a turn even if `done` already.
    pub fn idle_until(
        &self,
        done: impl FnMut() -> bool,
        in_vain: impl Fn() -> Breach + Send + Sync + 'static,
    ) -> Played {
        let idle = async {
            tokio::task::yield_now().await;
            self.scene.until(done).await;
        };
        self.wait_for(idle, in_vain)
    }

    pub fn at_end_of_round(&self, clean_up: impl FnOnce() + 'static) {
        self.clean_ups.borrow_mut().push(Box::pin(async { clean_up() }));
    }

    pub fn end_round(&self) -> Played {
        self.scene.retire_streams();
        for clean_up in self.clean_ups.take().into_iter().rev() {
            _ = self.run_fixture("tear-down", clean_up);
        }
        self.scene.next_round();
        self.proceed()
    }

    fn run_fixture<T>(&self, part: &'static str, code: impl Future<Output = T>) -> Played<T> {
        let stuck = move || Err(format!("the fixture's {part} did not finish; see `time_scale`"));
        self.scene.awaiting(Some(Arc::new(stuck)));
        let result = catch_unwind(AssertUnwindSafe(|| self.runtime.block_on(code)));
        self.scene.awaiting(None);
        self.scene.advance();
        result.map_err(|panic| {
            let message = format!("the fixture's {part} {}", Error::from_panic(panic));
            self.scene.conclude(Verdict::FixtureFailed(message));
            Halt
        })
    }

    /// Waits for `future`, which may run a hook of the subject's. If that takes too long or
    /// panics, the verdict is `in_vain`.
    pub fn wait_for<T>(
        &self,
        future: impl Future<Output = T>,
        in_vain: impl Fn() -> Breach + Send + Sync + 'static,
    ) -> Played<T> {
        let in_vain = Arc::new(in_vain);
        let awaited = in_vain.clone();
        self.scene.awaiting(Some(Arc::new(move || Ok(awaited()))));
        let result = catch_unwind(AssertUnwindSafe(|| self.runtime.block_on(future)));
        self.scene.awaiting(None);
        self.proceed()?;
        result.or_else(|panic| {
            self.fail(&format!("the owner's hook {}", Error::from_panic(panic)), in_vain())
        })
    }

    /// Waits until `done`, which is asked whenever the scene is nudged.
    pub fn until(
        &self,
        done: impl FnMut() -> bool,
        in_vain: impl Fn() -> Breach + Send + Sync + 'static,
    ) -> Played {
        self.wait_for(self.scene.until(done), in_vain)
    }

    /// Gives the subject a moment to do what it must not.
    pub fn quiet(&self) -> Played {
        let moment = self.settings.quiet();
        match self.settings.runtime {
            Runtime::MultiThread => std::thread::sleep(moment),
            _ => self.runtime.block_on(async { tokio::time::sleep(moment).await }),
        }
        self.scene.advance();
        self.proceed()
    }
}
