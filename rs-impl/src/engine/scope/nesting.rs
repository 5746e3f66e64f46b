//! How a scope reaches a stream that is started through the `Publisher` trait: as its subscriber's
//! context (R6). A publisher that does not take the scope is stopped from outside, by a cancel.

use std::{any::Any, cell::Cell, sync::Arc};

use rs_api::{Error, ErrorKind, Publisher, Subscriber, Subscription};
use tokio::runtime::Handle;

use crate::engine::{
    Enclosing, Ending, Hooked, Membership, Operator, Reach, Scope, Stopper, TerminationHook,
    Vertex, guarded, is_recoverable,
};

/// Each level of nesting takes stack for every signal. In a debug build, this many fit in 2 MiB. A
/// level that is read through an inlet takes twice as much, and counts double.
const MAX_DEPTH: usize = 256;

/// What a nested stream of `T` is told of the stream around it.
pub struct Parent<T> {
    scope: Scope,
    /// The arbiter that the subscriber belongs to, if it does.
    pub arbiter: Option<Enclosing<T>>,
    stopping: Stopping,
    /// Whether the publisher has taken the scope, and so is ours.
    is_scoped: Cell<bool>,
}

/// Whether a shutdown cancels a publisher, and ends the stream in its place.
#[derive(Clone, Copy, PartialEq)]
pub enum Stopping {
    Always,
    UnlessScoped,
    Never,
}

impl<T: Send + 'static> Parent<T> {
    pub fn new(scope: Scope, arbiter: Option<Enclosing<T>>, stopping: Stopping) -> Self {
        Self { scope, arbiter, stopping, is_scoped: Cell::new(false) }
    }

    pub fn of(subscriber: &impl Subscriber<T>) -> Option<&Self> {
        subscriber.context()?.downcast_ref()
    }

    /// Subscribes on behalf of an operator, which may be running on any thread. An error is a
    /// panic, or a stream that is nested too deep.
    pub fn subscribe(
        self,
        publisher: impl Publisher<Item = T>,
        subscriber: impl Subscriber<T>,
    ) -> Result<(), Error> {
        if self.scope.depth > MAX_DEPTH {
            let message = "streams are nested too deep; write the recursion as a loop, for instance with `unfold` or `paginate`";
            return Err(Error::with_kind(ErrorKind::LimitExceeded, message));
        }
        let runtime = self.scope.get().runtime.clone();
        let _inside = runtime.as_ref().map(Handle::enter);
        guarded(|| publisher.subscribe(Hooked(self).wrap(subscriber, &Scope::default())))
    }
}

impl<T: 'static> TerminationHook for Parent<T> {
    type Guard = Option<Membership>;

    fn is_passive(&self, upstream: &dyn Subscription) -> bool {
        if !self.is_scoped.get() {
            // A foreign publisher may pass on a subscription of ours, and yet hold elements.
            Vertex::of(upstream).inspect(|vertex| vertex.mark_as_opaque());
        }
        match self.stopping {
            Stopping::Never => true,
            Stopping::UnlessScoped if self.is_scoped.get() => true,
            _ => !self.scope.can_stop(),
        }
    }

    fn drains(&self, _: &Scope) -> Option<Reach> {
        Some(Reach::from(&self.scope))
    }

    fn start(&mut self, stopper: &Arc<Stopper>, _: &Scope) -> Self::Guard {
        self.scope.join(|| Arc::downgrade(stopper))
    }

    fn end(self, ending: &mut Ending, _: &Scope) {
        if let Ending::Failed(error) = ending
            && self.stopping == Stopping::Always
            && is_recoverable(error)
        {
            *error = self.scope.blame(error.clone());
        }
    }

    fn context(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

impl Scope {
    /// For a publisher of ours: that of the stream which `subscriber` is part of, or the default.
    pub fn of<T: Send + 'static>(subscriber: &impl Subscriber<T>) -> Self {
        let Some(Parent { scope, is_scoped, .. }) = Parent::of(subscriber) else {
            return Self::default();
        };
        is_scoped.set(true);
        scope.clone()
    }

    /// See [`Parent::subscribe`].
    pub fn subscribe<P: Publisher>(
        &self,
        publisher: P,
        subscriber: impl Subscriber<P::Item>,
    ) -> Result<(), Error> {
        Parent::new(self.clone().deeper(2), None, Stopping::UnlessScoped)
            .subscribe(publisher, subscriber)
    }

    /// For a part of this very stream, whose panic only its subscriber's drop can report (R1).
    pub fn subscribe_or_log<P: Publisher>(
        &self,
        publisher: P,
        subscriber: impl Subscriber<P::Item>,
        stopping: Stopping,
    ) {
        if let Err(panic) =
            Parent::new(self.clone(), None, stopping).subscribe(publisher, subscriber)
        {
            tracing::error!(parent: self.span(), error = %panic, "a publisher's `subscribe` panicked");
        }
    }

    pub fn deeper(mut self, levels: usize) -> Self {
        self.depth += levels;
        self
    }
}
