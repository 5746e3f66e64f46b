//! How streams join a stage that is running.

use std::{mem, sync::Arc, task::Waker};

use rs_api::Error;

use crate::engine::{Context, sync::Mutex};

/// What comes to a door.
pub trait Guest: Send + 'static {
    /// The stage has ended so, and will not take it.
    fn turn_away(self, end: Result<(), Error>);
}

/// The stage's side. Dropping it turns everybody away.
pub struct Door<G: Guest>(Arc<Mutex<Lobby<G>>>);

/// The other side. The stage learns when the last clone is dropped.
pub struct Entrance<G>(Arc<Key<G>>);

struct Key<G>(Arc<Mutex<Lobby<G>>>);

struct Lobby<G> {
    waiting: Vec<G>,
    end: Option<Result<(), Error>>,
    has_entrance: bool,
    stage: Option<Waker>,
}

impl<G: Guest> Door<G> {
    pub fn new() -> (Entrance<G>, Self) {
        let lobby = Lobby { waiting: Vec::new(), end: None, has_entrance: true, stage: None };
        let lobby = Arc::new(Mutex::new(lobby));
        (Entrance(Arc::new(Key(lobby.clone()))), Self(lobby))
    }

    /// Those who have come since the last call, and whether more may come.
    pub fn admit<S>(&self, cx: &mut Context<'_, S>) -> (Vec<G>, bool) {
        let mut lobby = self.0.lock();
        let is_open = lobby.has_entrance && lobby.end.is_none();
        if is_open && lobby.stage.is_none() {
            lobby.stage = Some(cx.waker().clone());
        }
        (mem::take(&mut lobby.waiting), is_open)
    }

    /// The first end stands.
    pub fn close(&self, end: Result<(), Error>) {
        let mut lobby = self.0.lock();
        let end = lobby.end.get_or_insert(end).clone();
        let (waiting, _stage) = (mem::take(&mut lobby.waiting), lobby.stage.take());
        drop(lobby);
        waiting.into_iter().for_each(|guest| guest.turn_away(end.clone()));
    }
}

impl<G: Guest> Drop for Door<G> {
    fn drop(&mut self) {
        self.close(Err(Error::abandoned()));
    }
}

impl<G: Guest> Entrance<G> {
    pub fn enter(&self, guest: G) {
        let mut lobby = self.0.0.lock();
        if let Some(end) = lobby.end.clone() {
            drop(lobby);
            return guest.turn_away(end);
        }
        lobby.waiting.push(guest);
        let stage = lobby.stage.clone();
        drop(lobby);
        stage.into_iter().for_each(Waker::wake);
    }
}

impl<G> Clone for Entrance<G> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<G> Drop for Key<G> {
    fn drop(&mut self) {
        let mut lobby = self.0.lock();
        lobby.has_entrance = false;
        let stage = lobby.stage.take();
        drop(lobby);
        stage.into_iter().for_each(Waker::wake);
    }
}
