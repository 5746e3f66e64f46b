//! What the hubs with many consumers have in common.

use std::{
    sync::{Arc, OnceLock},
    task::Waker,
};

use rs_api::{Error, ErrorKind, Publisher, Subscriber};

use super::{
    Hub,
    registration::{Registrant, Registrar, Registrations},
};
use crate::{
    Sink, Source,
    blueprint::{
        Plan, Ready,
        part::{Chain, Starter, Unscoped},
    },
    engine::{
        Context, Feeder, Inlet, Junction, Outlet, Ports, ReadySet, Scope, ScopedPublisher, Step,
        subscribe_in_its_scope,
    },
};

/// The materialized value of a broadcast or partition hub. Each run of a clone of it is a consumer.
///
/// A consumer that cancels or fails only leaves. One that comes after the hub's stream has ended
/// gets that end. The hub cancels upstream once it has no consumer and every clone of this is gone.
pub type HubSource<T> = Source<T, Ready<Address<T>>>;

pub type Served<T, A> = Sink<T, Plan<(Hub, A), Feeding<T>, HubSource<T>>>;
type Feeding<T> = Chain<Starter, Unscoped<Feeder<T>>>;

/// Decides who gets what. A consumer is known by its slot, which a later one may get again.
pub trait Share<T>: Send + 'static {
    fn admit(&mut self, slot: usize);

    fn leave(&mut self, slot: usize);

    /// How many elements wait for a consumer.
    fn held(&self) -> usize;

    /// Takes from `input`, and adds to `due` the consumers that were up to date and no longer are.
    fn take_in(&mut self, input: &mut Inlet<T>, due: &mut Vec<usize>, scope: &Scope);

    /// Emits to one consumer. True if it is then up to date.
    fn emit(&mut self, slot: usize, outlet: &mut Outlet<T>, cx: &mut Context<'_>) -> bool;
}

pub fn serve<T: Send + 'static>(hub: Hub, share: impl Share<T>) -> (Feeding<T>, HubSource<T>) {
    let (mut ports, (registrar, registrations)) = (Ports::default(), Registrations::new());
    let ((feeder, input), (slots, free, ready, due)) = (ports.inlet(), Default::default());
    let serving =
        Serving { hub, input, registrations, share, slots, free, ready, due, has_ended: false };
    let address = Address { registrar, scope: Arc::default() };
    let home = address.scope.clone();
    let start = Starter::new(move |(), scope| {
        ports.start(Box::new(serving), home.get_or_init(|| scope.clone()));
    });
    (Chain(start, Unscoped(feeder)), Source::from_def(Ready("hub".into(), address)))
}

/// A step looks only at the consumers that have asked for more, or have new elements.
struct Serving<T: Send + 'static, R> {
    /// Its `start_after` counts down.
    hub: Hub,
    input: Inlet<T>,
    registrations: Registrations<Outlet<T>>,
    share: R,
    slots: Vec<(Option<Outlet<T>>, Waker)>,
    free: Vec<usize>,
    ready: ReadySet,
    /// The slots to look at.
    due: Vec<usize>,
    /// Whether the consumers that were up to date have been given upstream's end.
    has_ended: bool,
}

