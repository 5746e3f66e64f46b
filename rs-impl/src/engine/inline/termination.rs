//! The one subscriber behind every inline operator that looks only at how a stream ends.

use std::{
    any::Any,
    sync::{Arc, OnceLock},
    thread,
};

use rs_api::{Error, ErrorKind, Subscriber, Subscription};

use crate::engine::{Ending, Member, Operator, Reach, Scope, Stop, Stopped, Vertex, guarded};

pub trait TerminationHook: Sized + Send + 'static {
    /// Whether upstream is another stream, which a stop from downstream only cancels.
    const IS_A_BORDER: bool = false;

    /// What it keeps until the end has been signalled.
    type Guard: Default + Send + 'static;

    /// Called when the stream starts. Stopping `stopper` ends the stream behind the elements that
    /// are on their way.
    fn start(&mut self, _: &Arc<Stopper>, _: &Scope) -> Self::Guard {
        Self::Guard::default()
    }

    /// Called once, before downstream hears of the end. It may change a failure.
    fn end(self, ending: &mut Ending, scope: &Scope);

    /// Whether it has no use for a stopper, and is not started.
    fn is_passive(&self, _upstream: &dyn Subscription) -> bool {
        false
    }

    /// How a graceful stop travels up. With none, it cancels upstream.
    fn drains(&self, _: &Scope) -> Option<Reach> {
        None
    }

    /// The subscriber's [context](Subscriber::context).
    fn context(&self) -> Option<&dyn Any> {
        None
    }
}

/// A [`TerminationHook`] as an operator.
#[derive(Clone)]
pub struct Hooked<W>(pub W);

impl<T: Send + 'static, W: TerminationHook> Operator<T> for Hooked<W> {
    type Item = T;
    type Input<S: Subscriber<T>> = HookSubscriber<W, S>;

    fn wrap<S: Subscriber<T>>(self, downstream: S, scope: &Scope) -> HookSubscriber<W, S> {
        HookSubscriber {
            hook: Some(self.0),
            downstream: Some(downstream),
            scope: scope.clone(),
            stopper: None,
            guard: W::Guard::default(),
            in_signal: false,
            signal_end: Ending::signal,
        }
    }
}

/// The subscription that downstream gets. It remembers who stopped the stream first.
pub struct Stopper {
    upstream: Arc<dyn Subscription>,
    stopped: OnceLock<Ending>,
    drains: Option<Reach>,
    is_a_border: bool,
    /// Stands in for that of a foreign upstream, to tell downstream of a stop.
    vertex: Vertex,
}

impl Stopper {
    /// For a handle from outside: its cancel fails the stream here, so that downstream hears of it.
    pub fn as_switch(self: &Arc<Self>, cause: Error) -> Arc<dyn Subscription> {
        struct Handle(Arc<Stopper>, Error);

        impl Subscription for Handle {
            fn request(&self, _: u64) {}

            fn cancel(&self) {
                self.0.stop(Err(self.1.clone()), &mut Stop::default());
            }
        }
        Arc::new(Handle(self.clone(), cause))
    }

    /// Always passed on: a batch may be left unread once this has returned (R2).
    fn cancel_as(&self, ending: Ending) {
        self.stopped.get_or_init(|| ending).cancel(&*self.upstream);
    }
}

impl Member for Stopper {
    /// Upstream answers a cancel by dropping its subscriber (3.13), and the end is signalled from
    /// there. That way no signal can overlap it, and elements pay nothing.
    fn stop(&self, end: Result<(), Error>, stop: &mut Stop) {
        let drains = self.drains.filter(|_| end.is_ok());
        if self.stopped.get().is_none() && !drains.is_some_and(|it| stop.reach(&*self.upstream, it))
        {
            Vertex::of(self)
                .filter(|_| end.is_ok())
                .inspect(|vertex| vertex.mark_as_stopped(Stopped::Live));
            self.cancel_as(end.into());
        }
    }
}

impl Subscription for Stopper {
    fn request(&self, n: u64) {
        self.upstream.request(n);
    }

    fn cancel(&self) {
        self.cancel_as(Ending::Cancelled(None));
    }

    fn cancel_with(&self, cause: Error) {
        self.cancel_as(Ending::Cancelled(Some(cause)));
    }

