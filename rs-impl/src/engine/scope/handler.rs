//! How a junction learns whether the failure of a branch has been recovered from.
//!
//! An operator that fails cancels upstream before its error sets out downstream. So a port with a
//! handler downstream of it only closes then, and leaves it to the handler to fail the junction.

use std::{borrow::Cow, mem, sync::Arc};

use rs_api::Error;

use crate::engine::{Port, Scope, sync::Mutex};

/// One run of a `recover` or its like, as the parts upstream of it know it.
#[derive(Default)]
pub struct Handler(Mutex<HandlerState>);

#[derive(Default)]
struct HandlerState {
    recoveries: u64,
    /// They stay after a recovery, since the fallback may fail too.
    failed: Vec<Arc<Port>>,
    /// The next handler downstream.
    next: Option<Attempt>,
    /// It will recover no more, so parts that start now go straight to `next`.
    is_spent: bool,
    end: Option<Result<(), Error>>,
}

impl Handler {
    /// One for which every failure counts as recovered.
    pub fn ignoring() -> Arc<Self> {
        Arc::new(Self(Mutex::new(HandlerState { end: Some(Ok(())), ..Default::default() })))
    }

    pub fn start(&self, next: Option<Attempt>) {
        self.0.lock().next = next;
    }

    pub fn spent(&self) {
        self.0.lock().is_spent = true;
    }

    pub fn recovered(&self) {
        let mut state = self.0.lock();
        state.recoveries += 1;
        state.failed.retain(|port| port.has_a_junction());
        let failed = state.failed.clone();
        drop(state);
        failed.iter().for_each(|port| port.decide(Ok(())));
    }

    /// A failure goes on to the next handler, or else fails the junctions.
    pub fn end(&self, end: Result<(), Error>) {
        let mut state = self.0.lock();
        state.end = Some(end.clone());
        let failed = mem::take(&mut state.failed);
        drop(state);
        failed.into_iter().for_each(|port| self.pass_on(port, end.clone()));
    }

    fn pass_on(&self, port: Arc<Port>, end: Result<(), Error>) {
        let next = self.0.lock().next.clone();
        match next {
            Some(next) if end.is_err() => next.hold(port),
            _ => port.decide(end),
        }
    }
}

/// A handler, and how often it had recovered when a part started. Its next recovery is that part's.
#[derive(Clone)]
pub struct Attempt(Arc<Handler>, u64);

impl Attempt {
    /// Takes a port whose branch has failed. The handler may have seen the failure already.
    pub fn hold(&self, port: Arc<Port>) {
        let mut state = self.0.0.lock();
        let (is_recovered, end) = (state.recoveries > self.1, state.end.clone());
        state.failed.extend(end.is_none().then(|| port.clone()));
        drop(state);
        match end {
            Some(end) => self.0.pass_on(port, end),
            None if is_recovered => port.decide(Ok(())),
            None => {}
        }
    }
}

impl Scope {
    /// The nearest handler downstream, for a part that starts now.
    pub fn attempt(&self) -> Option<Attempt> {
        let handler = self.get().handler.as_ref()?;
        let state = handler.0.lock();
        if state.is_spent {
            state.next.clone()
        } else {
            Some(Attempt(handler.clone(), state.recoveries))
        }
    }

    /// For what is upstream of an operator, which may have a handler.
    #[inline]
    pub fn before(&self, handler: Option<Arc<Handler>>) -> Cow<'_, Self> {
        if handler.is_some() { self.before_sink(handler) } else { Cow::Borrowed(self) }
    }

    /// For what is upstream of a sink, whose failure no handler but the sink's own can see.
    #[inline]
    pub fn before_sink(&self, handler: Option<Arc<Handler>>) -> Cow<'_, Self> {
        if handler.is_none() && self.get().handler.is_none() {
            return Cow::Borrowed(self);
        }
        Cow::Owned(self.with(|settings| {
            // The handler is nearer than the decider of an enclosing stream.
            settings.decider.take_if(|_| settings.is_decider_inherited && handler.is_some());
            settings.handler = handler;
        }))
    }
}