impl<T: Send + 'static, R: Share<T>> Serving<T, R> {
    fn admit(&mut self, mut outlet: Outlet<T>, cx: &Context<'_>) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push((None, self.ready.add_slot(&cx.notifier())));
            self.slots.len() - 1
        });
        outlet.listen(cx, self.slots[slot].1.clone());
        self.slots[slot].0 = Some(outlet);
        self.share.admit(slot);
        self.due.push(slot);
        self.hub.start_after = self.hub.start_after.saturating_sub(1);
    }

    fn share(&mut self, cx: &mut Context<'_>) {
        let Self { input, share, slots, free, ready, due, has_ended, .. } = self;
        ready.collect();
        due.extend(std::iter::from_fn(|| ready.next()));
        for &slot in &*due {
            if slots[slot].0.take_if(|outlet| outlet.is_closed()).is_some() {
                share.leave(slot);
                free.push(slot);
            }
        }
        share.take_in(input, due, cx.scope());
        if input.is_drained() && !std::mem::replace(has_ended, true) {
            due.extend(0..slots.len());
        }
        for slot in due.drain(..) {
            if let Some(outlet) = slots[slot].0.as_mut().filter(|outlet| !outlet.is_closed())
                && share.emit(slot, outlet, cx)
                && let Some(end) = input.end()
            {
                outlet.end(end.clone());
            }
        }
    }

    /// Fails the consumers that come later.
    fn refuse(&self, when: &str, cx: &Context<'_>) {
        let own =
            || Error::with_kind(ErrorKind::Abandoned, format!("the hub was shut down {when}"));
        self.registrations.close(Err(cx.graph_failure().unwrap_or_else(own)));
    }

    fn end(&mut self, end: &Result<(), Error>) {
        self.registrations.close(end.clone());
        self.slots
            .iter_mut()
            .flat_map(|slot| &mut slot.0)
            .for_each(|outlet| outlet.end(end.clone()));
    }
}

impl<T: Send + 'static, R: Share<T>> Junction for Serving<T, R> {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        self.input.pull_up_to(cx, self.hub.buffer.saturating_sub(self.share.held()));
        // After the pull, so that nobody misses an element that was sent after it joined.
        let (newcomers, is_open) = self.registrations.admit(cx);
        newcomers.into_iter().for_each(|outlet| self.admit(outlet, cx));

        let (held, may_grow) = (self.share.held() + self.input.len(), is_open && !cx.is_draining());
        if self.hub.start_after > 0 && cx.is_draining() && !self.slots.is_empty() {
            // Those that `start_after` waited for would miss the first elements.
            self.refuse("before this consumer joined", cx);
        }
        if self.hub.start_after == 0 || !may_grow {
            self.share(cx);
        }
        let end = match self.input.end() {
            Some(end) if self.share.held() == 0 => end.clone(),
            _ if self.free.len() == self.slots.len() && !may_grow => {
                self.refuse("while it had no consumer for its elements", cx);
                if cx.is_draining() && !self.input.is_drained() {
                    // A cancel would cut off whatever else upstream is draining into.
                    self.input.pull(cx);
                    let dropped = self.input.by_ref().count();
                    return Ok(if dropped > 0 || self.input.is_drained() {
                        Step::Again
                    } else {
                        Step::Wait
                    });
                }
                Ok(())
            }
            _ if self.share.held() + self.input.len() < held => return Ok(Step::Again),
            _ => return Ok(Step::Wait),
        };
        self.end(&end);
        Ok(end.into())
    }

    fn halted(&mut self, cause: &Error) {
        self.end(&Err(cause.clone()));
    }
}

impl<T: Send + 'static> Registrant for Outlet<T> {
    fn refuse(mut self, end: Result<(), Error>) {
        self.end(end);
    }
}

pub struct Address<T> {
    registrar: Registrar<Outlet<T>>,
    /// The hub's, once it has started.
    scope: Arc<OnceLock<Scope>>,
}

impl<T> Clone for Address<T> {
    fn clone(&self) -> Self {
        Self { registrar: self.registrar.clone(), scope: self.scope.clone() }
    }
}

impl<T: Send + 'static> ScopedPublisher for Address<T> {
    fn subscribe_in<S: Subscriber<T>>(self, subscriber: S, scope: &Scope) {
        let (Self { registrar, scope: hubs }, (outlet, emitter)) = (self, Outlet::new());
        registrar.enter(outlet);
        drop(registrar);
        // A shutdown that reaches the hub's own source should let its elements through.
        let own = scope.clone();
        let is_source = move || !hubs.get().is_some_and(|hubs| own.has_materializer_of(hubs));
        emitter.ending_as_a_source(is_source).subscribe_in(subscriber, scope);
    }
}

impl<T: Send + 'static> Publisher for Address<T> {
    subscribe_in_its_scope!(T);
}
