//! Runs a stage for one subscriber. The driver is the stage's subscription and its waker.
//!
//! Whoever changes something then takes the [`RunState`] and steps the stage, or leaves a note for
//! whoever has it. So no call waits for another (3.2, 3.5), and none recurses (3.3).

use std::{
    sync::{Arc, OnceLock, Weak},
    task::{Wake, Waker},
};

use rs_api::{Error, ErrorKind, Subscriber, Subscription};
use tokio::runtime::Handle;

use crate::engine::{
    AnyDriver, Context, Control, Decoys, Halt, Home, Member, Membership, Pause, RunState,
    Schedulable, Scope, Stage, Step, StepReport, TimeBudget, decoy, guarded, reentry, sync::Mutex,
    task,
};

pub struct Driver<G, S> {
    me: Weak<Self>,
    run_state: RunState,
    control: Control,
    scope: Scope,
    /// The stage's own task, if it has one.
    task: OnceLock<Waker>,
    /// Only the holder of the turn locks this, so it is safe to signal under. Empty after the end.
    machine: Mutex<Option<Machine<G, S>>>,
}

struct Machine<G, S> {
    stage: G,
    subscriber: S,
    demand: u64,
    streak: u64,
    budget: TimeBudget,
    decoys: Decoys,
    waker: Option<Waker>,
    /// Boxed, since most streams have none and a short one spends its time moving this.
    membership: Option<Box<Membership>>,
}

impl<G: Stage, S: Subscriber<G::Item>> Driver<G, S> {
    /// A driver that only collects notes until it is started.
    pub fn new(scope: Scope) -> Arc<Self> {
        Arc::new_cyclic(|me| Self {
            me: me.clone(),
            run_state: RunState::taken(),
            control: Control::default(),
            scope,
            task: OnceLock::new(),
            machine: Mutex::new(None),
        })
    }

    pub fn control(&self) -> &Control {
        &self.control
    }

    pub fn start(self: Arc<Self>, stage: G, subscriber: S) {
        let home = self.scope.home(stage.home());
        self.install(stage, subscriber);
        let Home::Task(name) = home else { return self.run_here() };
        match self.scope.runtime() {
            Some(runtime) => {
                _ = runtime.spawn(task::dedicated(self.clone(), self.scope.may_block()))
            }
            None => self.abort(task::no_runtime(name)),
        }
    }

    /// Gives the subscriber its subscription (1.9). The turn stays with the caller.
    pub fn install(self: &Arc<Self>, stage: G, mut subscriber: S) {
        let greet = || guarded(|| subscriber.on_subscribe(self.clone()));
        let (greeted, demand) = reentry::collect(&self.control, greet);
        if let Err(panic) = greeted {
            self.subscriber_panicked(panic);
        }
        let machine = Machine {
            stage,
            subscriber,
            demand,
            streak: 0,
            budget: if self.scope.may_block() {
                TimeBudget::one_by_one()
            } else {
                TimeBudget::new()
            },
            decoys: Decoys::default(),
            waker: None,
            membership: self.scope.join(|| self.me.clone()).map(Box::new),
        };
        *self.machine.lock() = Some(machine);
    }

    fn notify(&self) {
        if self.run_state.notify() {
            match self.task.get() {
                Some(waker) => decoy::wake(waker),
                None => self.run_here(),
            }
        }
    }

    fn run_here(&self) {
        while self.work() == Pause::BudgetSpent {
            if let Ok(runtime) = Handle::try_current() {
                return drop(runtime.spawn(task::temporary(self.arc())));
            }
        }
    }

    fn arc(&self) -> Arc<Self> {
        self.me.upgrade().expect("the caller holds the driver")
    }

    /// Steps the stage until it waits or the budget is spent. `None` means that it has ended.
    fn run(&self, machine: &mut Machine<G, S>) -> Option<Pause> {
        self.run_state.take_notification();
        machine.add_demand(self.control.take_requested());
        while !self.control.is_halted() {
            let (step, emitted) = self.step(machine)?;
            let noted = self.run_state.take_notification();
            let in_budget = matches!(step, Step::Complete) || machine.budget.step(emitted);
            match step {
                Step::Complete => match self.control.drained() {
                    Some(Err(error)) => self.control.halt(Halt::Fail(error)),
                    _ => break,
                },
                Step::Fail(error) => self.control.halt(Halt::Fail(error)),
                Step::Wait if emitted == 0 && !noted => return Some(Pause::Idle),
                _ if !in_budget => return Some(Pause::BudgetSpent),
                _ => machine.add_demand(self.control.take_requested()),
            }
        }
        None
    }

