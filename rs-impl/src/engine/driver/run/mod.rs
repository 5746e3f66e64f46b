//! Runs a stage for one subscriber. The driver is the stage's subscription and its waker.
//!
//! Whoever changes something then steps the stage, or notifies the thread that is doing so: see
//! [`RunState`]. So no call waits for another (3.2, 3.5), and none recurses (3.3).

mod peer;

use std::{
    any::Any,
    mem,
    sync::{Arc, OnceLock, Weak},
    task::{Wake, Waker},
};

use rs_api::{Error, Subscriber, Subscription};

use crate::engine::{
    Allowed, AnyDriver, Context, Control, Dedicated, Ending, Home, InletHandle, Membership, Pause,
    Rest, RunState, Runner, Schedulable, Scheduled, Scope, SharedWaker, Stage, Step, StepReport,
    TimeBudget, Waiting, guarded, lifo_slot, reentry, stall, sync::Mutex, task,
};

pub struct Driver<G, S> {
    me: Weak<Self>,
    run_state: RunState,
    control: Control,
    scope: Scope,
    /// Whether a graceful shutdown completes the stage. One with inputs ends when they do.
    is_source: bool,
    /// How it went idle last.
    rest: Rest,
    /// The stage's own task, if it has one.
    task: OnceLock<Waker>,
    /// Only the thread that runs the stage locks this, so it is safe to signal under. Empty after the end.
    machine: Mutex<Option<Machine<G, S>>>,
}

struct Machine<G, S> {
    stage: G,
    subscriber: S,
    demand: u64,
    budget: TimeBudget,
    has_a_partner: bool,
    waiting: Waiting,
    grace: peer::Grace,
    waker: Option<SharedWaker>,
    membership: Option<Membership>,
}

