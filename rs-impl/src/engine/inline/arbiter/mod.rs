//! Runs a [`Transform`] that has outputs of its own, or swaps its upstream.
//!
//! The arbiter is downstream's subscription. It counts demand, and passes it to one source at a
//! time: upstream, an inner stream, or the transform itself. So nothing ever needs a queue.
//!
//! Whoever emits takes the [`Machine`] out of the [`State`], and holds no lock meanwhile. All else is
//! done by one loop. Whoever changes the state enters the loop, or leaves the change to the thread
//! that is in it. So no call waits for another (3.2, 3.5), and none recurses (3.3).

mod batch;
mod input;
mod machine;
mod peer;
mod state;
mod swap;

use std::{
    any::Any,
    mem,
    sync::{Arc, Weak},
};

use batch::{Ledger, Surroundings, emit, flooded};
use input::{Connection, Input};
pub use machine::Next;
use machine::{Machine, Pass, Typed};
use rs_api::{Error, ErrorKind, Publisher, Subscriber, Subscription};
use state::{Action, Side, State};
use swap::Swapping;
pub use swap::{Arbiter, Enclosing, Progress, Stops};

use crate::engine::{
    Ending, Executor, FusedArbiter, Member, Operator, Parent, Pause, Runner, Schedulable, Scope,
    ScopedPublisher, Steps, Stop, TimeBudget, Transform, Vertex, guarded, subscribe_in_its_scope,
    sync::{Mutex, MutexGuard},
    task,
};

/// A transform with an arbiter, as an operator: its arguments, and the function that makes it for
/// each run. It is `Clone` when the arguments are. With no upstream, it is a source.
pub struct Arbitrated<A, X>(pub A, pub fn(A) -> X);

impl<X> Arbitrated<X, X> {
    pub fn of(transform: X) -> Self {
        Self(transform, |transform| transform)
    }
}

impl<A: Clone, X> Clone for Arbitrated<A, X> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1)
    }
}

impl<I: 'static, A: Send + 'static, X: Transform<I>> Operator<I> for Arbitrated<A, X> {
    type Item = X::Item;
    type Input<S: Subscriber<X::Item>> = Input<I, X, S, false>;
    const IS_AT_HAND: bool = X::IS_AT_HAND;

    #[inline]
    fn fuse<U: Steps<I>>(self, upstream: U) -> impl Steps<X::Item> {
        FusedArbiter::new(upstream, self.1(self.0), X::at_hand)
    }

    fn wrap<S: Subscriber<X::Item>>(self, downstream: S, scope: &Scope) -> Self::Input<S> {
        Input::new(Connection::new(Shared::start(self.1(self.0), downstream, scope, None), 0))
    }
}

impl<A: Send + 'static, X: Transform<()>> ScopedPublisher for Arbitrated<A, X> {
    fn subscribe_in<S: Subscriber<X::Item>>(self, subscriber: S, scope: &Scope) {
        Shared::start(self.1(self.0), subscriber, scope, Some(Ok(())));
    }
}

impl<A: Send + 'static, X: Transform<()>> Publisher for Arbitrated<A, X> {
    subscribe_in_its_scope!(X::Item);
}

/// It knows no types, so it is compiled once, and a long chain stays within the compiler's limits.
pub struct Shared {
    me: Weak<Self>,
    vertex: Vertex,
    scope: Scope,
    state: Mutex<State>,
}

type Locked<'a> = MutexGuard<'a, State>;