    /// One step, and the number of elements that it emitted. `None` if it halted the stage.
    #[inline]
    fn step(&self, machine: &mut Machine<G, S>) -> Option<(Step, usize)> {
        let mut cx = Context {
            driver: self,
            control: &self.control,
            scope: &self.scope,
            waker: &mut machine.waker,
            budget: &machine.budget,
            decoys: &mut machine.decoys,
            subscriber: &mut machine.subscriber,
            limit: machine.demand.min(machine.budget.batch_limit() as u64) as usize,
            demand: machine.demand,
            batch_limit: machine.budget.batch_limit(),
            streak: machine.streak,
            report: StepReport::default(),
        };
        let step = || match self.control.drained().is_some_and(|end| machine.stage.wind_down(&end))
        {
            true => Ok(Step::Complete),
            false => machine.stage.step(&mut cx),
        };
        let (step, requested) = reentry::collect(&self.control, || guarded(step));
        let StepReport { emitted, redirected, failure, signalling } = cx.report;
        machine.add_demand(requested);
        machine.demand -= emitted as u64;
        machine.streak = match machine.demand {
            0 => 0,
            _ => machine.streak.saturating_add(requested),
        };
        match failure.map_or(step.and_then(|step| step), Err) {
            Ok(Step::Wait) if requested > 0 || redirected => return Some((Step::Again, emitted)),
            Ok(step) => return Some((step, emitted)),
            Err(panic) if signalling => self.subscriber_panicked(panic),
            Err(error) => self.control.halt(Halt::Fail(self.scope.blame(error))),
        }
        None
    }

    /// 2.13: a cancel, and not a hidden one.
    fn subscriber_panicked(&self, panic: Error) {
        tracing::error!(error = %panic, "a subscriber panicked, so its stream is cancelled");
        self.control.silence(panic);
    }

    /// 1.6, 3.13: lets go of everything. The turn is never released, so later calls do nothing.
    fn finish(&self, machine: Machine<G, S>) {
        let Machine { mut stage, subscriber, membership: _until_the_end_is_signalled, .. } =
            machine;
        let release = || {
            if let Some(Halt::Fail(cause) | Halt::Cancel(Some(cause))) = self.control.reason() {
                stage.halted(&cause);
            }
            drop(stage);
        };
        if let Err(panic) = guarded(release) {
            self.control.halt(Halt::Fail(panic));
        }
        let signalled = guarded(|| match self.control.reason() {
            None => subscriber.on_complete(),
            Some(Halt::Fail(error)) => subscriber.on_error(error),
            Some(Halt::Cancel(_)) => drop(subscriber),
        });
        if let Err(panic) = signalled {
            self.subscriber_panicked(panic);
        }
    }

    fn halt(&self, halt: Halt) {
        self.control.halt(halt);
        self.notify();
    }
}

impl<G, S> Machine<G, S> {
    #[inline]
    fn add_demand(&mut self, n: u64) {
        self.demand = self.demand.saturating_add(n);
    }
}

impl<G: Stage, S: Subscriber<G::Item>> Schedulable for Driver<G, S> {
    fn work(&self) -> Pause {
        let _inside = self.scope.span().enter();
        loop {
            let mut slot = self.machine.lock();
            let Some(machine) = slot.as_mut() else { return Pause::Ended };
            machine.budget.resume();
            let pause = self.run(machine).inspect(|_| machine.budget.pause());
            let lingers = machine.decoys.expects_an_answer();
            let ended = slot.take_if(|_| pause.is_none());
            drop(slot);
            if let Some(machine) = ended {
                self.finish(machine);
            }
            let Some(Pause::Idle) = pause else { return pause.unwrap_or(Pause::Ended) };
            if lingers {
                decoy::spin_until(|| self.run_state.is_notified());
            }
            if self.run_state.release() {
                return Pause::Idle;
            }
        }
    }

    fn settle(&self, task: Waker) {
        self.task.get_or_init(|| task);
    }

    fn is_due(&self) -> bool {
        self.run_state.is_running()
    }

    fn abort(&self, error: Error) {
        self.control.halt(Halt::Fail(error));
        self.work();
    }
}

impl<G: Stage, S: Subscriber<G::Item>> Subscription for Driver<G, S> {
    fn request(&self, n: u64) {
        if n == 0 {
            return self.halt(Halt::Fail(Error::invalid_demand())); // 3.9
        }
        if !reentry::request(&self.control, n) {
            self.control.request(n);
            self.notify();
        }
    }

    fn cancel(&self) {
        self.halt(Halt::Cancel(None));
    }

    fn cancel_with(&self, cause: Error) {
        self.halt(Halt::Cancel(Some(cause)));
    }
}

impl<G: Stage, S: Subscriber<G::Item>> Wake for Driver<G, S> {
    fn wake(self: Arc<Self>) {
        self.notify();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.notify();
    }
}

impl<G: Stage, S: Subscriber<G::Item>> Member for Driver<G, S> {
    fn stop(&self, end: Result<(), Error>) {
        match end {
            Err(error) if error.kind() == ErrorKind::Aborted => {
                self.control.halt(Halt::Fail(error))
            }
            end => self.control.drain(end),
        }
        self.notify();
    }
}

impl<G: Stage, S: Subscriber<G::Item>> AnyDriver for Driver<G, S> {
    fn waker(&self) -> Waker {
        self.arc().into()
    }
}