impl<G: Stage, S: Subscriber<G::Item>> Driver<G, S> {
    /// A driver that only takes notifications until it is started.
    pub fn new(scope: Scope, inlets: &[InletHandle]) -> Arc<Self> {
        let driver = Arc::new_cyclic(|me: &Weak<Self>| Self {
            me: me.clone(),
            run_state: RunState::running(),
            control: Control::new(me.clone()),
            scope,
            is_source: inlets.is_empty(),
            rest: Rest::default(),
            task: OnceLock::new(),
            machine: Mutex::new(None),
        });
        // So that a cancel and a stop reach even an inlet that has not been pulled.
        inlets.iter().for_each(|inlet| driver.control.register_inlet(inlet.clone()));
        driver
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

    /// Gives the subscriber its subscription (1.9). The stage stays set running.
    pub fn install(self: &Arc<Self>, stage: G, mut subscriber: S) {
        let greet = || guarded(|| subscriber.on_subscribe(self.clone()));
        let (greeted, demand) = reentry::collect(&self.control, greet);
        if let Err(panic) = greeted {
            self.control.subscriber_panicked(panic);
        }
        let machine = Machine {
            stage,
            subscriber,
            demand,
            budget: TimeBudget::of(&self.scope),
            has_a_partner: false,
            waiting: Waiting::Links,
            grace: peer::Grace::default(),
            waker: None,
            membership: self.scope.join(|| self.me.clone()),
        };
        *self.machine.lock() = Some(machine);
    }

    fn run_here(&self) {
        if self.work(Runner::Caller) == Pause::BudgetSpent {
            task::hand_over(&self.scope, self.arc());
        }
    }

    fn arc(&self) -> Arc<Self> {
        self.me.upgrade().expect("the caller holds the driver")
    }

    /// Steps the stage until it waits or the budget is spent. `None` means that it has ended.
    fn run(&self, machine: &mut Machine<G, S>) -> Option<Pause> {
        self.run_state.take_notification();
        machine.add_demand(self.control.take_requested());
        if self.control.is_in_doubt() {
            self.control.acknowledge();
        }
        while !self.control.is_halted() {
            let (step, emitted) = self.step(machine)?;
            let is_notified = self.run_state.take_notification();
            let in_budget = matches!(step, Step::Complete) || machine.budget.step(emitted);
            match step {
                Step::Complete => match self.control.drained().map(|drain| drain.end) {
                    Some(Err(error)) => self.control.halt(Ending::Failed(error)),
                    _ => break,
                },
                Step::Fail(error) => self.control.halt(Ending::Failed(error)),
                Step::Wait if emitted == 0 && !is_notified => return Some(Pause::Idle),
                _ if !in_budget => return Some(Pause::BudgetSpent),
                _ => machine.add_demand(self.control.take_requested()),
            }
        }
        None
    }

    /// One step, and the number of elements that it emitted. `None` if it halted the stage.
    #[inline]
    fn step(&self, machine: &mut Machine<G, S>) -> Option<(Step, usize)> {
        let batch_limit = machine.budget.batch_limit();
        let mut cx = Context {
            driver: self,
            allowed: Allowed { control: &self.control, demand: machine.demand, batch_limit },
            scope: &self.scope,
            waker: &mut machine.waker,
            budget: &machine.budget,
            subscriber: &mut machine.subscriber,
            limit: machine.demand.min(batch_limit as u64) as usize,
            report: StepReport::default(),
            has_grace: false,
        };
        let step = || {
            if self.control.is_stopping() {
                if let Some(end) = self.wind_down(&mut machine.stage, &mut machine.grace) {
                    return end;
                }
                cx.has_grace = machine.grace.is_given;
            }
            machine.stage.step(&mut cx)
        };
        let (step, requested) = reentry::collect(&self.control, || guarded(step));
        let StepReport { emitted, redirected, failure, has_a_partner, signalling, waiting } =
            cx.report;
        machine.waiting = waiting;
        machine.has_a_partner |= has_a_partner;
        machine.add_demand(requested);
        machine.demand -= emitted as u64;
        if machine.grace.is_given {
            machine.grace.emitted = machine.grace.emitted.saturating_add(emitted as u16);
        }
        match failure.map_or(step.and_then(|step| step), Err) {
            Ok(Step::Wait) if requested > 0 || redirected => return Some((Step::Again, emitted)),
            Ok(step) => return Some((step, emitted)),
            Err(panic) if signalling => self.control.subscriber_panicked(panic),
            Err(error) => self.control.halt(Ending::Failed(self.scope.blame(error))),
        }
        None
    }

    /// 1.6, 3.13: lets go of everything. The stage stays set running, so later calls do nothing.
    fn finish(&self, machine: Machine<G, S>) {
        let Machine { mut stage, subscriber, membership: _until_the_end_is_signalled, .. } =
            machine;
        let release = || {
            self.control.reason().and_then(|it| it.cause()).inspect(|cause| stage.halted(cause));
            drop(stage);
        };
        if let Err(panic) = guarded(release) {
            self.control.halt(Ending::Failed(panic));
        }
        let ending = self.control.reason().unwrap_or(Ending::Completed);
        _ = guarded(|| ending.signal(subscriber)).map_err(Ending::of_subscriber_panic);
        self.control.vertex.ended();
    }

    #[inline(never)]
    fn request_from_outside(&self, n: u64) {
        if n == 0 {
            return self.halt(Ending::Failed(Error::invalid_demand())); // 3.9
        }
        self.control.request(n);
        self.notify();
    }

    fn run_elsewhere(self: &Arc<Self>) {
        let hand_over = || task::hand_over_always(&self.scope, self.clone());
        self.task.get().map_or_else(hand_over, lifo_slot::wake);
    }

    fn halt(&self, halt: Ending) {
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
    fn work(&self, runner: Runner) -> Pause {
        let _inside = self.scope.span().enter();
        loop {
            let mut slot = self.machine.lock();
            let Some(machine) = slot.as_mut() else { return Pause::Ended };
            machine.budget.resume(runner);
            let pause = self.run(machine).inspect(|_| machine.budget.pause());
            if pause == Some(Pause::Idle) {
                self.rest.record(machine.demand > 0, self.waiting(machine));
            }
            let lingers = mem::take(&mut machine.has_a_partner);
            let ended = slot.take_if(|_| pause.is_none());
            drop(slot);
            if let Some(machine) = ended {
                self.finish(machine);
            }
            if pause != Some(Pause::Idle) {
                return pause.unwrap_or(Pause::Ended);
            }
            if lingers {
                lifo_slot::spin_until(|| self.run_state.is_notified());
            }
            if self.run_state.release() {
                self.control.vertex.paused();
                if self.control.vertex.is_due_for_examination() {
                    stall::examine(self.arc());
                }
                return Pause::Idle;
            }
        }
    }

    fn notify(&self) {
        if self.run_state.notify() {
            self.task.get().map_or_else(|| self.run_here(), lifo_slot::wake);
        }
    }

    fn abort(&self, error: Error) {
        self.control.halt(Ending::Failed(error));
        self.work(Runner::Task);
    }
}

impl<G: Stage, S: Subscriber<G::Item>> Dedicated for Driver<G, S> {
    fn settle(&self, task: Waker) {
        self.task.get_or_init(|| task);
    }

    fn is_running(&self) -> bool {
        self.run_state.is_running()
    }
}

impl<G: Stage, S: Subscriber<G::Item>> Subscription for Driver<G, S> {
    fn request(&self, n: u64) {
        if n == 0 || !reentry::request(&self.control, n) {
            self.request_from_outside(n);
        }
    }

    fn cancel(&self) {
        self.halt(Ending::Cancelled(None));
    }

    fn cancel_with(&self, cause: Error) {
        self.halt(Ending::Cancelled(Some(cause)));
    }

    fn context(&self) -> Option<&dyn Any> {
        Some(&self.control.vertex)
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

impl<G: Stage, S: Subscriber<G::Item>> AnyDriver for Driver<G, S> {
    fn notifier(&self) -> Waker {
        self.arc().into()
    }

    fn waker(&self) -> SharedWaker {
        let waker = Arc::new(Deferring(self.arc()));
        let clones = Arc::downgrade(&waker);
        (waker.into(), clones)
    }

    fn as_junction(&self) -> Weak<dyn Scheduled> {
        self.me.clone()
    }
}

/// A channel may call its waker under the lock that its next poll takes.
struct Deferring<G, S>(Arc<Driver<G, S>>);

impl<G: Stage, S: Subscriber<G::Item>> Wake for Deferring<G, S> {
    fn wake(self: Arc<Self>) {
        // An idle driver counts the clones of this waker, to tell whether a wake-up is still to come.
        // So it must not go idle between the drop and a notification, nor last before the drop.
        let driver = self.0.clone();
        let is_to_run = driver.run_state.notify();
        drop(self);
        if is_to_run | driver.run_state.notify() {
            driver.run_elsewhere();
        }
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.0.run_state.notify() {
            self.0.run_elsewhere();
        }
    }
}
