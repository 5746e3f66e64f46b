//! One signal that stops many parts of streams.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use rs_api::Error;
use tokio::sync::watch;

use crate::engine::sync::Mutex;

/// A part of a stream that can be stopped from outside: gracefully, or with an error.
pub trait Member: Send + Sync {
    fn stop(&self, end: Result<(), Error>);
}

#[derive(Default)]
pub struct Switch(Mutex<Board>);

#[derive(Default)]
struct Board {
    end: Option<Result<(), Error>>,
    members: HashMap<u64, Weak<dyn Member>>,
    joined: u64,
}

impl Switch {
    /// Stops every member, also those that join later. The first end stands.
    pub fn throw(&self, end: Result<(), Error>) {
        let mut board = self.0.lock();
        let end = board.end.get_or_insert(end).clone();
        let members = std::mem::take(&mut board.members);
        drop(board);
        members.values().filter_map(Weak::upgrade).for_each(|member| member.stop(end.clone()));
    }

    pub fn join(self: &Arc<Self>, member: Weak<dyn Member>) -> Membership {
        Membership { seats: vec![self.seat(member)], _running: None }
    }

    fn seat(self: &Arc<Self>, member: Weak<dyn Member>) -> Seat {
        let mut board = self.0.lock();
        board.joined += 1;
        let seat = Seat(self.clone(), board.joined);
        match board.end.clone() {
            None => _ = board.members.insert(seat.1, member),
            Some(end) => {
                drop(board);
                member.upgrade().inspect(|member| member.stop(end));
            }
        }
        seat
    }
}

/// Dropping it leaves the switches.
pub struct Membership {
    seats: Vec<Seat>,
    _running: Option<watch::Receiver<()>>,
}

impl Membership {
    pub(crate) fn and(mut self, mut other: Self) -> Self {
        self.seats.append(&mut other.seats);
        self
    }
}

struct Seat(Arc<Switch>, u64);

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.0.lock().members.remove(&self.1);
    }
}

/// A materializer's hold on its streams. An abort may follow a drain, so it has two switches.
#[derive(Default)]
pub struct Shutdown {
    pub drain: Arc<Switch>,
    pub abort: Arc<Switch>,
    running: watch::Sender<()>,
}

impl Shutdown {
    pub(crate) fn join(&self, member: Weak<dyn Member>, drains: bool) -> Membership {
        let running = Some(self.running.subscribe());
        let mut seats = vec![self.abort.seat(member.clone())];
        seats.extend(drains.then(|| self.drain.seat(member)));
        Membership { seats, _running: running }
    }

    /// Waits until no member is left.
    pub async fn idle(&self) {
        self.running.closed().await;
    }
}