    fn context(&self) -> Option<&dyn Any> {
        Some(Vertex::of(&*self.upstream).filter(|_| !self.is_a_border).unwrap_or(&self.vertex))
    }
}

pub struct HookSubscriber<W: TerminationHook, S> {
    // Not one `Option` of both: each level of nesting counts against the recursion limit.
    hook: Option<W>,
    downstream: Option<S>,
    scope: Scope,
    stopper: Option<Arc<Stopper>>,
    guard: W::Guard,
    /// Still set if downstream has panicked.
    in_signal: bool,
    /// `Drop` cannot name the type of the elements.
    signal_end: fn(Ending, S),
}

impl<W: TerminationHook, S> HookSubscriber<W, S> {
    #[inline]
    fn signal(&mut self, signal: impl FnOnce(&mut S)) {
        if let Some(downstream) = &mut self.downstream {
            self.in_signal = true;
            signal(downstream);
            self.in_signal = false;
        }
    }

    /// `None` means that upstream has dropped this subscriber.
    fn finish(&mut self, signalled: Option<Ending>) {
        let Some(hook) = self.hook.take() else { return };
        let stopped = self.stopper.as_ref().and_then(|stopper| stopper.stopped.get().cloned());
        if let Some((stopper, ending)) = self.stopper.as_ref().zip(signalled.clone()) {
            // 2.3: the hook may trigger a switch that this point is a member of.
            _ = stopper.stopped.set(ending);
        }
        let panicked = || Error::with_kind(ErrorKind::Panic, "a subscriber panicked");
        // A drop during a panic may run other streams to their end, and such an end is passed on.
        let is_unwinding = signalled.is_none() && thread::panicking();
        let ending = match signalled {
            // A stop does not hide a failure.
            Some(Ending::Failed(_)) => signalled,
            _ if self.in_signal => Some(Ending::Cancelled(Some(panicked()))),
            _ => stopped.or(signalled),
        };
        let silent = ending.is_none() || is_unwinding;
        let mut ending = ending.unwrap_or_else(|| Ending::Failed(Error::abandoned()));
        if let Err(panic) = guarded(|| hook.end(&mut ending, &self.scope))
            && !matches!(ending, Ending::Cancelled(_))
        {
            ending = Ending::Failed(self.scope.blame(panic));
        }
        if let Some(downstream) = self.downstream.take().filter(|_| !silent) {
            (self.signal_end)(ending, downstream);
        }
    }
}

impl<T, W: TerminationHook, S: Subscriber<T>> Subscriber<T> for HookSubscriber<W, S> {
    fn on_subscribe(&mut self, upstream: Arc<dyn Subscription>) {
        let (None, Some(hook)) = (&self.stopper, &mut self.hook) else {
            return upstream.cancel(); // 2.5
        };
        if hook.is_passive(&*upstream) {
            return self.signal(|downstream| downstream.on_subscribe(upstream));
        }
        let (stopped, drains, vertex) =
            (OnceLock::new(), hook.drains(&self.scope), Vertex::detached());
        let stopper = self
            .stopper
            .insert(Arc::new(Stopper {
                upstream,
                stopped,
                drains,
                is_a_border: W::IS_A_BORDER,
                vertex,
            }))
            .clone();
        self.guard = hook.start(&stopper, &self.scope);
        self.signal(|downstream| downstream.on_subscribe(stopper));
    }

    #[inline]
    fn on_next(&mut self, item: T) {
        self.signal(|downstream| downstream.on_next(item));
    }

    #[inline]
    fn on_next_batch(&mut self, items: impl Iterator<Item = T>) {
        self.signal(|downstream| downstream.on_next_batch(items));
    }

    fn on_error(mut self, error: Error) {
        self.finish(Some(Ending::Failed(error)));
    }

    fn on_complete(mut self) {
        self.finish(Some(Ending::Completed));
    }

    fn context(&self) -> Option<&dyn Any> {
        self.hook.as_ref()?.context()
    }
}

impl<W: TerminationHook, S> Drop for HookSubscriber<W, S> {
    fn drop(&mut self) {
        // 3.15: this may be inside a `cancel`, which must not unwind.
        if self.hook.is_some()
            && let Err(panic) = guarded(|| self.finish(None))
        {
            tracing::error!(error = %panic, "a subscriber panicked at the end of its stream");
        }
    }
}
