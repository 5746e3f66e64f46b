//! The subscribers through which upstream and the inner streams reach an arbiter.

use std::{any::Any, marker::PhantomData, sync::Arc};

use rs_api::{Error, Subscriber, Subscription};

use super::{Machine, Pass, Shared, Surroundings, Typed, emit, flooded};
use crate::engine::{Ending, Link, Runner, Stop, Stopped, Transform, Vertex, guarded};

/// One side of an arbiter, as that side's subscriber holds it.
pub struct Connection {
    shared: Arc<Shared>,
    generation: u64,
    subscription: Option<Arc<dyn Subscription>>,
    has_ended: bool,
}

impl Connection {
    pub fn new(shared: Arc<Shared>, generation: u64) -> Self {
        Self { shared, generation, subscription: None, has_ended: false }
    }

    fn connect(&mut self, subscription: Arc<dyn Subscription>) {
        let mut state = self.shared.state.lock();
        let Some(side) = state.side(self.generation).filter(|_| self.subscription.is_none()) else {
            let ending = state.halt.clone().unwrap_or(Ending::Cancelled(None));
            drop(state);
            return ending.cancel(&*subscription); // 2.5
        };
        Vertex::of(&*subscription).inspect(|it| it.set_reader(&self.shared.vertex.handle()));
        side.link = Link::Open(self.subscription.insert(subscription).clone());
        if let Some(nesting) = state.stop {
            let mut stop = Stop::late();
            self.shared.pass_stop_on(state, nesting, &mut stop);
            stop.run();
            state = self.shared.state.lock();
        }
        self.shared.react(state, Runner::Caller);
    }

    /// Takes the machine for a signal. It is always there for the stream that has been asked for
    /// elements: until that has delivered them or ended, nothing else emits.
    fn take_machine(&self) -> Option<(Machine, Surroundings<'_>)> {
        let (shared, upstream) = (&*self.shared, self.subscription.as_deref());
        let mut state = shared.state.lock();
        state.side(self.generation)?;
        let is_current = self.generation > 0 || state.inner.is_none();
        let machine = state.machine.take_if(|machine| is_current && machine.ledger.awaited > 0)?;
        // The budget grows only by what the loop emits. If each element gave just a batch of outputs,
        // that would be nothing, and every one would end the signal. So the limit varies.
        let batch = state.budget.batch();
        let limit =
            batch + usize::from(batch > 1 && machine.ledger.emitted / batch as u64 % 2 == 1);
        Some((machine, Surroundings { shared, upstream, limit }))
    }

    /// An element that nobody waits for is a flood, unless it was on its way at a cancel (2.8).
    #[inline]
    fn refuse(&self, mut items: impl Iterator) {
        let is_open = self.shared.state.lock().side(self.generation).is_some();
        if is_open && items.next().is_some() {
            self.shared.halt(Ending::Failed(flooded()));
        }
        self.confirm_cancel();
    }

    fn put_back(&self, machine: Machine, panic: Option<Error>) {
        let has_ended = machine.ledger.end.is_some();
        let state = self.shared.put_back(machine, panic);
        let is_stopping = has_ended || state.halt.is_some();
        self.shared.react(state, Runner::Caller);
        if is_stopping {
            self.confirm_cancel();
        }
    }

    /// R2: a batch may be left unread only after a cancel, which another thread may not have made yet.
    #[cold]
    fn confirm_cancel(&self) {
        let mut state = self.shared.state.lock();
        let is_due = state.cancelling > 0 && state.side(self.generation).is_none();
        let own_end = || state.machine.as_ref()?.ledger.end.clone().map(Ending::from);
        let ending = state.halt.clone().or_else(own_end).unwrap_or(Ending::Cancelled(None));
        drop(state);
        self.subscription.as_deref().filter(|_| is_due).inspect(|it| ending.cancel(*it));
    }

    fn end(&mut self, end: Result<(), Error>) {
        self.has_ended = true;
        let mut state = self.shared.state.lock();
        if let Some(side) = state.side(self.generation) {
            self.shared
                .vertex
                .mark_as_stopped(side.link.vertex().map_or(Stopped::No, Vertex::stopped));
            // Not the last handle, so the subscription is not dropped under the lock.
            (side.link, side.end) = (Link::Ended, Some(end));
            self.shared.react(state, Runner::Caller);
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if !self.has_ended {
            self.end(Err(Error::abandoned())); // R1
        }
    }
}

/// `INNER` says whether the elements are an inner stream's, and so pass the transform by.
pub struct Input<I, X, S, const INNER: bool>(Connection, PhantomData<fn(I, X, S)>);

impl<I, X, S, const INNER: bool> Input<I, X, S, INNER> {
    pub fn new(connection: Connection) -> Self {
        Self(connection, PhantomData)
    }
}

/// The two kinds differ only in which transform the elements go through.
macro_rules! subscriber {
    ($item:ty, $inner:literal, |$typed:ident| $transform:expr) => {
        impl<I: 'static, X: Transform<I>, S: Subscriber<X::Item>> Input<I, X, S, $inner> {
            #[inline]
            fn deliver<const AS_BATCH: bool>(&mut self, items: impl Iterator<Item = $item>) {
                let Some((mut machine, around)) = self.0.take_machine() else {
                    return self.0.refuse(items);
                };
                let typed = (&mut *machine.typed as &mut dyn Any).downcast_mut();
                let $typed: &mut Typed<I, X, S> = typed.expect("it is this arbiter's");
                let (subscriber, ledger) = (&mut $typed.subscriber, &mut machine.ledger);
                let _inside = around.shared.scope.span().enter();
                let emitted = guarded(|| {
                    emit::<_, _, AS_BATCH>(items, $transform, subscriber, ledger, &around)
                });
                self.0.put_back(machine, emitted.err());
            }
        }

        impl<I: 'static, X: Transform<I>, S: Subscriber<X::Item>> Subscriber<$item>
            for Input<I, X, S, $inner>
        {
            fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
                self.0.connect(subscription);
            }

            fn on_next(&mut self, item: $item) {
                self.deliver::<false>(Some(item).into_iter());
            }

            #[inline]
            fn on_next_batch(&mut self, items: impl Iterator<Item = $item>) {
                self.deliver::<true>(items);
            }

            fn on_error(mut self, error: Error) {
                self.0.end(Err(error));
            }

            fn on_complete(mut self) {
                self.0.end(Ok(()));
            }
        }
    };
}

subscriber!(I, false, |typed| &mut typed.transform);
subscriber!(X::Item, true, |typed| &mut Pass);
