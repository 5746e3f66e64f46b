//! The part of an arbiter that one thread at a time owns: the transform and the subscriber.

use std::{
    any::{Any, type_name},
    marker::PhantomData,
};

use rs_api::{Error, Subscriber};

use super::{Ledger, Progress, Stops, Surroundings, Swapping, emit};
use crate::engine::{Ending, Membership, Scope, Transform, Verdict, guarded, stall};

pub struct Machine {
    pub ledger: Ledger,
    pub typed: Box<dyn AnyTyped>,
    pub membership: Option<Membership>,
}

pub struct Typed<I, X: Transform<I>, S> {
    pub transform: X,
    pub subscriber: S,
    /// The output that is next, which shows whether the end must wait for demand.
    pub upcoming: Option<X::Item>,
    pub inner_scope: Option<Scope>,
}

pub trait AnyTyped: Any + Send {
    fn name(&self) -> String;
    fn has_deadline(&self) -> bool;
    fn demand(&self, outputs: u64) -> u64;
    fn watch(&mut self, progress: Progress) -> Option<Result<(), Error>>;
    /// Does what needs no element from upstream. Only the subscriber can make it panic.
    fn advance(&mut self, ledger: &mut Ledger, around: &Surroundings<'_>, stops: Stops) -> Next;
    /// 3.13: lets go of the transform, and then tells the subscriber.
    fn finish(self: Box<Self>, ending: Ending);
}

/// What follows when a transform has been asked for outputs of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    Again,
    Wait,
    /// Upstream may be asked for elements.
    Request,
    End,
    /// The enclosing arbiter has taken over the last stream.
    Leave,
}

/// The transform of an inner stream's elements.
pub struct Pass;

impl<T: Send + 'static> Transform<T> for Pass {
    type Item = T;
    const SUPERVISED: bool = false;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        Ok(Verdict::Emit(item))
    }

    #[inline]
    fn demand(&self, outputs: u64) -> u64 {
        outputs
    }
}

impl<I: 'static, X: Transform<I>, S: Subscriber<X::Item>> Typed<I, X, S> {
    /// Asks the transform for an output, a stream, or else its last output. `None` if it has answered.
    fn ask(
        &mut self,
        ledger: &mut Ledger,
        around: &Surroundings<'_>,
        progress: Progress,
    ) -> Option<Next> {
        let Self { transform, subscriber, upcoming, inner_scope } = self;
        let (shared, mut next) = (around.shared, None);
        let asked = guarded(|| {
            *upcoming = transform.more()?;
            let (next, of, is_leaving) = (&mut next, PhantomData::<(I, X)>, false);
            let arbiter = Swapping {
                shared,
                subscriber,
                ledger,
                inner_scope,
                progress,
                is_leaving,
                next,
                of,
            };
            if upcoming.is_some() { Ok(()) } else { transform.swap(arbiter) }
        });
        if let Err(error) = asked.and_then(|asked| asked) {
            *upcoming = ledger.take(Err(error), transform, &shared.scope);
            return next.or(Some(Next::Again));
        }
        if next.is_some() || upcoming.is_some() {
            return next;
        }
        let Some(end) = &mut ledger.end else { return Some(Next::Request) };
        let (was_whole, last) = (end.is_ok(), guarded(|| transform.finish(end)));
        let is_own = was_whole || last.is_err();
        let end = last.map(|last| *upcoming = last).and(end.clone());
        ledger.finish(end.map_err(|error| if is_own { shared.scope.blame(error) } else { error }));
        None
    }
}

impl<I: 'static, X: Transform<I>, S: Subscriber<X::Item>> AnyTyped for Typed<I, X, S> {
    fn name(&self) -> String {
        stall::operator_name(type_name::<X>())
    }

    fn has_deadline(&self) -> bool {
        X::HAS_DEADLINE
    }

    fn demand(&self, outputs: u64) -> u64 {
        self.transform.demand(outputs)
    }

    fn watch(&mut self, progress: Progress) -> Option<Result<(), Error>> {
        self.transform.watch(progress)
    }

    fn advance(&mut self, ledger: &mut Ledger, around: &Surroundings<'_>, stops: Stops) -> Next {
        ledger.is_between_streams = false;
        if self.upcoming.is_none()
            && !ledger.is_finished
            && let Some(next) = self.ask(ledger, around, ledger.progress(stops))
        {
            return next;
        }
        let Some(first) = self.upcoming.take_if(|_| ledger.demand > 0) else {
            return if self.upcoming.is_none() { Next::End } else { Next::Wait };
        };
        (ledger.demand, ledger.emitted) = (ledger.demand - 1, ledger.emitted + 1);
        self.subscriber.on_next(first);
        if !ledger.is_finished {
            emit::<_, _, false>(
                None.into_iter(),
                &mut self.transform,
                &mut self.subscriber,
                ledger,
                around,
            );
        }
        Next::Again
    }

    fn finish(self: Box<Self>, ending: Ending) {
        let Self { mut transform, subscriber, upcoming, .. } = *self;
        transform.ended(&ending);
        let ending = match guarded(|| drop((transform, upcoming))) {
            Err(panic) if matches!(ending, Ending::Completed) => Ending::Failed(panic),
            _ => ending,
        };
        _ = guarded(|| ending.signal(subscriber)).map_err(Ending::of_subscriber_panic);
    }
}
