//! One signal that stops many parts of streams.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use rs_api::Error;
use tokio::sync::Notify;

use crate::engine::{Stop, sync::Mutex};

/// A part of a stream that can be stopped from outside: gracefully, or with an error.
pub trait Member: Send + Sync {
    /// `stop` takes a graceful stop further upstream.
    fn stop(&self, end: Result<(), Error>, stop: &mut Stop);
}

#[derive(Default)]
pub struct Switch {
    state: Mutex<SwitchState>,
    emptied: Notify,
}

#[derive(Default)]
struct SwitchState {
    end: Option<Result<(), Error>>,
    members: HashMap<u64, Weak<dyn Member>>,
    joined: u64,
}

impl Switch {
    /// Stops every member, also those that join later. Only a failure can follow, and only once.
    pub fn trigger(&self, end: Result<(), Error>) {
        let mut state = self.state.lock();
        if state.end.as_ref().is_none_or(|earlier| earlier.is_ok() && end.is_err()) {
            state.end = Some(end.clone());
            let members = Vec::from_iter(state.members.values().cloned());
            drop(state);
            stop(&members, &end);
        }
    }

    pub fn join(self: &Arc<Self>, member: Weak<dyn Member>) -> Membership {
        let mut membership = Membership::default();
        membership.join(self, member);
        membership
    }

    /// Waits until no member is left.
    pub async fn idle(&self) {
        loop {
            let emptied = self.emptied.notified();
            if self.state.lock().members.is_empty() {
                return;
            }
            emptied.await;
        }
    }
}

fn stop(members: &[Weak<dyn Member>], end: &Result<(), Error>) {
    let mut stop = Stop::default();
    members.iter().filter_map(Weak::upgrade).for_each(|member| member.stop(end.clone(), &mut stop));
    stop.run();
}

/// Dropping it leaves the switches: a materializer's two, and a graph's. It is boxed, since most
/// streams have none and a short one spends its time moving what it has.
#[derive(Default)]
pub struct Membership(Box<[Option<Registration>; 3]>);

impl Membership {
    pub fn join(&mut self, switch: &Arc<Switch>, member: Weak<dyn Member>) {
        let mut state = switch.state.lock();
        state.joined += 1;
        let (number, end) = (state.joined, state.end.clone());
        state.members.insert(number, member.clone());
        drop(state);
        self.0.rotate_right(1);
        self.0[0] = Some(Registration(switch.clone(), number));
        end.inspect(|end| stop(&[member], end));
    }
}

struct Registration(Arc<Switch>, u64);

impl Drop for Registration {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.members.remove(&self.1);
        let is_empty = state.members.is_empty();
        drop(state);
        if is_empty {
            self.0.emptied.notify_waiters();
        }
    }
}

/// What a materializer stops its streams with. An abort reaches inner streams too.
#[derive(Default)]
pub struct Shutdown {
    pub drain: Arc<Switch>,
    pub abort: Arc<Switch>,
}

impl Shutdown {
    pub(crate) fn join(&self, member: Weak<dyn Member>, drains: bool) -> Membership {
        let mut membership = self.abort.join(member.clone());
        if drains {
            membership.join(&self.drain, member);
        }
        membership
    }
}
