//! What the hubs with many consumers have in common.

use rs_api::{Error, ErrorKind, Publisher, Subscriber};

use super::{
    Hub,
    registration::{Registrant, Registrar, Registrations},
};
use crate::{
    Sink, Source,
    blueprint::Plan,
    engine::{Context, Feeder, Inlet, Junction, Outlet, Ports, Scope, Starter, Starting, Step},
};

/// The materialized value of a broadcast or partition hub. Each run of a clone of it is a consumer.
///
/// A consumer that cancels or fails only leaves. One that comes after the hub's stream has ended
/// gets that end. The hub cancels upstream once it has no consumer and every clone of this is gone.
pub type HubSource<T> = Source<T, Plan<Address<T>, Consumer<T>>>;

pub type Served<T, A> = Sink<T, Plan<(Hub, A), Starting<Feeder<T>>, HubSource<T>>>;

/// Decides who gets what.
pub trait Share<T: 'static>: Send + 'static {
    fn admit(&mut self, consumer: Outlet<T>);

    fn consumers(&mut self) -> impl Iterator<Item = (&mut Outlet<T>, Progress)>;

    /// How many elements wait for a consumer.
    fn held(&self) -> usize;

    /// Forgets the consumers that have left, takes from `input`, and emits what it can.
    fn share(&mut self, input: &mut Inlet<T>, cx: &mut Context<'_>);
}

#[derive(PartialEq)]
pub enum Progress {
    UpToDate,
    Behind,
}

pub fn serve<T: Send + 'static>(
    hub: Hub,
    share: impl Share<T>,
    scope: &Scope,
) -> (Starting<Feeder<T>>, HubSource<T>) {
    let (mut sockets, (registrar, registrations)) = (Ports::default(), Registrations::new());
    let (feeder, input) = sockets.inlet();
    let (serving, home) = (Serving { hub, input, registrations, share }, scope.clone());
    let start = Starter::new(|| sockets.start(Box::new(serving), home));
    let consumer = |address, scope: &Scope| (Consumer(address, scope.clone()), ());
    let source = Plan::new("hub", Address { registrar, scope: scope.clone() }, consumer);
    (start.before(feeder), Source::from_def(source))
}

struct Serving<T: Send + 'static, R> {
    /// Its `start_after` counts down.
    hub: Hub,
    input: Inlet<T>,
    registrations: Registrations<Outlet<T>>,
    share: R,
}

impl<T: Send + 'static, R: Share<T>> Serving<T, R> {
    fn end(&mut self, end: &Result<(), Error>) {
        self.registrations.close(end.clone());
        self.share.consumers().for_each(|(outlet, _)| outlet.end(end.clone()));
    }
}

impl<T: Send + 'static, R: Share<T>> Junction for Serving<T, R> {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        let Self { hub, input, registrations, share } = self;
        input.pull_up_to(cx, hub.buffer.saturating_sub(share.held()));
        // After the pull, so that nobody misses an element that was sent after it joined.
        let (newcomers, is_open) = registrations.admit(cx);
        for mut outlet in newcomers {
            outlet.listen(cx.waker().clone());
            share.admit(outlet);
            hub.start_after = hub.start_after.saturating_sub(1);
        }

        let (held, may_grow) = (share.held() + input.len(), is_open && !cx.is_draining());
        if hub.start_after == 0 || !may_grow {
            share.share(input, cx);
        }
        if let Some(end) = input.end() {
            let served = share.consumers().filter(|it| it.1 == Progress::UpToDate);
            served.for_each(|(outlet, _)| outlet.end(end.clone()));
        }

        let is_deserted = share.consumers().next().is_none();
        let end = match input.end() {
            Some(end) if share.held() == 0 => end.clone(),
            _ if is_deserted && !may_grow => {
                let message = "the hub was shut down while it had no consumer for its elements";
                registrations.close(Err(Error::with_kind(ErrorKind::Abandoned, message)));
                Ok(())
            }
            _ if share.held() + input.len() < held => return Ok(Step::Again),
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
    scope: Scope,
}

impl<T> Clone for Address<T> {
    fn clone(&self) -> Self {
        Self { registrar: self.registrar.clone(), scope: self.scope.clone() }
    }
}

pub struct Consumer<T>(Address<T>, Scope);

impl<T: Send + 'static> Publisher for Consumer<T> {
    type Item = T;

    fn subscribe<S: Subscriber<T>>(self, subscriber: S) {
        let (Self(Address { registrar, scope: hubs }, scope), (outlet, emitter)) =
            (self, Outlet::new());
        registrar.enter(outlet);
        drop(registrar);
        // A shutdown that reaches the hub's own source should let its elements through.
        let is_source = !scope.has_materializer_of(&hubs);
        emitter.ending_as_a_source(is_source).within(&scope).subscribe(subscriber);
    }
}
