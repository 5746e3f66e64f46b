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
pub struct Switch(Mutex<SwitchState>);

#[derive(Default)]
struct SwitchState {
    end: Option<Result<(), Error>>,
    members: HashMap<u64, Weak<dyn Member>>,
    joined: u64,
}

impl Switch {
    /// Stops every member, also those that join later. The first end stands.
    pub fn trigger(&self, end: Result<(), Error>) {
        let mut state = self.0.lock();
        let end = state.end.get_or_insert(end).clone();
        let members = std::mem::take(&mut state.members);
        drop(state);
        members.values().filter_map(Weak::upgrade).for_each(|member| member.stop(end.clone()));
    }

    pub fn join(self: &Arc<Self>, member: Weak<dyn Member>) -> Membership {
        Membership(Box::new((vec![self.register(member)], None)))
    }

    fn register(self: &Arc<Self>, member: Weak<dyn Member>) -> Registration {
        let mut state = self.0.lock();
        state.joined += 1;
        let registration = Registration(self.clone(), state.joined);
        match state.end.clone() {
            None => _ = state.members.insert(registration.1, member),
            Some(end) => {
                drop(state);
                member.upgrade().inspect(|member| member.stop(end));
            }
        }
        registration
    }
}

/// Dropping it leaves the switches. It is boxed, since most streams have none and a short one spends
/// its time moving what it has.
#[derive(Default)]
pub struct Membership(Box<(Vec<Registration>, Option<watch::Receiver<()>>)>);

impl Membership {
    pub fn join(&mut self, switch: &Arc<Switch>, member: Weak<dyn Member>) {
        self.0.0.push(switch.register(member));
    }
}

struct Registration(Arc<Switch>, u64);

impl Drop for Registration {
    fn drop(&mut self) {
        self.0.0.lock().members.remove(&self.1);
    }
}

/// What a materializer stops its streams with. An abort may follow a drain, so it has two switches.
#[derive(Default)]
pub struct Shutdown {
    pub drain: Arc<Switch>,
    pub abort: Arc<Switch>,
    running: watch::Sender<()>,
}

impl Shutdown {
    pub(crate) fn join(&self, member: Weak<dyn Member>, drains: bool) -> Membership {
        let running = Some(self.running.subscribe());
        let mut registrations = vec![self.abort.register(member.clone())];
        registrations.extend(drains.then(|| self.drain.register(member)));
        Membership(Box::new((registrations, running)))
    }

    /// Waits until no member is left.
    pub async fn idle(&self) {
        self.running.closed().await;
    }
}
