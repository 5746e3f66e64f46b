//! How streams join a stage that is running.

use std::{mem, sync::Arc, task::Waker};

use rs_api::Error;

use crate::engine::{Context, sync::Mutex};

/// A stream that asks to join.
pub trait Registrant: Send + 'static {
    /// The stage has ended with this result, and will not take it.
    fn refuse(self, end: Result<(), Error>);
}

/// The stage's side. Dropping it refuses every stream.
pub struct Registrations<G: Registrant>(Arc<Mutex<Pending<G>>>);

/// The other side. The stage learns when the last clone is dropped.
pub struct Registrar<G>(Arc<Key<G>>);

struct Key<G>(Arc<Mutex<Pending<G>>>);

struct Pending<G> {
    waiting: Vec<G>,
    end: Option<Result<(), Error>>,
    has_registrar: bool,
    stage: Option<Waker>,
}

impl<G: Registrant> Registrations<G> {
    pub fn new() -> (Registrar<G>, Self) {
        let pending = Pending { waiting: Vec::new(), end: None, has_registrar: true, stage: None };
        let pending = Arc::new(Mutex::new(pending));
        (Registrar(Arc::new(Key(pending.clone()))), Self(pending))
    }

    /// The streams that have come since the last call, and whether more may come.
    pub fn admit<S>(&self, cx: &mut Context<'_, S>) -> (Vec<G>, bool) {
        cx.wait_outside();
        let mut pending = self.0.lock();
        let is_open = pending.has_registrar && pending.end.is_none();
        if is_open && pending.stage.is_none() {
            pending.stage = Some(cx.notifier());
        }
        (mem::take(&mut pending.waiting), is_open)
    }

    /// The first end stands.
    pub fn close(&self, end: Result<(), Error>) {
        let mut pending = self.0.lock();
        let end = pending.end.get_or_insert(end).clone();
        let (waiting, _stage) = (mem::take(&mut pending.waiting), pending.stage.take());
        drop(pending);
        waiting.into_iter().for_each(|registrant| registrant.refuse(end.clone()));
    }
}

impl<G: Registrant> Drop for Registrations<G> {
    fn drop(&mut self) {
        self.close(Err(Error::abandoned()));
    }
}

impl<G: Registrant> Registrar<G> {
    pub fn enter(&self, registrant: G) {
        let mut pending = self.0.0.lock();
        if let Some(end) = pending.end.clone() {
            drop(pending);
            return registrant.refuse(end);
        }
        pending.waiting.push(registrant);
        let stage = pending.stage.clone();
        drop(pending);
        stage.into_iter().for_each(Waker::wake);
    }
}

impl<G> Clone for Registrar<G> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<G> Drop for Key<G> {
    fn drop(&mut self) {
        let mut pending = self.0.lock();
        pending.has_registrar = false;
        let stage = pending.stage.take();
        drop(pending);
        stage.into_iter().for_each(Waker::wake);
    }
}