impl Shared {
    fn start<I: 'static, X: Transform<I>>(
        mut transform: X,
        mut subscriber: impl Subscriber<X::Item>,
        scope: &Scope,
        end: Option<Result<(), Error>>,
    ) -> Arc<Self> {
        let state = Mutex::new(State {
            is_running: true,
            budget: TimeBudget::of(scope),
            ..State::default()
        });
        let shared = Arc::new_cyclic(|me: &Weak<Self>| Self {
            me: me.clone(),
            vertex: Vertex::new(me.clone()),
            scope: scope.pinned(),
            state,
        });
        let parent = Parent::of(&subscriber).and_then(|it| Some(it.arbiter.as_ref()?.0.clone()));
        let greeted = guarded(|| subscriber.on_subscribe(shared.clone()));
        let attached = transform.attach(&shared.scope, shared.clone());
        attached.unwrap_or_else(|error| shared.abort(error));

        let machine = Machine {
            ledger: Ledger { end, is_between_streams: true, ..Ledger::default() },
            typed: Box::new(Typed::<I, _, _> {
                transform,
                subscriber,
                upcoming: None,
                inner_scope: None,
            }),
            membership: scope.join(|| shared.me.clone()),
        };
        let state = shared.put_back(machine, greeted.err());
        match parent {
            // Started from its parent's loop and not from inside a `subscribe`, it takes no stack.
            Some(parent) => {
                drop(state);
                let mut outer = parent.state.lock();
                outer.child = Some(shared.clone());
                parent.react(outer, Runner::Caller);
            }
            None => shared.run_here(state, Runner::Outsider),
        }
        shared
    }

    fn arc(&self) -> Arc<Self> {
        self.me.upgrade().expect("the caller holds the arbiter")
    }

    fn put_back(&self, machine: Machine, panic: Option<Error>) -> Locked<'_> {
        let panic = panic.map(Ending::of_subscriber_panic);
        let mut state = self.state.lock();
        (state.machine, state.halt) = (Some(machine), panic.or(state.halt.take()));
        state.is_notified = true;
        state
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        change(&mut state);
        self.react(state, Runner::Outsider);
    }

    fn halt(&self, ending: Ending) {
        self.change(|state| _ = state.halt.get_or_insert(ending));
    }

    /// Enters the loop, or else does only what cannot wait for it.
    fn react<'a>(&'a self, mut state: Locked<'a>, runner: Runner) {
        state.is_notified = true;
        if state.machine.is_some() && !mem::replace(&mut state.is_running, true) {
            return self.run_here(state, runner);
        }
        while let Some(action) = state.urgent(&self.scope) {
            (state, _) = self.perform(state, action);
        }
    }

    fn run_here<'a>(&'a self, state: Locked<'a>, runner: Runner) {
        if self.run(state, runner) == Pause::BudgetSpent {
            task::hand_over(&self.scope, self.arc());
        }
    }

    /// The loop. It keeps `is_running` if it stops for the budget.
    fn run<'a>(&'a self, mut state: Locked<'a>, runner: Runner) -> Pause {
        let must_move = runner == Runner::Outsider && self.scope.get().executor != Executor::Caller;
        let (mut last, mut counted) = (Next::Wait, None);
        let pause = loop {
            while let Some(action) = state.urgent(&self.scope) {
                (state, _) = self.perform(state, action);
            }
            let emitted = state.machine.as_ref().map_or(0, |machine| machine.ledger.emitted);
            let new = counted.replace(emitted).map(|before| emitted.saturating_sub(before));
            if new.is_some_and(|new| !state.budget.step(new as usize)) {
                break Pause::BudgetSpent;
            }
            match state.next_action(last) {
                None => break Pause::Idle,
                Some(Action::Advance(machine)) if must_move => {
                    state.machine = Some(machine);
                    break Pause::BudgetSpent;
                }
                Some(action) => {
                    if new.is_none() {
                        state.budget.resume(runner);
                    }
                    (state, last) = self.perform(state, action);
                }
            }
        };
        state.budget.pause();
        state.is_running = pause == Pause::BudgetSpent;
        state.is_notified |= state.is_running;
        state.runs += 1;
        drop(state);
        self.vertex.paused();
        pause
    }

    fn perform<'a>(&'a self, mut state: Locked<'a>, action: Action) -> (Locked<'a>, Next) {
        let (limit, stopping) = (state.budget.batch(), state.stopping());
        let cancels = u8::from(matches!(action, Action::Cancel(..)));
        state.cancelling += cancels;
        drop(state);
        let span = self.scope.span();
        let done = match action {
            Action::Cancel(subscription, ending) => guarded(move || ending.cancel(&*subscription)),
            Action::Request(subscription, n) => guarded(move || subscription.request(n)),
            Action::Start(child) => {
                guarded(move || child.run_here(child.state.lock(), Runner::Caller))
            }
            Action::Finish(
                Machine { typed, membership: _until_the_end_is_signalled, .. },
                ending,
            ) => {
                let finished = guarded(|| span.in_scope(|| typed.finish(ending)));
                self.vertex.ended();
                finished
            }
            Action::Advance(mut machine) => {
                let around = Surroundings { shared: self, upstream: None, limit };
                let Machine { typed, ledger, .. } = &mut machine;
                let next = guarded(|| span.in_scope(|| typed.advance(ledger, &around, stopping)));
                let end = ledger.end.clone();
                let mut state = self.state.lock();
                state.machine = Some(machine);
                match (&next, end) {
                    (Ok(Next::End), Some(end)) => state.end(end),
                    (Ok(Next::Leave), _) => state.halt = Some(Ending::Cancelled(None)),
                    (Err(panic), _) => {
                        state.halt = Some(Ending::of_subscriber_panic(panic.clone()))
                    }
                    _ => {}
                }
                return (state, next.unwrap_or(Next::Wait));
            }
        };
        let mut state = self.state.lock();
        state.cancelling -= cancels;
        if let Err(panic) = done {
            state.halt.get_or_insert(Ending::Failed(panic));
        }
        (state, Next::Wait)
    }

    /// What downstream has requested since the last call.
    fn take_requested(&self) -> u64 {
        let mut state = self.state.lock();
        if state.halt.is_some() { 0 } else { mem::take(&mut state.requested) }
    }
}

impl Subscription for Shared {
    fn request(&self, n: u64) {
        if n == 0 {
            return self.halt(Ending::Failed(Error::invalid_demand())); // 3.9
        }
        self.change(|state| state.requested = state.requested.saturating_add(n));
    }

    fn cancel(&self) {
        self.halt(Ending::Cancelled(None));
    }

    fn cancel_with(&self, cause: Error) {
        self.halt(Ending::Cancelled(Some(cause)));
    }

    fn context(&self) -> Option<&dyn Any> {
        Some(&self.vertex)
    }
}

impl Schedulable for Shared {
    fn work(&self, runner: Runner) -> Pause {
        self.run(self.state.lock(), runner)
    }

    fn notify(&self) {
        self.change(|_| ());
    }

    fn abort(&self, error: Error) {
        self.halt(Ending::Failed(error));
    }
}

impl Member for Shared {
    fn stop(&self, end: Result<(), Error>, _: &mut Stop) {
        match end {
            Err(error) if error.kind() == ErrorKind::Aborted => self.abort(error),
            end => {
                self.change(|it| it.drained = Some(it.drained.take().unwrap_or(Ok(())).and(end)))
            }
        }
    }
}
